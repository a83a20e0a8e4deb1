import { inArray, lt } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import { isFinal, type Run } from '../../../core/runs/run.ts';
import { isUnfinished } from '../../../core/workflow/resume.ts';
import { db, param, rowsOf } from '../database.ts';
import { getJob } from '../jobs/store.ts';
import { type Progress, sequels } from '../tables/runs.ts';
import type { Transaction } from '../transaction.ts';
import { type RunRequest, requestRun } from './request.ts';

const sequelsKeptMs = 400 * 86_400_000;

const rows = rowsOf(sequels, 'runId');
const old = db
  .select({ runId: sequels.runId })
  .from(sequels)
  .where(lt(sequels.at, param('before')))
  .limit(4);
const forgetOld = db.delete(sequels).where(inArray(sequels.runId, old)).prepare();

function noteSequel(tx: Transaction, runId: string, news: (typeof sequels.$inferSelect)['record']) {
  rows.put({ runId, at: tx.now, record: { ...rows.get({ runId })?.record, ...news } });
  forgetOld.run({ before: tx.now - sequelsKeptMs });
}

/** What a retry takes over from an ended run; undefined if no step of it is left to do. Rejected rows are no failure. */
export function progressOf({ state, graph, chargedTo }: Run): Progress | undefined {
  const hasWorkLeft = state !== 'success' && state !== 'skipped' && (graph?.root.steps.some(isUnfinished) ?? true);
  return hasWorkLeft ? { graph, chargedTo: state === 'cancelled' ? undefined : chargedTo } : undefined;
}

/** A child leaves for history like any run, but its parent's retry must find its progress within a transaction. */
export function keepChildProgress(tx: Transaction, child: Run) {
  const progress = progressOf(child);
  if (progress) noteSequel(tx, child.id, { progress });
}

export function resumingChild(runId: string | undefined): Partial<RunRequest> {
  const progress = runId === undefined ? undefined : rows.get({ runId })?.record.progress;
  return progress ? { ...progress, retryOf: runId } : {};
}

/** The last in the line of retries that starts at a run. */
export function latestRetryOf(runId: string): string {
  const next = rows.get({ runId })?.record.retriedBy;
  return next ? latestRetryOf(next) : runId;
}

export function requestRetry(
  tx: Transaction,
  failed: Run,
  definition: 'current' | 'original',
  causeKey: string | undefined,
) {
  const refuse = (message: string) => new Fault('not-retryable', message, { status: 409 });
  if (failed.kind !== 'production') throw refuse(`A ${failed.kind} run is not retried. Start a new one.`);
  const progress = isFinal(failed.state) ? progressOf(failed) : undefined;
  if (!progress)
    throw refuse(
      `The run is ${failed.state}, and has no failed step to resume at. Add the job to the queue to run it anew.`,
    );

  const isRefresh = failed.job.startsWith('refresh:');
  const pinned = definition === 'original' || isRefresh;
  const job = isRefresh
    ? { name: failed.job, type: failed.jobType, progress: { versionId: failed.jobVersionId } }
    : getJob(tx, failed.job);
  const { dateRange, askedRange, givenVariables, files, scheduledFor, refreshing, inherited } = failed;
  const requested = requestRun(tx, job, {
    ...{ dateRange, askedRange, givenVariables, files, scheduledFor, refreshing, inherited, pinned, causeKey },
    ...progress,
    trigger: 'retry',
    retryOf: failed.id,
    forced: true,
    jobVersionId: pinned ? failed.jobVersionId : undefined,
  });
  if (requested.run) noteSequel(tx, failed.id, { retriedBy: requested.id });
  return requested;
}
