import { createHmac } from 'node:crypto';
import { sign, verify } from 'hono/jwt';
import type { Env } from '../env.ts';
import { currentKey } from '../secrets/cipher.ts';
import type { Identity } from './gate.ts';

/** Each purpose has a key of its own, so nothing that was signed for one can pass for another. */
export const signingKey = (env: Env, purpose: 'token' | 'session') =>
  createHmac('sha256', currentKey(env.ENCRYPTION_KEY)).update(`signing ${purpose}`).digest('hex');

export async function signToken(env: Env, { tenantId, key }: Identity, expiresAt: number) {
  const exp = Math.floor(expiresAt / 1000);
  const token = await sign({ tenantId, key, exp }, signingKey(env, 'token'), 'HS256');
  return { token, expiresAt: new Date(exp * 1000).toISOString() };
}

/** Undefined for a token that is forged or has run out. */
export const identityOfToken = (env: Env, token: string): Promise<Identity | undefined> =>
  verify(token, signingKey(env, 'token'), 'HS256').then(
    ({ tenantId, key, exp }) => ({ tenantId: String(tenantId), key: String(key), expiresAt: exp! * 1000 }),
    () => undefined,
  );
