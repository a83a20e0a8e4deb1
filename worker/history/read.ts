import { and, type Column, desc, eq, inArray, lt, notInArray, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import type { RunView } from '../../core/api/responses/runs.ts';
import { Fault } from '../../core/fault.ts';
import type { RunFilter } from '../../core/model/filters.ts';
import { toPageById } from '../../core/page.ts';
import { maskRunView } from '../../core/runs/fetched-secrets.ts';
import type { HistoryEntry } from '../../durable-objects/tenant/runs/history.ts';
import { historyDatabase, largeRecordKey } from '../directory/history-databases.ts';
import type { Env } from '../env.ts';
import { runRecords, runs } from './tables.ts';

export async function archivedRun(env: Env, tenantId: string, id: string): Promise<Required<HistoryEntry>> {
  const row = await drizzle(await historyDatabase(env, tenantId))
    .select()
    .from(runRecords)
    .where(and(eq(runRecords.tenantId, tenantId), eq(runRecords.id, id)))
    .get();
  if (!row) throw new Fault('not-found', `There is no run ${id}.`, { status: 404 });
  return row.entry === null ? (await env.BUCKET.get(largeRecordKey(tenantId, id)))!.json() : JSON.parse(row.entry);
}

/** Keeps SQLite from choosing the column's index. */
const unindexed = (column: Column) => sql`+${column}`;

/** A condition on a time range. It also bounds the ids, so that rows can be read in id order without a sort. */
function timeWindow(tenantId: string, time: Column, after?: number, before = Number.MAX_SAFE_INTEGER) {
  if (after === undefined) return before < Number.MAX_SAFE_INTEGER ? sql`${unindexed(time)} <= ${before}` : undefined;
  const edge = (pick: 'min' | 'max') =>
    sql`(select ${sql.raw(pick)}(+id) from ${runs} where tenant_id = ${tenantId} and ${sql.identifier(time.name)} between ${after} and ${before})`;
  const newest = before < Number.MAX_SAFE_INTEGER ? sql`${runs.id} <= ${edge('max')}` : undefined;
  return and(sql`${runs.id} >= ${edge('min')}`, newest, sql`${unindexed(time)} between ${after} and ${before}`);
}

/**
 * Lists runs, newest first. Each query scans one index in id order and stops after one page. An index is in id order
 * only within one value, so the most selective filter gets a separate query for each of its values. `deletedJobs` are
 * the names to which the filter `jobDeleted` refers.
 */
export async function listRuns(env: Env, tenantId: string, filter: RunFilter, deletedJobs: string[] = []) {
  const { job, type, state, kind, trigger, jobDeleted } = filter;
  const { startedAfter, startedBefore, finishedAfter, finishedBefore, cursor, limit } = filter;
  const choices: [Column, string[] | undefined, isNarrow: boolean][] = [
    [runs.kind, kind, !kind?.includes('production')],
    [runs.job, job === undefined ? undefined : [job], true],
    [runs.state, state, true],
    [runs.startedBy, trigger, true],
    [runs.type, type, true],
  ];
  const [indexedColumn, values = []] = choices.find(([, allowed, isNarrow]) => allowed && isNarrow) ?? [];
  const deleted = sql`(select value from json_each(${JSON.stringify(deletedJobs)}))`;
  const conditions = [
    eq(runs.tenantId, tenantId),
    ...choices.map(([column, allowed]) => allowed && inArray(unindexed(column), allowed)),
    jobDeleted === undefined ? undefined : (jobDeleted ? inArray : notInArray)(runs.job, deleted),
    timeWindow(tenantId, runs.startedAt, startedAfter, startedBefore),
    timeWindow(tenantId, runs.finishedAt, finishedAfter, finishedBefore),
    cursor === undefined ? undefined : lt(runs.id, cursor),
  ];
  const db = drizzle(await historyDatabase(env, tenantId));
  const found = await Promise.all(
    (indexedColumn ? [...new Set(values)].map((value) => eq(indexedColumn, value)) : [undefined]).map((leading) =>
      db
        .select({ id: runs.id, listed: runs.listed })
        .from(runs)
        .where(and(leading, ...conditions))
        .orderBy(desc(runs.id))
        .limit(limit + 1),
    ),
  );
  // A run that changed its state between two of the queries may be in both.
  const rows = [...new Map(found.flat().map((row) => [row.id, row])).values()].sort((a, b) => (a.id < b.id ? 1 : -1));
  // Rows written by an earlier release can contain secrets, so secrets are masked on reading too.
  return toPageById(rows, filter, ({ listed }) => maskRunView<RunView>(JSON.parse(listed)));
}
