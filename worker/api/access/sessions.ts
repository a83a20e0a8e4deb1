import type { Next } from 'hono';
import { LRUCache } from 'lru-cache';
import { forbidden } from '../../../core/access/rights.ts';
import { Fault } from '../../../core/fault.ts';
import type { Identity } from '../../directory/keys.ts';
import { hashSecret } from '../../directory/keys.ts';
import { listUserTenants, markJoined } from '../../directory/memberships.ts';
import type { Env } from '../../env.ts';
import type { createAuth } from '../../sign-in/better-auth.ts';
import { tenantClient } from '../../tenant-client.ts';
import type { ApiContext } from '../context.ts';
import { auditAction, enforceRule, type MemberRoute } from './enforce-rule.ts';

let cached: { env: Env; library: ReturnType<typeof createAuth> } | undefined;

/** Loads better-auth on first use, so that a Worker which sees only API keys avoids its start-up time. */
export async function loadAuth(env: Env) {
  if (cached?.env !== env)
    cached = { env, library: (await import('../../sign-in/better-auth.ts')).createAuth(env, false) };
  return cached.library;
}

/** Not cached, since a new instance starts by fetching the OpenID provider's current settings. */
export const loadOpenIdAuth = async (env: Env) => (await import('../../sign-in/better-auth.ts')).createAuth(env, true);

export const signedOutFault = () => new Fault('unauthorized', 'Sign in first.', { status: 401 });

/** Prevents CSRF. Another site can make a browser send the cookie, but not with a custom header or this origin. */
export function requireSameOrigin({ req, env }: ApiContext, header: string) {
  const origin = req.header('origin');
  const isOurs = origin === undefined || [env.PUBLIC_URL, req.url].some((url) => new URL(url).origin === origin);
  if (!isOurs || !req.header(header))
    throw forbidden(`This request must come from Millrace's own pages, with the header "${header}".`);
}

export const currentSession = async ({ req, env }: ApiContext) =>
  req.header('cookie') ? (await loadAuth(env)).api.getSession({ headers: req.raw.headers }) : null;

/** This cache grants no access by itself, since the tenant object checks on each call that the session is open. */
const identitiesByCookie = new LRUCache<string, Identity>({ max: 10_000, ttl: 60_000 });

async function openTenantSession(c: ApiContext, tenantId: string): Promise<Identity> {
  const found = await currentSession(c);
  if (!found) throw signedOutFault();
  const { user, session } = found;
  const membership = (await listUserTenants(c.env, user)).find(({ id }) => id === tenantId);
  const signIn = { ...auditAction(c, 'sign-in'), method: 'POST', path: '/auth/sign-in' };
  const open = () => tenantClient(c.env, tenantId).sessions.open(session.id, user.email, +session.expiresAt, signIn);
  if (!membership || !(await open()))
    throw new Fault('unauthorized', 'You are not a member of this workspace.', { status: 401 });
  if (!membership.joined) await markJoined(c.env, tenantId, user.email);
  return { tenantId, key: session.id };
}

export async function authorizeSession(c: ApiContext, route: MemberRoute, tenantId: string, next: Next) {
  requireSameOrigin(c, 'millrace-tenant');
  const cacheKey = hashSecret(`${tenantId} ${c.req.header('cookie')}`);
  const known = identitiesByCookie.get(cacheKey);
  const identity = known ?? (await openTenantSession(c, tenantId));
  if (!known) identitiesByCookie.set(cacheKey, identity);
  await enforceRule(c, route, identity, next);
  if (c.res.status === 401) identitiesByCookie.delete(cacheKey);
}
