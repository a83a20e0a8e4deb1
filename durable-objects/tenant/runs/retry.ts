import { Fault } from '../../../core/fault.ts';
import { isFinal, type Run, refreshTarget } from '../../../core/runs/run.ts';
import { applyStepRenames } from '../../../core/workflow/resume.ts';
import { getJob, jobVersion } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { findRunIdByCauseKey, requestRun } from './request.ts';
import { alreadyRetriedFault, latestAttempt, linkRetry, resumableProgress } from './retry-chain.ts';

const stepsInVersion = (versionId: string) => jobVersion(versionId).definition.steps;

/** If an earlier retry has failed too, the new one continues from where that one stopped. */
export function requestRetry(
  tx: Transaction,
  failed: Run,
  definition: 'current' | 'original',
  causeKey: string | undefined,
  stepChange?: Run['stepChange'],
) {
  const notRetryable = (message: string) => new Fault('not-retryable', message, { status: 409 });
  if (failed.kind !== 'production') throw notRetryable(`A ${failed.kind} run is not retried. Start a new one.`);
  const failedProgress = isFinal(failed.state) ? resumableProgress(failed) : undefined;
  if (!failedProgress)
    throw notRetryable(
      `The run is ${failed.state}, and has no failed step to resume at. Add the job to the queue to run it anew.`,
    );
  const repeated = findRunIdByCauseKey(failed.job, { causeKey });
  if (repeated) return { id: repeated };
  const latest = latestAttempt(failed.id);
  const progress = latest.id === failed.id ? failedProgress : latest.progress;
  if (!progress) throw alreadyRetriedFault(failed.id, latest);

  const isRefresh = refreshTarget(failed.job) !== undefined;
  const pinned = definition === 'original' || isRefresh;
  const job = isRefresh
    ? { name: failed.job, type: failed.jobType, progress: { versionId: failed.jobVersionId } }
    : getJob(tx, failed.job);
  const { dateRange, askedRange, givenVariables, files, scheduledFor, refreshing, inherited } = failed;
  const requested = requestRun(tx, job, {
    ...{ dateRange, askedRange, givenVariables, files, scheduledFor, refreshing, inherited, pinned, causeKey },
    ...progress,
    graph: pinned
      ? progress.graph
      : progress.graph &&
        applyStepRenames(progress.graph, stepsInVersion(failed.jobVersionId), stepsInVersion(job.progress.versionId)),
    chargedTo: progress.chargedTo ?? failedProgress.chargedTo,
    trigger: 'retry',
    retryOf: failed.id,
    stepChange,
    forced: true,
    approved: failed.approved,
    originalProjects: pinned ? failed.frozen?.projects : undefined,
    jobVersionId: pinned ? failed.jobVersionId : undefined,
  });
  linkRetry(tx, latest.id, requested.id);
  return requested;
}
