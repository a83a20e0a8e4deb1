import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { LRUCache } from 'lru-cache';
import type { Env } from '../env.ts';
import { apiKeys } from './tables.ts';

const digest = (key: string) => createHash('sha256').update(key).digest();

export const newSecret = () => randomBytes(32).toString('base64url');

/** A key holds 256 random bits, so a plain hash is as good as a slow one. */
export const hashOfKey = (key: string) => digest(key).toString('hex');

export const isOperatorKey = ({ OPERATOR_KEY }: Env, key: string) =>
  OPERATOR_KEY !== undefined && OPERATOR_KEY.length >= 32 && timingSafeEqual(digest(key), digest(OPERATOR_KEY));

/** A key belongs to one tenant for good, so the answer can be kept. */
const tenantsByKey = new LRUCache<string, string>({ max: 10_000 });

export async function tenantOfKey(env: Env, key: string): Promise<string | undefined> {
  const hash = hashOfKey(key);
  const tenantId =
    tenantsByKey.get(hash) ??
    (await drizzle(env.DB).select().from(apiKeys).where(eq(apiKeys.hash, hash)).get())?.tenantId;
  tenantsByKey.set(hash, tenantId);
  return tenantId;
}
