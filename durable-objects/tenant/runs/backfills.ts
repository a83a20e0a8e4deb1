import { desc, eq } from 'drizzle-orm';
import { dayInZone } from '../../../core/calendar/zone.ts';
import { Fault } from '../../../core/fault.ts';
import type { DayRange } from '../../../core/model/date-range.ts';
import { joinRanges } from '../../../core/runs/backfill.ts';
import { type BackfilledStep, backfilledWrites, datedSources } from '../../../core/runs/backfill-safety.ts';
import { byPeriod } from '../../../core/runs/guardrails.ts';
import type { Run } from '../../../core/runs/run.ts';
import { jobsRunBy } from '../../../core/workflow/chain-jobs.ts';
import { decidingLayer, type PreferenceLayer, stepsWithLayers } from '../../../core/workflow/preferences.ts';
import { flattenSteps, viewSteps } from '../../../core/workflow/view.ts';
import { withManualSources } from '../catalogue/manual-source.ts';
import { pinnedProjectVersion } from '../jobs/pins.ts';
import { environmentsFor, runPreferenceLayers } from '../jobs/preferences.ts';
import { estimateRunCost } from '../jobs/usage.ts';
import { db, rowStore } from '../store/database.ts';
import { getJob, liveDefinition } from '../store/jobs.ts';
import { getProject } from '../store/projects.ts';
import { findRun } from '../store/runs.ts';
import { currentCounters, tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import { findVersion } from '../store/versions.ts';
import { type Backfill, backfills } from '../tables/runs.ts';
import { cancelRun } from './cancel.ts';
import { type RunRequest, requestRun } from './request.ts';
import { alreadyRetriedFault, latestAttempt, linkRetry } from './retry-chain.ts';

type Row = typeof backfills.$inferSelect;
const rows = rowStore(backfills, 'id');
const jobBackfills = (job: string) =>
  db.select().from(backfills).where(eq(backfills.job, job)).orderBy(desc(backfills.id)).limit(100).all();

function getBackfill(id: string): Row {
  const row = rows.get({ id });
  if (!row) throw new Fault('not-found', `There is no backfill ${id}.`, { status: 404 });
  return row;
}

const view = ({ id, job, record: { state, cause, ranges, done, runId, createdAt, noFile, dismissed } }: Row) => ({
  id,
  job,
  state,
  reason: cause?.code,
  message: cause?.message,
  runs: ranges.length,
  done,
  next: ranges[done],
  runId,
  noFile: noFile ?? [],
  dismissed: dismissed ?? false,
  createdAt: new Date(createdAt).toISOString(),
});

function save(tx: Transaction, row: Row, changes?: Partial<Backfill>) {
  rows.put({ ...row, record: Object.assign(row.record, changes) });
  tx.effects.changed.push(['jobs', row.job]);
  return view(row);
}

function runNext(tx: Transaction, row: Row, resumed?: Partial<RunRequest>) {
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
      ...resumed,
    }).id;
  return save(tx, row, { dismissed: undefined });
}

/** If a run belongs to a backfill, itself or through its parents, records the days for which it found no file. */
export function recordDaysWithoutFile(tx: Transaction, run: Run) {
  let root: Run | undefined = run;
  while (root?.parent) root = findRun(root.parent.runId);
  if (!root?.backfillId || !run.graph) return;
  const found = flattenSteps(viewSteps(run.graph.root)).flatMap(
    ({ view }) => (view.result?.noFile ?? []) as DayRange[],
  );
  if (found.length === 0) return;
  const row = getBackfill(root.backfillId);
  save(tx, row, { noFile: joinRanges([...(row.record.noFile ?? []), ...found]) });
}

export function continueBackfill(tx: Transaction, run: Run) {
  const row = getBackfill(run.backfillId!);
  const { record } = row;
  if (record.state !== 'running' || record.runId !== run.id) return;
  if (run.state === 'success' || run.state === 'completed-with-errors') {
    record.done++;
    runNext(tx, row);
  } else save(tx, row, { state: 'stopped', cause: run.cause });
}

/** Ends the backfills of a job that is being deleted. A later job of the same name does not show them. */
export function cancelBackfills(tx: Transaction, job: string) {
  for (const row of jobBackfills(job))
    save(tx, row, { dismissed: true, ...(row.record.state === 'running' && { state: 'cancelled' }) });
}

function rejectIfBackfillRunning(job: string) {
  const running = jobBackfills(job).find(({ record }) => record.state === 'running');
  if (running)
    throw new Fault('backfill-running', `The backfill ${running.id} of this job has not ended.`, { status: 409 });
}

const unknownJobsFault = (job: string) =>
  new Fault(
    'would-drop-data',
    `A chain in "${job}" finds its jobs in a dataset, so a backfill cannot check that they would neither lose nor double rows. Write the chain's tables in the step, or backfill each job by itself.`,
  );

/** Yields the steps of a job and of its child jobs, which inherit the date range. */
function* backfilledSteps(
  tx: Transaction,
  job: string,
  parentLayers: PreferenceLayer[] = [],
  seen = new Set<string>(),
): Generator<BackfilledStep> {
  if (seen.has(job)) return;
  seen.add(job);
  const definition = withManualSources(liveDefinition(getJob(tx, job)));
  const environments = environmentsFor(definition);
  const jobLayers = [...parentLayers, ...runPreferenceLayers({ job }, definition, environments)];
  for (const { step, names, layers, chain } of stepsWithLayers(definition.steps, jobLayers, environments)) {
    if (step.skip) continue;
    if (step.type !== 'job') {
      yield { name: names.at(-1)!, step, perimeter: decidingLayer(layers, 'perimeter')?.values.perimeter };
      continue;
    }
    const children = jobsRunBy(step, chain);
    if (!children) throw unknownJobsFault(job);
    for (const child of children) yield* backfilledSteps(tx, child, layers, seen);
  }
}

/** Returns what a preview needs: where to look for missing days and files, a run's cost, and the runs still allowed. */
function preview(tx: Transaction, name: string) {
  const steps = [...backfilledSteps(tx, name)];
  const writes = backfilledWrites(steps, (step) => getProject(step.project, pinnedProjectVersion(step)).definition);
  const counters = currentCounters(tx);
  const { guardrails, timeZone } = tenantSettings(tx);
  return {
    writes: writes.map((write) => ({ ...write, version: findVersion(write.dataset) })),
    sources: datedSources(steps),
    today: dayInZone(tx.now, timeZone),
    perRun: estimateRunCost(tx, name),
    remaining: byPeriod((period) =>
      guardrails[period] == null ? null : Math.max(0, guardrails[period] - counters[period].used),
    ),
  };
}

export const backfillOperations = {
  preview,
  get: (_: Transaction, id: string) => view(getBackfill(id)),
  /** Returns the date ranges after the one that a backfill stopped at. */
  remainingRanges(_: Transaction, id: string) {
    const { job, record } = getBackfill(id);
    return { job, ranges: record.ranges.slice(record.done + 1) };
  },
  list: (tx: Transaction, job: string) => ({ items: jobBackfills(getJob(tx, job).name).map(view), nextCursor: null }),

  start(tx: Transaction, job: string, ranges: DayRange[], noFile?: DayRange[]) {
    rejectIfBackfillRunning(job);
    const record: Backfill = { state: 'running', ranges, done: 0, createdAt: tx.now, noFile };
    return runNext(tx, { id: tx.world.newId(), job, record });
  },

  cancel(tx: Transaction, id: string) {
    const row = getBackfill(id);
    if (row.record.state === 'done') throw new Fault('already-ended', 'The backfill is done.', { status: 409 });
    save(tx, row, { state: 'cancelled' });
    const run = findRun(row.record.runId!);
    if (run) cancelRun(tx, run, { code: 'cancelled', message: 'Its backfill was cancelled.' });
    return view(row);
  },

  dismiss(tx: Transaction, id: string) {
    const row = getBackfill(id);
    if (row.record.state === 'running')
      throw new Fault('backfill-running', 'The backfill is running. Cancel it first.', { status: 409 });
    return save(tx, row, { dismissed: true });
  },

  resume(tx: Transaction, id: string) {
    const row = getBackfill(id);
    if (row.record.state === 'done') throw new Fault('already-ended', 'The backfill is done.', { status: 409 });
    rejectIfBackfillRunning(row.job);
    preview(tx, row.job);
    // Steps that succeeded in the stopped run, or in a manual retry of it, must not add their rows again.
    const stopped = row.record.runId!;
    const latest = latestAttempt(stopped);
    if (latest.report) row.record.done++;
    else if (!latest.progress && latest.id !== stopped) throw alreadyRetriedFault(stopped, latest);
    if (!latest.progress) return runNext(tx, row);
    const resumed = runNext(tx, row, { ...latest.progress, retryOf: latest.id });
    linkRetry(tx, latest.id, resumed.runId!);
    return resumed;
  },
};
