import { createHmac } from 'node:crypto';
import { sign, verify } from 'hono/jwt';
import { LRUCache } from 'lru-cache';
import type { Identity } from '../directory/keys.ts';
import type { Env } from '../env.ts';
import { currentKey } from './cipher.ts';

/** Each purpose has its own key, so that a signature for one is not valid for another. */
export const signingKey = (env: Env, purpose: 'token' | 'session' | 'reply') =>
  createHmac('sha256', currentKey(env.ENCRYPTION_KEY)).update(`signing ${purpose}`).digest('hex');

export async function signToken(env: Env, { tenantId, key }: Identity, expiresAt: number) {
  const exp = Math.floor(expiresAt / 1000);
  const token = await sign({ tenantId, key, exp }, signingKey(env, 'token'), 'HS256');
  return { token, expiresAt: new Date(exp * 1000).toISOString() };
}

/** Verifying a signature costs more than all the rest of authentication, so it is done once per token. */
const verified = new LRUCache<string, Required<Identity>>({ max: 10_000 });

/** Returns undefined for a token that is forged or has expired. */
export async function verifyToken(env: Env, token: string): Promise<Identity | undefined> {
  if (!verified.has(token)) {
    const claims = await verify(token, signingKey(env, 'token'), 'HS256').catch(() => undefined);
    if (!claims) return undefined;
    verified.set(token, { tenantId: String(claims.tenantId), key: String(claims.key), expiresAt: claims.exp! * 1000 });
  }
  const identity = verified.get(token)!;
  return identity.expiresAt > Date.now() ? identity : undefined;
}
