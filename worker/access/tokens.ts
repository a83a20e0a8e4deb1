import { createHmac } from 'node:crypto';
import { sign, verify } from 'hono/jwt';
import type { Env } from '../env.ts';
import { currentKey } from '../secrets/cipher.ts';

interface Claims {
  access: { tenantId: string; key: string };
  invitation: { tenantId: string; email: string };
}

/** Each purpose has a key of its own, so nothing that was signed for one can pass for another. */
export const signingKey = (env: Env, purpose: keyof Claims | 'session') =>
  createHmac('sha256', currentKey(env.ENCRYPTION_KEY)).update(`signing ${purpose}`).digest('hex');

export async function signToken<Purpose extends keyof Claims>(
  env: Env,
  purpose: Purpose,
  claims: Claims[Purpose],
  expiresAt: number,
) {
  const exp = Math.floor(expiresAt / 1000);
  const token = await sign({ ...claims, exp }, signingKey(env, purpose), 'HS256');
  return { token, expiresAt: new Date(exp * 1000).toISOString() };
}

/** Undefined for a token that is forged or has run out. */
export const readToken = <Purpose extends keyof Claims>(env: Env, purpose: Purpose, token: string) =>
  verify(token, signingKey(env, purpose), 'HS256').then(
    ({ exp, ...claims }) => ({ ...(claims as Claims[Purpose]), expiresAt: exp! * 1000 }),
    () => undefined,
  );
