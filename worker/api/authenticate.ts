import { createMiddleware } from 'hono/factory';
import { Fault } from '../../core/fault.ts';
import { isOperatorKey, tenantOfKey } from '../directory/keys.ts';
import { tenantClient } from '../tenant-client.ts';
import type { ApiContext, ApiEnv } from './context.ts';

const unknownKey = () => new Fault('unauthorized', 'Send a valid key as "Authorization: Bearer KEY".', { status: 401 });

function keyOf(c: ApiContext): string {
  const key = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (!key) throw unknownKey();
  return key;
}

export const asOperator = createMiddleware<ApiEnv>(async (c, next) => {
  const key = keyOf(c);
  if (isOperatorKey(c.env, key)) return next();
  throw (await tenantOfKey(c.env, key))
    ? new Fault('forbidden', 'Only the operator may do this.', { status: 403 })
    : unknownKey();
});

export const asTenant = createMiddleware<ApiEnv>(async (c, next) => {
  const key = keyOf(c);
  const tenantId = await tenantOfKey(c.env, key);
  if (!tenantId) {
    throw isOperatorKey(c.env, key)
      ? new Fault('forbidden', "The operator's key belongs to no tenant. Use a tenant's key.", { status: 403 })
      : unknownKey();
  }
  c.set('tenant', tenantClient(c.env, tenantId));
  await next();
});
