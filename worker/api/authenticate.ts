import type { Next } from 'hono';
import { forbidden } from '../../core/access/rights.ts';
import type { RouteRules } from '../../core/api/route.ts';
import { Fault } from '../../core/fault.ts';
import type { Identity } from '../directory/keys.ts';
import { identifyKey, isOperatorKey, keyPrefix } from '../directory/keys.ts';
import { verifyToken } from '../secrets/tokens.ts';
import { enforceRule, type MemberRoute } from './access/enforce-rule.ts';
import { authorizeSession, requireSameOrigin } from './access/sessions.ts';
import { actOnce } from './act-once.ts';
import type { ApiContext } from './context.ts';

const unauthorized = (message: string) => new Fault('unauthorized', message, { status: 401 });

/** Only a token contains a dot. */
const unknownKeyFault = (bearer: string) =>
  unauthorized(
    bearer.includes('.')
      ? 'This token has expired, or is not valid.'
      : 'This key is not valid. Check that you copied all of it.',
  );

function readBearer(c: ApiContext): string {
  const key = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
  if (!key) throw unauthorized('Send a valid key as "Authorization: Bearer KEY".');
  return key;
}

const identifyBearer = (c: ApiContext, bearer: string): Promise<Identity | undefined> =>
  bearer.startsWith(keyPrefix) ? identifyKey(c.env, bearer) : verifyToken(c.env, bearer);

async function requireOperator(c: ApiContext) {
  const bearer = readBearer(c);
  if (isOperatorKey(c.env, bearer)) return;
  throw (await identifyBearer(c, bearer)) ? forbidden('Only the operator may do this.') : unknownKeyFault(bearer);
}

async function authenticateMember(c: ApiContext, route: MemberRoute, next: Next) {
  const tenantId = c.req.header('millrace-tenant');
  if (tenantId && !c.req.header('authorization')) return authorizeSession(c, route, tenantId, next);
  const bearer = readBearer(c);
  const identity = await identifyBearer(c, bearer);
  if (identity) return enforceRule(c, route, identity, next);
  throw isOperatorKey(c.env, bearer)
    ? forbidden("The operator's key belongs to no tenant. Use a tenant's key.")
    : unknownKeyFault(bearer);
}

/** Returns the middleware that enforces a route's declared access, and lets a repeated request act only once. */
export const requireAccess = (route: RouteRules) => async (c: ApiContext, next: Next) => {
  const { access } = route;
  if (typeof access === 'object') return authenticateMember(c, { ...route, access }, next);
  if (access === 'operator-key') await requireOperator(c);
  if (access === 'browser' && c.req.method === 'POST') requireSameOrigin(c, 'millrace-client');
  const credential = access === 'browser' ? `cookie ${c.req.header('cookie')}` : access;
  return actOnce(c, route, { credential }, next);
};
