import { Fault } from '../../../core/fault.ts';
import type { Run, RunState } from '../../../core/runs/run.ts';
import { approvedInFrame } from '../../../core/workflow/approved-versions.ts';
import { isUnfinished } from '../../../core/workflow/resume.ts';
import { viewVariables } from '../../../core/workflow/view.ts';
import { oldRowDeleter, rowStore } from '../store/database.ts';
import { findRun } from '../store/runs.ts';
import type { Transaction } from '../store/transaction.ts';
import { type Progress, type RetryLink, retryLinks } from '../tables/runs.ts';

// A run and its retries form a chain. Only the last run is ever resumed, so no step that succeeded runs twice.

const linksKeptMs = 400 * 86_400_000;
/** A job that fails on every schedule builds a long chain, and a list of runs must not walk all of it for each row. */
const maxRetriesFollowed = 10;

const rows = rowStore(retryLinks, 'runId');
const deleteOldLinks = oldRowDeleter(retryLinks, retryLinks.runId, retryLinks.at);

function saveLink(tx: Transaction, runId: string, record: RetryLink) {
  rows.put({ runId, at: tx.now, record });
  deleteOldLinks(tx.now - linksKeptMs);
}

/** Returns the last run in a run's chain of retries, which is the run itself if it has not been retried. */
export function latestAttempt(runId: string): RetryLink & { id: string } {
  for (let id = runId; ; ) {
    const link = rows.get({ runId: id })?.record;
    if (!link?.retriedBy) return { id, ...link };
    id = link.retriedBy;
  }
}

/** Returns the latest retry of a run, with its state. In a long chain, that retry may have been retried in turn. */
export function findRetry(runId: string): { id: string; state: RunState } | undefined {
  let id = runId;
  let link = rows.get({ runId })?.record;
  for (let followed = 0; link?.retriedBy && followed < maxRetriesFollowed; followed++) {
    id = link.retriedBy;
    link = rows.get({ runId: id })?.record;
  }
  if (id === runId) return undefined;
  const reported = link?.report?.result?.outcome as RunState | undefined;
  return { id, state: findRun(id)?.state ?? link?.state ?? reported ?? 'error' };
}

/** Appends a run to a chain. */
export const linkRetry = (tx: Transaction, latestId: string, retriedBy: string) =>
  saveLink(tx, latestId, { retriedBy, state: rows.get({ runId: latestId })?.record.state });

/** Appends a new run to a chain for the time being. The last run's progress is kept until `endTakeOver`. */
export function takeOver(tx: Transaction, latestId: string, retriedBy: string) {
  saveLink(tx, latestId, { ...rows.get({ runId: latestId })?.record, retriedBy });
  tx.effects.changed.push(['runs', latestId]);
}

/** Leaves the new run in the chain if it did the work, and otherwise takes it out again. */
export function endTakeOver(tx: Transaction, latestId: string, retriedBy: string, didTheWork: boolean) {
  if (didTheWork) linkRetry(tx, latestId, retriedBy);
  else saveLink(tx, latestId, { ...rows.get({ runId: latestId })?.record, retriedBy: undefined });
  tx.effects.changed.push(['runs', latestId]);
}

/** Builds the error for resuming a run whose work a later run has taken over. */
export function alreadyRetriedFault(runId: string, { id, report }: RetryLink & { id: string }) {
  const state = findRun(id)?.state;
  const advice = report
    ? 'which left no step to resume at. Another retry would do the same work twice.'
    : state === 'queued' || state === 'running'
      ? 'which has not ended.'
      : 'so retry that run if it failed.';
  return new Fault('already-retried', `The run ${runId} has been retried by the run ${id}, ${advice}`, { status: 409 });
}

/** Returns what a retry resumes from, or undefined if no step is left to do. Rejected rows are not a failure. */
export function resumableProgress({ state, graph, chargedTo, secrets }: Run): Progress | undefined {
  const hasWorkLeft = state !== 'success' && state !== 'skipped' && (graph?.root.steps.some(isUnfinished) ?? true);
  return hasWorkLeft ? { graph, secrets, chargedTo: state === 'cancelled' ? undefined : chargedTo } : undefined;
}

/** The job version that `run.graph` follows. A retry that never began its steps still holds an earlier run's graph. */
export const versionOfGraph = (run: Run) => (run.startedAt === undefined || run.doomed ? undefined : run.jobVersionId);

/** Builds the result of the step that started this child run. */
export const childResult = ({ id, state, graph, secrets }: Run): NonNullable<RetryLink['report']> => ({
  result: { runId: id, outcome: state, variables: viewVariables(graph?.root.variables ?? {}) },
  approved: graph && approvedInFrame(graph.root),
  secrets,
});

/** Keeps an ended run's progress in the tenant, for a retry of the run, of its parent or of its backfill. */
export function recordEndInChain(tx: Transaction, run: Run) {
  const progress = resumableProgress(run);
  const isRetry = (run.retryOf ?? run.replaces) !== undefined;
  const [state, jobVersionId] = [run.state, versionOfGraph(run)];
  if (progress && (isRetry || run.parent || run.backfillId)) saveLink(tx, run.id, { progress, state, jobVersionId });
  else if (isRetry) saveLink(tx, run.id, { report: childResult(run), state });
}
