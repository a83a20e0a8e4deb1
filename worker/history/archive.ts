import type { RunView } from '../../core/api/responses/runs.ts';
import type { Run } from '../../core/runs/run.ts';
import { viewRun } from '../../core/runs/view-run.ts';
import type { HistoryEntry } from '../../durable-objects/tenant/runs/history.ts';
import { historyDatabase, largeRecordKey } from '../directory/history-databases.ts';
import type { Env } from '../env.ts';
import { dropExpiredRuns } from './retention.ts';

const maxListedLength = 16_000;
const maxInlineLength = 100_000;
/** Characters per SQL parameter. D1 allows a parameter 2 MB, and a character takes up to three bytes. */
const parameterLength = 500_000;

// D1 allows 100 parameters, so rows are sent as one JSON array. Both statements are safe to repeat or reorder.
const upsertRuns = `insert into runs (tenant_id, id, revision, job, type, kind, state, started_at, finished_at, listed)
  select ?1, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7, value ->> 8
  from json_each(?2) where true
  on conflict do update set revision = excluded.revision, type = excluded.type, state = excluded.state,
    started_at = excluded.started_at, finished_at = excluded.finished_at, listed = excluded.listed
  where excluded.revision > runs.revision`;
const insertRecords =
  'insert or ignore into run_records (tenant_id, id, entry) select ?1, value ->> 0, value ->> 1 from json_each(?2)';

/** Returns a run as lists show it. A large run loses its steps, variables and files. */
export function listedRun(view: RunView): RunView {
  return JSON.stringify(view).length <= maxListedLength
    ? view
    : { ...view, steps: {}, variables: {}, files: undefined, abridged: true };
}

const runRow = (run: Run) => [
  run.id,
  run.revision,
  run.job,
  run.jobType,
  run.kind,
  run.state,
  run.startedAt ?? run.queuedAt,
  run.finishedAt,
  JSON.stringify(listedRun(viewRun(run))),
];

export function* toJsonArrayChunks(rows: unknown[]): Generator<string> {
  let group: string[] = [];
  let length = 0;
  for (const text of rows.map((row) => JSON.stringify(row))) {
    if (length + text.length > parameterLength && group.length > 0) {
      yield `[${group}]`;
      [group, length] = [[], 0];
    }
    group.push(text);
    length += text.length;
  }
  if (group.length > 0) yield `[${group}]`;
}

export async function archiveRuns(env: Env, tenantId: string, entries: HistoryEntry[]) {
  const records: [string, string | null][] = [];
  for (const entry of entries.filter(({ log }) => log !== undefined)) {
    const text = JSON.stringify(entry);
    if (text.length > maxInlineLength) await env.BUCKET.put(largeRecordKey(tenantId, entry.run.id), text);
    records.push([entry.run.id, text.length > maxInlineLength ? null : text]);
  }
  const db = await historyDatabase(env, tenantId);
  const statements = (query: string, rows: unknown[]) =>
    [...toJsonArrayChunks(rows)].map((parameter) => db.prepare(query).bind(tenantId, parameter));
  const runs = entries.map(({ run }) => runRow(run));
  await db.batch([...statements(upsertRuns, runs), ...statements(insertRecords, records)]);
  await dropExpiredRuns(env, db, tenantId);
}
