import { Fault } from '../../../core/fault.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Launch, TestLaunch } from '../../../core/model/launch.ts';
import { isFinal, type Run } from '../../../core/runs/run.ts';
import { startingVariables, variablesFromJson } from '../../../core/runs/variables.ts';
import { isUnfinished } from '../../../core/workflow/resume.ts';
import { definitionOf, getJob, jobVersion } from '../jobs/store.ts';
import type { Transaction } from '../transaction.ts';
import { verifyCallback } from './callbacks.ts';
import { cancelRun } from './cancel.ts';
import { drive } from './drive.ts';
import { readLog } from './log.ts';
import { preferencesOfRun } from './preferences.ts';
import { refreshWithUpstream } from './refresh.ts';
import { requestRun } from './request.ts';
import { findRun, getRun, runRows } from './store.ts';
import { requestTest } from './test-run.ts';
import { testResult, testResults } from './test-versions.ts';
import { viewLiveRun } from './view.ts';

interface Caller {
  trigger: 'api' | 'portal';
  idempotencyKey?: string;
}

function answer(tx: Transaction, { id, run }: ReturnType<typeof requestRun>) {
  const known = run ?? findRun(id);
  return { id, view: known && viewLiveRun(tx, known) };
}

const causeKeyOf = ({ idempotencyKey }: Caller) => idempotencyKey && `key:${idempotencyKey}`;

function launch(tx: Transaction, name: string, given: Launch | TestLaunch, caller: Caller) {
  if (given.kind === 'test')
    return answer(tx, requestTest(tx, name, given, { trigger: caller.trigger, causeKey: causeKeyOf(caller) }));
  const { dateRange, variables } = given;
  const job = getJob(tx, name);
  const givenVariables = variablesFromJson(variables);
  startingVariables(definitionOf(job), givenVariables);
  return answer(
    tx,
    requestRun(tx, job, {
      trigger: caller.trigger,
      causeKey: causeKeyOf(caller),
      dateRange,
      givenVariables,
      forced: true,
      mayBeFree: true,
    }),
  );
}

/** Only a run that failed at something can be retried for free; rejected rows are no failure. */
function retry(tx: Transaction, failed: Run, definition: 'current' | 'original', caller: Caller) {
  if (failed.kind !== 'production')
    throw new Fault('not-retryable', `A ${failed.kind} run is not retried. Start a new one.`, { status: 409 });
  const hasFailedSteps = failed.graph?.root.steps.some(isUnfinished) ?? true;
  if (!isFinal(failed.state) || failed.state === 'success' || failed.state === 'skipped') {
    throw new Fault('not-retryable', `The run is ${failed.state}, so it has no failed step to resume at.`, {
      status: 409,
    });
  }
  const pinned = definition === 'original' || failed.job.startsWith('refresh:');
  const job = failed.job.startsWith('refresh:')
    ? { name: failed.job, type: failed.jobType, progress: { versionId: failed.jobVersionId } }
    : getJob(tx, failed.job);
  const { dateRange, askedRange, givenVariables, files, scheduledFor, refreshing } = failed;
  return answer(
    tx,
    requestRun(tx, job, {
      ...{ dateRange, askedRange, givenVariables, files, scheduledFor, refreshing, pinned },
      trigger: 'retry',
      causeKey: causeKeyOf(caller),
      retryOf: failed.id,
      forced: true,
      jobVersionId: pinned ? failed.jobVersionId : undefined,
      graph: hasFailedSteps ? failed.graph : undefined,
      chargedTo: hasFailedSteps && failed.state !== 'cancelled' ? failed.chargedTo : undefined,
    }),
  );
}

function runningRun(id: string): Run {
  const run = findRun(id);
  if (run?.state !== 'running') throw new Fault('not-running', 'The run is not running.', { status: 409 });
  return run;
}

export const runOperations = {
  launch,
  retry,
  testResults,
  testResult,
  preferences: preferencesOfRun,
  refresh: (tx: Transaction, noun: 'dataset' | 'job', name: string, { dateRange }: Launch) =>
    answer(tx, refreshWithUpstream(tx, noun, name, dateRange)),

  /** Like `view` and `log`, undefined for a run that the tenant no longer holds: history has it. */
  find: (_: Transaction, id: string) => findRun(id),
  view(tx: Transaction, id: string) {
    const run = findRun(id);
    return run && viewLiveRun(tx, run);
  },
  views: (tx: Transaction, ids: string[]) => ids.flatMap((id) => findRun(id) ?? []).map((run) => viewLiveRun(tx, run)),
  log: (_: Transaction, id: string, offset: number) => (runRows.get({ id }) ? readLog(id, offset) : undefined),

  savedJob(_: Transaction, versionId: string) {
    const { definition, version, pins } = jobVersion(versionId);
    return { definition, version, pins };
  },

  cancel(tx: Transaction, id: string) {
    const run = findRun(id);
    if (run) cancelRun(tx, run, { code: 'cancelled', message: 'Cancelled on request.' });
  },

  decide(tx: Transaction, id: string, label: string, approved: boolean, comment?: string) {
    drive(tx, runningRun(id), { type: 'decision', label, approved, comment });
    return viewLiveRun(tx, getRun(id));
  },

  callback(tx: Transaction, id: string, token: string, payload: JsonObject) {
    const label = verifyCallback(tx, id, token);
    if (label === undefined)
      throw new Fault('bad-signature', 'The callback URL is not one that Millrace signed.', { status: 403 });
    drive(tx, runningRun(id), { type: 'callback', label, payload });
  },
};
