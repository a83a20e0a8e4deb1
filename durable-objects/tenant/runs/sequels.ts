import { createHash } from 'node:crypto';
import { inArray, lt } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { Run } from '../../../core/runs/run.ts';
import { approvedIn } from '../../../core/workflow/approved-versions.ts';
import { isUnfinished } from '../../../core/workflow/resume.ts';
import { viewVariables } from '../../../core/workflow/view.ts';
import { db, param, rowsOf } from '../database.ts';
import type { JobRow } from '../tables/definitions.ts';
import { type Progress, type Sequel, sequels } from '../tables/runs.ts';
import type { Transaction } from '../transaction.ts';
import { findRun } from './store.ts';

// The attempts at one piece of work form a line. Only its last run is ever resumed, so no step that succeeded runs twice.

const sequelsKeptMs = 400 * 86_400_000;

const rows = rowsOf(sequels, 'runId');
const old = db
  .select({ runId: sequels.runId })
  .from(sequels)
  .where(lt(sequels.at, param('before')))
  .limit(4);
const forgetOld = db.delete(sequels).where(inArray(sequels.runId, old)).prepare();

function saveSequel(tx: Transaction, runId: string, record: Sequel) {
  rows.put({ runId, at: tx.now, record });
  forgetOld.run({ before: tx.now - sequelsKeptMs });
}

/** The last run in the line of retries that starts at a run. It is that run itself if it has not been retried. */
export function latestAttempt(runId: string): Sequel & { id: string } {
  for (let id = runId; ; ) {
    const sequel = rows.get({ runId: id })?.record;
    if (!sequel?.retriedBy) return { id, ...sequel };
    id = sequel.retriedBy;
  }
}

/** Adds a run to the end of a line. */
export const noteRetry = (tx: Transaction, latestId: string, retriedBy: string) =>
  saveSequel(tx, latestId, { retriedBy });

/** The refusal to resume a run whose work a later one has taken over. */
export function alreadyRetried(runId: string, { id, report }: Sequel & { id: string }) {
  const state = findRun(id)?.state;
  const fate = report
    ? 'which left no step to resume at. Another retry would do the same work twice.'
    : state === 'queued' || state === 'running'
      ? 'which has not ended.'
      : 'so retry that run if it failed.';
  return new Fault('already-retried', `The run ${runId} has been retried by the run ${id}, ${fate}`, { status: 409 });
}

/** What a retry takes over from an ended run; undefined if no step of it is left to do. Rejected rows are no failure. */
export function progressOf({ state, graph, chargedTo, secrets }: Run): Progress | undefined {
  const hasWorkLeft = state !== 'success' && state !== 'skipped' && (graph?.root.steps.some(isUnfinished) ?? true);
  return hasWorkLeft ? { graph, secrets, chargedTo: state === 'cancelled' ? undefined : chargedTo } : undefined;
}

/** What the step that started a child gets from it. */
export const reportOfChild = ({ id, state, graph, secrets }: Run): NonNullable<Sequel['report']> => ({
  result: { runId: id, outcome: state, variables: viewVariables(graph?.root.variables ?? {}) },
  approved: graph && approvedIn(graph.root),
  secrets,
});

const workOf = ({ dateRange, givenVariables = {} }: Run) =>
  createHash('sha256')
    .update(JSON.stringify([dateRange?.from, dateRange?.to, Object.entries(givenVariables).sort()]))
    .digest('base64url');

/** An ended run leaves for history, but the retry of its parent, its backfill or an earlier attempt must still know how far it got. */
export function noteEnd(tx: Transaction, run: Run, job: JobRow | undefined) {
  const progress = progressOf(run);
  const isRetry = (run.retryOf ?? run.replaces) !== undefined;
  if (progress && (isRetry || run.parent || run.backfillId)) saveSequel(tx, run.id, { progress });
  else if (isRetry) saveSequel(tx, run.id, { report: reportOfChild(run) });
  if (job && progress && run.startedAt !== undefined)
    job.progress.unfinished = { runId: run.id, parentRun: run.parent?.runId, work: workOf(run) };
}

/** Add to Queue, as the job's next run and with the same date range and variables, is a retry of the run before it. */
export function noteStart(tx: Transaction, run: Run, job: JobRow) {
  const { unfinished } = job.progress;
  job.progress.unfinished = undefined;
  if (!unfinished || !run.forced || run.retryOf || unfinished.work !== workOf(run)) return;
  // One parent may well start a job twice with the same variables.
  if (run.parent && run.parent.runId === unfinished.parentRun) return;
  if (latestAttempt(unfinished.runId).id !== unfinished.runId) return;
  run.replaces = unfinished.runId;
  noteRetry(tx, unfinished.runId, run.id);
}
