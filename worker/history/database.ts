import { eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { LRUCache } from 'lru-cache';
import { Fault } from '../../core/fault.ts';
import { tenants } from '../directory/tables.ts';
import type { Env } from '../env.ts';
import { tenantPrefix } from '../tenant-store.ts';

/** By binding: the directory's, and those that only hold history. */
export const databasesOf = (env: Env) =>
  new Map(
    Object.entries(env).filter(
      (entry): entry is [string, D1Database] => /^(DB|HISTORY_\w+)$/.test(entry[0]) && typeof entry[1] === 'object',
    ),
  );

/** A tenant's history stays where it began, so the answer can be kept and more databases change nothing for it. */
const homes = new LRUCache<string, string>({ max: 20_000 });

/** The one place that knows which database holds a tenant's history. */
export async function historyOf(env: Env, tenantId: string): Promise<D1Database> {
  const home =
    homes.get(tenantId) ??
    (await drizzle(env.DB).select().from(tenants).where(eq(tenants.id, tenantId)).get())?.history;
  if (home === undefined) throw new Fault('not-found', 'There is no such tenant.', { status: 404 });
  homes.set(tenantId, home);
  const db = env[home as 'DB'] as D1Database | undefined;
  if (db) return db;
  throw new Fault('history-unbound', `History is in the database ${home}, which is not bound.`, { status: 503 });
}

export const largeRecordKey = (tenantId: string, runId: string) => `${tenantPrefix(tenantId)}runs/${runId}.json`;
