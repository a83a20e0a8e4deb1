import { and, asc, count, desc, eq, isNotNull, sql } from 'drizzle-orm';
import { Fault } from '../../../core/fault.ts';
import type { Run } from '../../../core/runs/run.ts';
import { outbox, runs } from '../tables/runs.ts';
import { db, eqParam, param, rowStore } from './database.ts';
import { setTimer, timerDueAt } from './timers.ts';
import type { Transaction } from './transaction.ts';

/** Changes are written to history in batches, after this delay. Listing runs flushes the batch at once. */
const historyDelayMs = 2000;

export const runRows = rowStore(runs, 'id');
export const outboxRows = rowStore(outbox, 'runId');

const isLiveOfJob = and(eqParam(runs.job, 'job'), isNotNull(runs.stage));
const stages = { id: runs.id, stage: runs.stage };
const liveOfJob = db
  .select(stages)
  .from(runs)
  .where(isLiveOfJob)
  .orderBy(desc(runs.stage))
  .limit(param('limit'))
  .prepare();
const liveCount = db.select({ count: count() }).from(runs).where(isLiveOfJob).prepare();
const firstOfJobAt = db
  .select(stages)
  .from(runs)
  .where(and(eqParam(runs.job, 'job'), eqParam(runs.stage, 'stage')))
  .orderBy(asc(runs.id))
  .limit(param('limit'))
  .prepare();
const firstForSlot = db
  .select(stages)
  .from(runs)
  .where(eq(runs.stage, 'slot'))
  .orderBy(asc(runs.id))
  .limit(1)
  .prepare();
const byParentStep = db.select(stages).from(runs).where(eqParam(runs.parentStep, 'parentStep')).prepare();
// A very large record is stored compressed, and cannot be searched.
const mentionsApproval = sql`(typeof(${runs.record}) != 'text' or instr(${runs.record}, '"code":"approval"'))`;
const maybeAwaitingApproval = db
  .select(stages)
  .from(runs)
  .where(and(eq(runs.stage, 'running'), mentionsApproval))
  .orderBy(asc(runs.id))
  .prepare();

/** Test runs are stored under their own job key, so they and production runs never block or cancel each other. */
export const testJobKey = (job: string) => `test:${job}`;
const jobKey = ({ job, test }: Run) => (test ? testJobKey(job) : job);

export function findRun(id: string): Run | undefined {
  const row = runRows.get({ id });
  return row && JSON.parse(row.record);
}

export function getRun(id: string): Run {
  const run = findRun(id);
  if (!run) throw new Fault('not-found', `There is no run ${id}.`, { status: 404 });
  return run;
}

/** Returns a run, its parent, and so on up, as far as those are still in the tenant. */
export function runWithAncestors(run: Run): Run[] {
  const parent = run.parent && findRun(run.parent.runId);
  return [run, ...(parent ? runWithAncestors(parent) : [])];
}

/** Narrows the search for waiting approvals to the running runs whose record mentions one, oldest first. */
export const runIdsMentioningApproval = () => maybeAwaitingApproval.all().map(({ id }) => id);

/** Lists a job's queued and running runs. Runs that wait for another run of the job come after those that do not. */
export const liveRuns = (job: string, limit: number) => liveOfJob.all({ job, limit });
export const countLiveRuns = (job: string) => liveCount.get({ job })!.count;
export const runIdsAtStage = (job: string, stage: NonNullable<(typeof runs.$inferSelect)['stage']>, limit = 1) =>
  firstOfJobAt.all({ job, stage, limit }).map(({ id }) => id);
export const nextRunIdForSlot = () => firstForSlot.get()?.id;
export const findChildRunId = (runId: string, label: string) =>
  byParentStep.get({ parentStep: `${runId}/${label}` })?.id;

/** `forHistory` is false for changes that a list of runs does not show. */
export function saveRun(tx: Transaction, run: Run, forHistory = true) {
  if (forHistory) run.revision++;
  const stage = run.state === 'running' ? 'running' : run.state === 'queued' ? run.waitsFor! : null;
  const parentStep = stage && run.parent ? `${run.parent.runId}/${run.parent.label}` : null;
  runRows.put({ id: run.id, job: jobKey(run), stage, parentStep, record: JSON.stringify(run) });
  tx.effects.changed.push(['runs', run.id]);
  if (!forHistory) return;
  tx.effects.changed.push(['jobs', run.job]);
  // A run that has been retried shows the state of its retry.
  const retried = run.retryOf ?? run.replaces;
  if (retried) tx.effects.changed.push(['runs', retried]);
  outboxRows.put({ runId: run.id, revision: run.revision });
  if (timerDueAt('history', '') === undefined) setTimer('history', '', tx.now + historyDelayMs);
}
