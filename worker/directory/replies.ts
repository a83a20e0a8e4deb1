import { and, eq, isNull, lt } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { Env } from '../env.ts';
import { replies } from './tables.ts';

const keptMs = 86_400_000;
/** A request that has neither replied nor failed after this long is taken to have died with its Worker. */
const abandonedAfterMs = 60_000;

/** Returns true if the caller may carry out the request, because no other attempt has done so or is doing so. */
export async function claimRequest(env: Env, id: string, tenantId: string | undefined): Promise<boolean> {
  const startedAt = Date.now();
  const isAbandoned = and(isNull(replies.sealed), lt(replies.startedAt, startedAt - abandonedAfterMs));
  const claimed = await drizzle(env.DB)
    .insert(replies)
    .values({ id, tenantId, startedAt })
    .onConflictDoUpdate({ target: replies.id, set: { startedAt }, setWhere: isAbandoned })
    .returning({ id: replies.id });
  return claimed.length > 0;
}

export async function releaseRequest(env: Env, id: string) {
  await drizzle(env.DB)
    .delete(replies)
    .where(and(eq(replies.id, id), isNull(replies.sealed)));
}

/** Without `tenantId`, the reply keeps the tenant that its request was claimed for. */
export async function saveReply(env: Env, id: string, sealed: string, tenantId?: string) {
  await drizzle(env.DB).update(replies).set({ sealed, tenantId }).where(eq(replies.id, id));
}

export const findReply = async (env: Env, id: string) =>
  (await drizzle(env.DB).select().from(replies).where(eq(replies.id, id)).get())?.sealed;

export async function deleteExpiredReplies(env: Env) {
  await drizzle(env.DB)
    .delete(replies)
    .where(lt(replies.startedAt, Date.now() - keptMs));
}
