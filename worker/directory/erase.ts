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
/** D1 gives a query 30 seconds, in which it serves no other tenant, and an invocation 1,000 queries. */
const rowsPerSlice = 5000;
const slicesPerInvocation = 400;

type Budget = { slices: number };

/** The tables are asked for, not listed, so that a new one cannot be forgotten. Says whether all are gone. */
async function deleteRows(db: D1Database, id: string, budget: Budget): Promise<boolean> {
  const { results } = await db
    .prepare("select name from sqlite_master where type = 'table' and sql like '%`tenant_id`%'")
    .all<{ name: string }>();
  const slice = results.map(({ name }) =>
    db
      .prepare(
        `delete from "${name}" where rowid in (select rowid from "${name}" where tenant_id = ? limit ${rowsPerSlice})`,
      )
      .bind(id),
  );
  while (budget.slices-- > 0) if ((await db.batch(slice)).every(({ meta }) => meta.changes < rowsPerSlice)) return true;
  return false;
}

async function wipe(env: Env, id: string, budget: Budget): Promise<boolean> {
  await tenantClient(env, id).object().erase();
  await deleteUnder(env.BUCKET, tenantPrefix(id));
  for (const db of new Set([env.DB, await historyOf(env, id)])) if (!(await deleteRows(db, id, budget))) return false;
  return true;
}

/** The mark comes first: from then on, the sweep finishes the job whatever becomes of this request. */
export async function eraseTenant(env: Env, id: string, by: string) {
  await drizzle(env.DB).update(tenants).set({ name: '', dueAt: null, erasedAt: Date.now() }).where(eq(tenants.id, id));
  // Its own audit log goes with it.
  logEvent('warn', 'tenant-erased', { tenantId: id, by });
  await wipe(env, id, { slices: slicesPerInvocation });
}

/** Takes what tasks and uploads that were under way have written since, and then the mark itself. */
export async function finishErasures(env: Env) {
  const db = drizzle(env.DB);
  const isQuiet = lt(tenants.erasedAt, Date.now() - stragglersMs);
  const budget = { slices: slicesPerInvocation };
  for (const { id } of await db.select().from(tenants).where(isQuiet).limit(tenantsPerSweep)) {
    if (!(await wipe(env, id, budget))) return;
    await db.delete(tenants).where(eq(tenants.id, id));
  }
}
