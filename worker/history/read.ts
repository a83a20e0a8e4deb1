import { and, desc, eq, gte, inArray, lt, lte } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { Fault } from '../../core/fault.ts';
import type { RunFilter } from '../../core/model/filters.ts';
import { pageOf } from '../../core/page.ts';
import type { RunView } from '../../core/runs/run.ts';
import type { HistoryEntry } from '../../durable-objects/tenant/runs/history.ts';
import type { Env } from '../env.ts';
import { historyOf, largeRecordKey } from './database.ts';
import { runRecords, runs } from './tables.ts';

export async function archivedRun(env: Env, tenantId: string, id: string): Promise<Required<HistoryEntry>> {
  const row = await drizzle(historyOf(env, tenantId))
    .select()
    .from(runRecords)
    .where(and(eq(runRecords.tenantId, tenantId), eq(runRecords.id, id)))
    .get();
  if (!row) throw new Fault('not-found', `There is no run ${id}.`, { status: 404 });
  return row.entry === null ? (await env.BUCKET.get(largeRecordKey(tenantId, id)))!.json() : JSON.parse(row.entry);
}

export async function listRuns(env: Env, tenantId: string, filter: RunFilter) {
  const { job, type, state, kind, startedAfter, startedBefore, finishedAfter, finishedBefore, cursor } = filter;
  const conditions = [
    eq(runs.tenantId, tenantId),
    job === undefined ? undefined : eq(runs.job, job),
    type && inArray(runs.type, type),
    state && inArray(runs.state, state),
    kind && inArray(runs.kind, kind),
    startedAfter === undefined ? undefined : gte(runs.startedAt, startedAfter),
    startedBefore === undefined ? undefined : lte(runs.startedAt, startedBefore),
    finishedAfter === undefined ? undefined : gte(runs.finishedAt, finishedAfter),
    finishedBefore === undefined ? undefined : lte(runs.finishedAt, finishedBefore),
    cursor === undefined ? undefined : lt(runs.id, cursor),
  ];
  const rows = await drizzle(historyOf(env, tenantId))
    .select({ id: runs.id, listed: runs.listed })
    .from(runs)
    .where(and(...conditions))
    .orderBy(desc(runs.id))
    .limit(filter.limit + 1);
  return pageOf(
    rows,
    filter,
    ({ id }) => id,
    ({ listed }): RunView => JSON.parse(listed),
  );
}
