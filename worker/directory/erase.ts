import { eq, lt } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { logEvent } from '../../durable-objects/service-log.ts';
import type { Env } from '../env.ts';
import { historyOf } from '../history/database.ts';
import { tenantClient } from '../tenant-client.ts';
import { deleteUnder, tenantPrefix } from '../tenant-store.ts';
import { tenants } from './tables.ts';

/** Longer than any task can work without hearing from its tenant. */
const stragglersMs = 20 * 60_000;
const tenantsPerSweep = 20;

/** The tables are asked for, not listed, so that a new one cannot be forgotten. */
async function deleteRows(db: D1Database, id: string) {
  const { results } = await db
    .prepare("select name from sqlite_master where type = 'table' and sql like '%`tenant_id`%'")
    .all<{ name: string }>();
  await db.batch(results.map(({ name }) => db.prepare(`delete from "${name}" where tenant_id = ?`).bind(id)));
}

async function wipe(env: Env, id: string) {
  await tenantClient(env, id).object().erase();
  for (const db of new Set([env.DB, await historyOf(env, id)])) await deleteRows(db, id);
  await deleteUnder(env.BUCKET, tenantPrefix(id));
}

/** The mark comes first: from then on, the sweep finishes the job whatever becomes of this request. */
export async function eraseTenant(env: Env, id: string, by: string) {
  await drizzle(env.DB).update(tenants).set({ name: '', dueAt: null, erasedAt: Date.now() }).where(eq(tenants.id, id));
  // Its own audit log goes with it.
  logEvent('warn', 'tenant-erased', { tenantId: id, by });
  await wipe(env, id);
}

/** Takes what tasks and uploads that were under way have written since, and then the mark itself. */
export async function finishErasures(env: Env) {
  const db = drizzle(env.DB);
  const isQuiet = lt(tenants.erasedAt, Date.now() - stragglersMs);
  for (const { id } of await db.select().from(tenants).where(isQuiet).limit(tenantsPerSweep)) {
    await wipe(env, id);
    await db.delete(tenants).where(eq(tenants.id, id));
  }
}
