import { createMiddleware } from 'hono/factory';
import { forbidden } from '../../core/access/rights.ts';
import { Fault } from '../../core/fault.ts';
import { type Identity, passGate } from '../access/gate.ts';
import { identityOfToken } from '../access/tokens.ts';
import { identityOfKey, isOperatorKey, keyPrefix } from '../directory/keys.ts';
import { passAsPerson, requireOwnPage } from '../sign-in/sessions.ts';
import type { ApiContext, ApiEnv } from './context.ts';

const unknownKey = () => new Fault('unauthorized', 'Send a valid key as "Authorization: Bearer KEY".', { status: 401 });

function bearerOf(c: ApiContext): string {
  const key = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (!key) throw unknownKey();
  return key;
}

const identityOfBearer = (c: ApiContext, bearer: string): Promise<Identity | undefined> =>
  bearer.startsWith(keyPrefix) ? identityOfKey(c.env, bearer) : identityOfToken(c.env, bearer);

export const asOperator = createMiddleware<ApiEnv>(async (c, next) => {
  const bearer = bearerOf(c);
  if (isOperatorKey(c.env, bearer)) return next();
  throw (await identityOfBearer(c, bearer)) ? forbidden('Only the operator may do this.') : unknownKey();
});

export const asBrowser = createMiddleware<ApiEnv>((c, next) => {
  if (c.req.method === 'POST') requireOwnPage(c, 'millrace-client');
  return next();
});

export const asTenant = createMiddleware<ApiEnv>(async (c, next) => {
  const chosen = c.req.header('millrace-tenant');
  if (chosen && !c.req.header('authorization')) return passAsPerson(c, chosen, next);
  const bearer = bearerOf(c);
  const identity = await identityOfBearer(c, bearer);
  if (identity) return passGate(c, identity, next);
  throw isOperatorKey(c.env, bearer)
    ? forbidden("The operator's key belongs to no tenant. Use a tenant's key.")
    : unknownKey();
});
