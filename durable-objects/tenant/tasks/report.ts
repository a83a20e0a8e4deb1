import type { JsonObject } from '../../../core/json.ts';
import type { Version } from '../../../core/model/version.ts';
import { backoffMs } from '../../../core/runs/backoff.ts';
import { isPolling, type LogLine, type TaskOutcome } from '../../../core/runs/task.ts';
import { updateApproved } from '../../../core/workflow/approved-versions.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { commitTaskVersion } from '../catalogue/commit.ts';
import { releaseLocks } from '../store/dataset-locks.ts';
import { meterAttempt } from '../store/meters.ts';
import { findRun } from '../store/runs.ts';
import { taskRows, wakeTask } from '../store/tasks.ts';
import { setTimer } from '../store/timers.ts';
import type { Transaction } from '../store/transaction.ts';
import type { Task } from '../tables/work.ts';
import { offerTask } from './admit.ts';
import { endTask } from './end.ts';
import { acceptArrivals, recordPoll } from './file-events.ts';
import { type Attempt, leasedTask, logForTask } from './lease.ts';
import { completePublish } from './publish.ts';
import { splitTask } from './segments.ts';
import { writtenCounts } from './written.ts';

const lostRunnersAllowed = 5;

function sleep(tx: Transaction, task: Task, delayMs: number, wakeOn: string | null = null) {
  taskRows.put({ ...task, state: 'sleeping', lane: null, wakeOn });
  setTimer('task', task.id, tx.now + delayMs);
  tx.needsAdmission = true;
}

/** Shows on the step why it waits. A poll that reports the same reason again does not update the run. */
function showWaiting(tx: Transaction, { record }: Task, cause: Cause, result?: JsonObject) {
  const hasChanged = record.waiting?.message !== cause.message;
  record.waiting = cause;
  const { run, address } = record;
  if (hasChanged && run && address) tx.emit({ type: 'step-waiting', runId: run.id, address, cause, result });
}

function retryLater(tx: Transaction, task: Task, cause: Cause, afterMs?: number) {
  const { record } = task;
  if (++record.failures > record.retries && !isPolling(record.work)) {
    const message = record.retries > 0 ? `${cause.message} Gave up after ${record.failures} attempts.` : cause.message;
    return endTask(tx, task, { type: 'failed', cause: { ...cause, message } });
  }
  const delayMs = backoffMs(record.failures, tx.world.random(), afterMs);
  logForTask(tx, task, [
    { at: tx.now, level: 'warning', message: `${cause.message} Trying again in ${(delayMs / 1000).toFixed(1)} s.` },
  ]);
  if (!record.run) record.waiting = cause;
  sleep(tx, task, delayMs);
}

function snooze(tx: Transaction, task: Task, outcome: Extract<TaskOutcome, { type: 'snooze' }>, committed: Version[]) {
  const { record } = task;
  record.failures = 0;
  record.checkpoint = outcome.checkpoint ?? record.checkpoint;
  if (record.split) record.split.results = [];
  if (outcome.arrivals && record.work.kind === 'poll-event') acceptArrivals(tx, record.work.name, outcome.arrivals);
  if (outcome.waiting) showWaiting(tx, task, outcome.waiting, outcome.result);
  if (outcome.delayMs <= 0 && task.heavy) {
    record.versions = [
      ...record.versions!.filter(({ dataset }) => !committed.some((each) => each.dataset === dataset)),
      ...committed,
    ];
    return offerTask(tx, task);
  }
  releaseLocks(tx, task);
  record.versions = undefined;
  const shouldPollAgain = record.callbackIsNews || (task.poked && outcome.wakeOn !== undefined);
  if (shouldPollAgain || outcome.delayMs <= 0) wakeTask(tx, { ...task, lane: null });
  else sleep(tx, task, Math.ceil(outcome.delayMs), outcome.wakeOn);
}

/** Commits the versions that an attempt wrote, and then ends or snoozes its task. */
function commitOutcome(tx: Transaction, task: Task, outcome: Extract<TaskOutcome, { type: 'done' | 'snooze' }>) {
  const { work, run, versions: inputs } = task.record;
  const { versions = [] } = outcome;
  const isPublished = outcome.type === 'done' && work.kind === 'publish';
  const publish = isPublished ? completePublish(tx, work, run!, inputs!) : undefined;
  const owner = versions.length > 0 && run ? findRun(run.id) : undefined;
  const committed = versions.map((version) =>
    commitTaskVersion(tx, owner, { ...version, origin: { ...version.origin, ...publish?.origin } }),
  );
  if (outcome.type === 'snooze') return snooze(tx, task, outcome, committed);
  const written = committed.map(({ dataset, version, rowCount }) => ({ dataset, version, rowCount }));
  const result = {
    ...outcome.result,
    ...(written.length === 1 ? written[0] : {}),
    ...(written.length > 0 ? { versions: written } : {}),
    ...writtenCounts(task.record, outcome.rowsLoaded),
    ...publish?.origin,
  };
  // Later steps read the version that their own run has written to an approved dataset.
  const approved = updateApproved(
    run?.approved,
    committed.map(({ dataset, version }) => [dataset, version]),
  );
  const { variables, problem } = outcome;
  endTask(tx, task, { type: 'done', result, approved, variables, problem, ...publish?.afterCommit() }, committed);
}

/** Applies a runner's outcome. Returns false for a late or repeated report, which changes nothing. */
export function reportTask(tx: Transaction, attempt: Attempt, outcome: TaskOutcome, lines: LogLine[]): boolean {
  const task = leasedTask(attempt);
  if (!task) return false;
  logForTask(tx, task, lines, outcome);
  meterAttempt(tx, task);
  const { work } = task.record;
  if (work.kind === 'poll-event') recordPoll(tx, task.record, 'cause' in outcome ? outcome.cause : undefined);
  // An Event keeps polling after any error, since its connection may be fixed at any time.
  if (outcome.type === 'retry' || (outcome.type === 'fail' && work.kind === 'poll-event')) {
    retryLater(tx, task, outcome.cause, 'afterMs' in outcome ? outcome.afterMs : undefined);
  } else if (outcome.type === 'fail')
    endTask(tx, task, { type: 'failed', cause: outcome.cause, result: outcome.result });
  else if (outcome.type === 'split') splitTask(tx, task, outcome);
  else if (outcome.type === 'done' && task.record.segment) endTask(tx, task, { type: 'done', result: outcome.result });
  else commitOutcome(tx, task, outcome);
  return true;
}

/** Handles a task's timer: no runner claimed the task, its lease expired, its sleep ended, or its result expired. */
export function taskTimerFired(tx: Transaction, id: string) {
  const task = taskRows.get({ id });
  if (!task) return;
  const { record } = task;
  switch (task.state) {
    case 'offered':
      return offerTask(tx, task);
    case 'sleeping':
      return wakeTask(tx, task);
    case 'settled':
      return taskRows.remove(task);
    case 'leased': {
      meterAttempt(tx, task);
      const cause = { code: 'worker-lost', message: 'The runner that had this task stopped answering.' };
      if (++record.failures > Math.max(record.retries, lostRunnersAllowed) && !isPolling(record.work))
        return endTask(tx, task, { type: 'failed', cause });
      logForTask(tx, task, [{ at: tx.now, level: 'warning', message: `${cause.message} Another takes over.` }]);
      return offerTask(tx, task);
    }
  }
}
