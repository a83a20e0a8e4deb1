import { asc, lt, min } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import pLimit from 'p-limit';
import { logEvent } from '../durable-objects/service-log.ts';
import { finishErasures } from './directory/erase.ts';
import { deleteExpiredReplies } from './directory/replies.ts';
import { tenants } from './directory/tables.ts';
import type { Env } from './env.ts';
import { deleteExpiredSignInData } from './sign-in/throttle.ts';
import { tenantClient } from './tenant-client.ts';

const tenantsPerSweep = 5000;

/** The periodic job. Wakes tenants with overdue work, in case an alarm was lost, and deletes expired data. */
export async function sweep(env: Env) {
  const due = await drizzle(env.DB)
    .select({ id: tenants.id })
    .from(tenants)
    .where(lt(tenants.dueAt, Date.now()))
    .orderBy(asc(tenants.dueAt))
    .limit(tenantsPerSweep);
  await pLimit(6).map(due, ({ id }) =>
    tenantClient(env, id)
      .object()
      .revive()
      .catch((error) => logEvent('error', 'revival-failed', { tenantId: id, error })),
  );
  await deleteExpiredSignInData(env);
  await deleteExpiredReplies(env);
  await finishErasures(env);
}

/** How long the most overdue tenant has been waiting for the sweep. */
export async function sweepLagMs(env: Env): Promise<number> {
  const earliest = await drizzle(env.DB)
    .select({ dueAt: min(tenants.dueAt) })
    .from(tenants)
    .get();
  return Math.max(0, Date.now() - (earliest?.dueAt ?? Infinity));
}
