import { desc, eq } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { DayRange } from '../../../core/model/date-range.ts';
import { modeOf } from '../../../core/model/load-rules.ts';
import { allSteps } from '../../../core/model/step.ts';
import { byPeriod } from '../../../core/runs/guardrails.ts';
import type { Run } from '../../../core/runs/run.ts';
import { findVersion } from '../catalogue/versions.ts';
import { db, rowsOf } from '../database.ts';
import { definitionOf, getJob } from '../jobs/store.ts';
import { settingsOf } from '../settings.ts';
import { backfills } from '../tables/runs.ts';
import type { Transaction } from '../transaction.ts';
import { costOfRun } from '../usage.ts';
import { usesBy } from '../uses.ts';
import { cancelRun } from './cancel.ts';
import { currentCounters } from './charge.ts';
import { requestRun } from './request.ts';
import { findRun } from './store.ts';

type Row = typeof backfills.$inferSelect;
const rows = rowsOf(backfills, 'id');
const ofJob = (job: string) =>
  db.select().from(backfills).where(eq(backfills.job, job)).orderBy(desc(backfills.id)).limit(100).all();

function getBackfill(id: string): Row {
  const row = rows.get({ id });
  if (!row) throw new Fault('not-found', `There is no backfill ${id}.`, { status: 404 });
  return row;
}

const view = ({ id, job, record: { state, cause, ranges, done, runId, createdAt } }: Row) => ({
  id,
  job,
  state,
  reason: cause?.code,
  message: cause?.message,
  runs: ranges.length,
  done,
  next: ranges[done],
  runId,
  createdAt: new Date(createdAt).toISOString(),
});

function runNext(tx: Transaction, row: Row) {
  const { record } = row;
  const dateRange = record.ranges[record.done];
  record.state = dateRange ? 'running' : 'done';
  record.cause = undefined;
  if (dateRange)
    record.runId = requestRun(tx, getJob(tx, row.job), {
      trigger: 'backfill',
      dateRange,
      backfillId: row.id,
      forced: true,
      mayBeFree: true,
    }).id;
  rows.put(row);
  return view(row);
}

export function continueBackfill(tx: Transaction, run: Run) {
  const row = getBackfill(run.backfillId!);
  const { record } = row;
  if (record.state !== 'running' || record.runId !== run.id) return;
  if (run.state === 'success' || run.state === 'completed-with-errors') {
    record.done++;
    runNext(tx, row);
  } else rows.put({ ...row, record: { ...record, state: 'stopped', cause: run.cause } });
}

export function cancelBackfills(job: string) {
  for (const row of ofJob(job))
    if (row.record.state === 'running') rows.put({ ...row, record: { ...row.record, state: 'cancelled' } });
}

function refuseSecond(job: string) {
  const running = ofJob(job).find(({ record }) => record.state === 'running');
  if (running)
    throw new Fault('backfill-running', `The backfill ${running.id} of this job has not ended.`, { status: 409 });
}

/** What a preview needs: the datasets whose days tell what is missing, and the cost of a run against the limits. */
function outlook(tx: Transaction, name: string) {
  // Children inherit the date range, so their imports are the backfill's too.
  const family = new Set([name]);
  for (const job of family) for (const use of usesBy('job', job)) if (use.role === 'runs') family.add(use.name);
  const steps = [...family].flatMap((job) => [...allSteps(definitionOf(getJob(tx, job)).steps)]);
  const replacing = steps.find(([step]) => step.type === 'import' && modeOf(step) === 'drop-and-replace');
  if (replacing) {
    throw new Fault(
      'would-drop-data',
      `The step "${replacing[1].at(-1)}" drops and replaces, so each day would erase the others. Use replace-date-range.`,
    );
  }
  const imported = steps.flatMap(([step]) => (step.type === 'import' ? [step.dataset] : []));
  const written = [...family]
    .flatMap((job) => usesBy('job', job))
    .filter(({ noun, role }) => noun === 'dataset' && role === 'writes')
    .map((use) => use.name);
  const counters = currentCounters(tx);
  const { guardrails } = settingsOf(tx);
  return {
    targets: [...new Set(imported.length > 0 ? imported : written)].map((dataset) => findVersion(dataset)),
    perRun: costOfRun(tx, name),
    remaining: byPeriod((period) =>
      guardrails[period] == null ? null : Math.max(0, guardrails[period] - counters[period].used),
    ),
  };
}

export const backfillOperations = {
  outlook,
  get: (_: Transaction, id: string) => view(getBackfill(id)),
  list: (tx: Transaction, job: string) => ({ items: ofJob(getJob(tx, job).name).map(view), nextCursor: null }),

  start(tx: Transaction, job: string, ranges: DayRange[]) {
    refuseSecond(job);
    return runNext(tx, { id: tx.world.newId(), job, record: { state: 'running', ranges, done: 0, createdAt: tx.now } });
  },

  cancel(tx: Transaction, id: string) {
    const row = getBackfill(id);
    if (row.record.state === 'done') throw new Fault('already-ended', 'The backfill is done.', { status: 409 });
    row.record.state = 'cancelled';
    rows.put(row);
    const run = findRun(row.record.runId!);
    if (run) cancelRun(tx, run, { code: 'cancelled', message: 'Its backfill was cancelled.' });
    return view(row);
  },

  resume(tx: Transaction, id: string) {
    const row = getBackfill(id);
    if (row.record.state === 'done') throw new Fault('already-ended', 'The backfill is done.', { status: 409 });
    refuseSecond(row.job);
    outlook(tx, row.job);
    return runNext(tx, row);
  },
};
