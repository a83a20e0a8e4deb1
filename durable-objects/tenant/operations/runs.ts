import { Fault } from '../../../core/fault.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Launch, TestLaunch, TestOptions } from '../../../core/model/launch.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { TestRunDefinitions } from '../../../core/runs/tested-file.ts';
import { launchVariables } from '../../../core/runs/variables.ts';
import { describeCaller } from '../access/credentials.ts';
import { testResult, testResults, versionSeenByRun } from '../catalogue/test-versions.ts';
import { effectiveRunPreferences } from '../jobs/preferences.ts';
import { verifyCallback } from '../runs/callbacks.ts';
import { cancelRun } from '../runs/cancel.ts';
import { driveRun } from '../runs/drive.ts';
import { failedPublishes, updateOutdatedPins } from '../runs/failed-publishes.ts';
import { refreshWithUpstream } from '../runs/refresh.ts';
import { findRunIdByCauseKey, requestRun } from '../runs/request.ts';
import { requestRetry } from '../runs/retry.ts';
import { findRetry, latestAttempt } from '../runs/retry-chain.ts';
import { repeatTestRun, requestFileTestRun, requestTestRun } from '../runs/test-run.ts';
import { viewLiveRun } from '../runs/view.ts';
import { getJob, jobVersion, liveDefinition } from '../store/jobs.ts';
import { readLog } from '../store/run-log.ts';
import { findRun, getRun, runRows } from '../store/runs.ts';
import type { Transaction } from '../store/transaction.ts';
import { limitLaunchRate } from './launch-rate-limit.ts';
import { applyRemedy, failedStep } from './remedy.ts';
import { retryOutlook } from './retry-outlook.ts';

export interface Requester {
  trigger: 'api' | 'portal';
  idempotencyKey?: string;
}

function launchResult(tx: Transaction, { id, run }: ReturnType<typeof requestRun>) {
  const known = run ?? findRun(id);
  return { id, view: known && viewLiveRun(tx, known) };
}

const idempotencyCauseKey = ({ idempotencyKey }: Requester) => idempotencyKey && `key:${idempotencyKey}`;
const requestedBy = (caller: Requester) => ({ trigger: caller.trigger, causeKey: idempotencyCauseKey(caller) });

function launch(tx: Transaction, name: string, options: Launch | TestLaunch, caller: Requester) {
  limitLaunchRate(tx);
  if (options.kind === 'test') return launchResult(tx, requestTestRun(tx, name, options, requestedBy(caller)));
  const { dateRange, variables } = options;
  const job = getJob(tx, name);
  const givenVariables = launchVariables(liveDefinition(job), variables);
  const request = { ...requestedBy(caller), dateRange, givenVariables, forced: true, mayBeFree: true };
  return launchResult(tx, requestRun(tx, job, request));
}

/** Launches the job as it is now. Unlike other queued runs, this one does not follow later edits to the job. */
export function launchPinned(tx: Transaction, name: string, caller: Requester) {
  limitLaunchRate(tx);
  const request = { ...requestedBy(caller), forced: true, mayBeFree: true, pinned: true };
  return launchResult(tx, requestRun(tx, getJob(tx, name), { ...request, overlap: 'wait' }));
}

const notRunningFault = () => new Fault('not-running', 'The run is not running.', { status: 409 });

function getRunningRun(id: string): Run {
  const run = findRun(id);
  if (run?.state !== 'running') throw notRunningFault();
  return run;
}

export const runOperations = {
  launch,
  retry(tx: Transaction, failed: Run, definition: 'current' | 'original', caller: Requester) {
    limitLaunchRate(tx);
    return launchResult(tx, requestRetry(tx, failed, definition, idempotencyCauseKey(caller)));
  },
  /** Applies a remedy and retries the run in one transaction, so a rejected retry also undoes the change. */
  remedy(tx: Transaction, failed: Run, { step, remedy }: { step?: string; remedy: number }, caller: Requester) {
    limitLaunchRate(tx);
    const causeKey = idempotencyCauseKey(caller);
    const stepChange = findRunIdByCauseKey(failed.job, { causeKey })
      ? undefined
      : applyRemedy(tx, failed, step, remedy);
    return launchResult(tx, requestRetry(tx, failed, 'current', causeKey, stepChange));
  },
  /** Moves the pins of the failed steps' projects to the latest versions, and retries the run, in one transaction. */
  updateAndRetry(tx: Transaction, failed: Run, caller: Requester) {
    limitLaunchRate(tx);
    const causeKey = idempotencyCauseKey(caller);
    if (!findRunIdByCauseKey(failed.job, { causeKey })) updateOutdatedPins(tx, failedPublishes(failed));
    return launchResult(tx, requestRetry(tx, failed, 'current', causeKey));
  },
  retryOutlook,
  retriesOf: (_: Transaction, ids: string[]) => ids.map((id) => findRetry(id)),
  rejectsKey: (_: Transaction, failed: Run, step?: string) =>
    failedStep(failed, step, 'rejectsKey').step.cause!.rejectsKey!,
  testFile(tx: Transaction, name: string, options: TestLaunch, caller: Requester, file: TestRunDefinitions) {
    limitLaunchRate(tx);
    return launchResult(tx, requestFileTestRun(tx, name, options, requestedBy(caller), file));
  },
  testAgain(tx: Transaction, earlier: Run, options: TestOptions, caller: Requester) {
    limitLaunchRate(tx);
    return launchResult(tx, repeatTestRun(tx, earlier, options, requestedBy(caller)));
  },
  testResults,
  testResult,
  versionSeen: versionSeenByRun,
  preferences: effectiveRunPreferences,
  refresh(tx: Transaction, noun: 'dataset' | 'job', name: string, { dateRange }: Launch, caller?: Requester) {
    limitLaunchRate(tx);
    return launchResult(
      tx,
      refreshWithUpstream(tx, noun, name, { dateRange, causeKey: caller && idempotencyCauseKey(caller) }),
    );
  },

  /** Like `view` and `log`, returns undefined for a run that has moved to history. */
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
    const by = describeCaller(tx);
    if (run) cancelRun(tx, run, { code: 'cancelled', message: `Cancelled ${by ? `by ${by}` : 'on request'}.` });
  },

  decide(tx: Transaction, id: string, label: string, approved: boolean, comment?: string) {
    driveRun(tx, getRunningRun(id), { type: 'decision', label, approved, comment, by: describeCaller(tx) });
    return viewLiveRun(tx, getRun(id));
  },

  callback(tx: Transaction, id: string, token: string, payload: JsonObject) {
    const label = verifyCallback(tx, id, token);
    if (label === undefined)
      throw new Fault('bad-signature', 'The callback URL is not one that Millrace signed.', { status: 403 });
    const live = getRunningRun(latestAttempt(id).id);
    // A new run that replaced this one started from scratch, and has issued its own callback URLs.
    if (live.id !== id && live.replaces) throw notRunningFault();
    driveRun(tx, live, { type: 'callback', label, payload, isForwarded: live.id !== id });
  },
};
