import { Fault } from '../../../core/fault.ts';
import type { Run } from '../../../core/runs/run.ts';
import { startingVariables } from '../../../core/runs/variables.ts';
import { decidingLayer } from '../../../core/workflow/preferences.ts';
import { resumedState } from '../../../core/workflow/resume.ts';
import { causeFromFault, initialState } from '../../../core/workflow/state.ts';
import { unpinnedProjectVersions } from '../jobs/pins.ts';
import { environmentsFor, runPreferenceLayers, runTimeZone } from '../jobs/preferences.ts';
import { standbyFor } from '../jobs/standbys.ts';
import { raiseAlert } from '../notifications/alerts.ts';
import type { TaskResult } from '../store/domain-events.ts';
import { findJob, jobVersion, resetFiredTriggers, saveJob } from '../store/jobs.ts';
import { writeLog } from '../store/run-log.ts';
import { getRun, nextRunIdForSlot, runIdsAtStage, saveRun } from '../store/runs.ts';
import { addTask } from '../store/tasks.ts';
import { findTestDefinition } from '../store/test-definitions.ts';
import type { Transaction } from '../store/transaction.ts';
import type { JobRow } from '../tables/definitions.ts';
import { admitTasks, hasFreeSlot } from '../tasks/admit.ts';
import { isWhollyUnchanged } from '../tasks/publish.ts';
import { chargeRun } from './charge.ts';
import { lastAvailableDayWork, needsLastAvailableDay, resolveRunDateRange } from './date-range.ts';
import { driveRun } from './drive.ts';
import { finishRun } from './finish.ts';
import { recordStartOnJob } from './unfinished-runs.ts';

const startedBy = {
  api: 'through the API',
  portal: 'from the portal',
  retry: 'as a retry',
  schedule: 'by a schedule',
  event: 'by an Event',
  job: 'by another job',
  dataset: 'by a new version of a dataset',
  parent: 'by its parent run',
  backfill: 'by a backfill',
  refresh: 'to refresh with upstream',
};

/** Freezes the run's settings, and returns its first state. For a retry, `run.graph` is the failed run's state. */
function snapshotRun(tx: Transaction, run: Run, job: JobRow | undefined) {
  if (job && !run.pinned) {
    run.jobVersionId = job.progress.versionId;
    run.jobType = job.type;
  }
  const { definition, graph } = jobVersion(run.jobVersionId);
  const projects = run.originalProjects ?? unpinnedProjectVersions(definition);
  run.frozen = {
    timeZone: runTimeZone(tx, run),
    environments: environmentsFor(definition, run.test),
    standby: standbyFor(run),
    projects: projects.length > 0 ? projects : undefined,
  };
  resolveRunDateRange(run);
  try {
    const variables = startingVariables(definition, run.givenVariables);
    return run.graph ? resumedState(graph, run.graph, variables) : initialState(graph, variables);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    run.doomed = causeFromFault(error);
    return undefined;
  }
}

export function startRun(tx: Transaction, run: Run) {
  tx.effort++;
  // A test run does not count against the guardrails (run limits), and does not change its job.
  const job = run.test ? undefined : findJob(tx, run.job);
  const graph = snapshotRun(tx, run, job);
  if (job) saveJob(tx, job);
  if (graph && !run.doomed && isWhollyUnchanged(run, graph.root.variables, tx.now)) {
    return finishRun(tx, run, 'skipped', { code: 'unchanged', message: 'Nothing has changed since its last success.' });
  }
  const limitReached = chargeRun(tx, run, job);
  if (limitReached) {
    const { until, ...cause } = limitReached;
    if (job!.progress.overLimitUntil !== until) raiseAlert(tx, 'errors', run.job, run.id, cause.message);
    job!.progress.overLimitUntil = until;
    return finishRun(tx, run, 'over-limit', cause);
  }

  // Unique export names are made from this instant, so no two runs of a job may share it.
  run.startedAt = Math.max(tx.now, (job?.progress.lastStartedAt ?? 0) + 1);
  if (job) Object.assign(job.progress, { lastStartedAt: run.startedAt, failedCharge: undefined });
  if (job) recordStartOnJob(tx, run, job, graph);
  const { definition, version } = jobVersion(run.jobVersionId);
  if (job && definition.triggerMode === 'all') resetFiredTriggers(run.job);
  const days = run.dateRange ? `, for ${run.dateRange.from} to ${run.dateRange.to}` : '';
  const unsaved = findTestDefinition(run.test, 'jobs', run.job) ? "a file's definition" : 'the draft';
  const what = `${run.test ? 'as a test of' : 'with'} ${version > 0 ? `version ${version}` : unsaved}`;
  writeLog(tx, run.id, 'info', `Started ${startedBy[run.trigger]}, ${what} of the job${days}.`);
  if (run.doomed) return finishRun(tx, run, 'error', run.doomed);
  run.state = 'running';
  run.graph = graph;
  run.waitsFor = undefined;
  driveRun(tx, run, { type: 'tick' }, true);
}

/** Starts a run, or queues it for its date range or a concurrency slot. No other run of the job may be blocking it. */
export function queueForSlot(tx: Transaction, run: Run) {
  if (needsLastAvailableDay(run)) {
    run.waitsFor = 'date-range';
    const { definition } = jobVersion(run.jobVersionId);
    const layers = runPreferenceLayers(run, definition, environmentsFor(definition, run.test));
    const taskRun = {
      id: run.id,
      job: run.job,
      step: '',
      startedAt: tx.now,
      test: run.test,
      serviceAccount: decidingLayer(layers, 'serviceAccount')?.values.serviceAccount,
      variables: { ...startingVariables(definition), ...run.givenVariables },
    };
    addTask(tx, { work: lastAvailableDayWork(run), run: taskRun });
    return saveRun(tx, run);
  }
  admitTasks(tx);
  if (!tx.isOverBudget && ((!nextRunIdForSlot() && hasFreeSlot(tx)) || standbyFor(run))) return startRun(tx, run);
  run.waitsFor = 'slot';
  tx.needsAdmission = true;
  saveRun(tx, run);
}

export function finishDateRangeLookup(tx: Transaction, runId: string, outcome: TaskResult) {
  const run = getRun(runId);
  if (outcome.type === 'failed') run.doomed = outcome.cause;
  else resolveRunDateRange(run, (outcome.result?.day ?? undefined) as string | undefined);
  queueForSlot(tx, run);
}

export function startNextRunOfJob(tx: Transaction, job: string) {
  const [next] = runIdsAtStage(job, 'job');
  const isBusy = () =>
    (['running', 'slot', 'date-range'] as const).some((stage) => runIdsAtStage(job, stage).length > 0);
  if (next && !isBusy()) queueForSlot(tx, getRun(next));
}
