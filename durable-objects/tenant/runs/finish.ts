import { cutConsequence } from '../../../core/runs/cut-inputs.ts';
import type { Run, RunState } from '../../../core/runs/run.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { releaseVersions } from '../catalogue/approvals.ts';
import { raiseAlert } from '../notifications/alerts.ts';
import { findJob, jobVersion, saveJob } from '../store/jobs.ts';
import { writeLog } from '../store/run-log.ts';
import { maskRunSecrets } from '../store/run-secrets.ts';
import { saveRun } from '../store/runs.ts';
import { deleteTestDefinitions } from '../store/test-definitions.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import type { JobRow } from '../tables/definitions.ts';
import { recordEndInChain } from './retry-chain.ts';
import { openFailure, recordEndOnJob } from './unfinished-runs.ts';

const recentRunsKept = 12;

function recordOutcomeOnJob(tx: Transaction, job: JobRow, run: Run) {
  const { progress } = job;
  const { id, state, cause, queuedAt, forced } = run;
  recordEndOnJob(tx, run, job);
  progress.recent = [{ id, state }, ...progress.recent].slice(0, recentRunsKept);
  progress.ended = { ...progress.ended, [state]: (progress.ended?.[state] ?? 0) + 1 };
  progress.runMs = (progress.runMs ?? 0) + run.finishedAt! - (run.startedAt ?? run.finishedAt!);
  job.lastState = state;
  job.lastFinishedAt = run.finishedAt!;
  if (state === 'success' || cause?.code === 'unchanged')
    progress.lastDone = { runId: id, queuedAt, finishedAt: tx.now, forced };
  if (state === 'error') progress.failedCharge = run.chargedTo;
  if (state === 'over-limit') progress.failing = true;
  if (state === 'error' || state === 'completed-with-errors') {
    raiseAlert(tx, 'errors', job.name, id, cause!.message);
    progress.failing = true;
  } else if (state === 'success') {
    raiseAlert(tx, 'success', job.name, id, 'The run succeeded.');
    if (progress.failing && !openFailure(job)) {
      raiseAlert(tx, 'recovery', job.name, id, 'The job has succeeded again.');
      progress.failing = undefined;
    }
  }
  saveJob(tx, job);
}

/** Ends a run. Every run ends through this function. */
export function finishRun(tx: Transaction, run: Run, state: RunState, rawCause: Cause | undefined) {
  const cause = rawCause && { ...rawCause, message: maskRunSecrets(run, rawCause.message) };
  run.state = state;
  run.cause = cause;
  run.finishedAt = Math.max(tx.now, run.startedAt ?? 0);
  run.waitsFor = undefined;
  releaseVersions(run);
  if (run.test?.id === run.id) deleteTestDefinitions(run.id);
  if (run.cuts) writeLog(tx, run.id, 'warning', `This test read only part of its input. ${cutConsequence}`);
  writeLog(tx, run.id, state === 'error' ? 'error' : 'info', `Ended as ${state}${cause ? `: ${cause.message}` : '.'}`, {
    last: true,
  });
  saveRun(tx, run);
  setTimer('run', run.id, null);
  setTimer('run-deadline', run.id, null);
  tx.effects.endedRuns.push(run);
  tx.emit({ type: 'run-ended', run });
  if (run.kind !== 'production') return;

  const job = findJob(tx, run.job);
  if (job) recordOutcomeOnJob(tx, job, run);
  recordEndInChain(tx, run);
  if (run.backfillId) tx.emit({ type: 'backfill-run-ended', run });
  if (state === 'success') tx.emit({ type: 'succeeded', run, quiet: false });
  else if (cause?.code === 'unchanged') {
    for (const step of [undefined, ...jobVersion(run.jobVersionId).graph.names])
      tx.emit({ type: 'succeeded', run, step, quiet: true });
  }
}
