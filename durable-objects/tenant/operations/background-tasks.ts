import { requireRightsForWork } from '../../../core/access/rights.ts';
import type { Work } from '../../../core/runs/task.ts';
import { addTask, findTask, removeTask, taskRows } from '../store/tasks.ts';
import type { Transaction } from '../store/transaction.ts';
import { findVersion } from '../store/versions.ts';
import type { Task } from '../tables/work.ts';
import { endTask } from '../tasks/end.ts';

const keyLabel = (key: string) => `key:${key}`;

const cancelled = { code: 'load-cancelled', message: 'The load was cancelled. Nothing was added.' };

/** Whether a repeat could duplicate rows, or undo a cancel. False if the task failed or its dataset was deleted since. */
function blocksRepeat({ record: { settled } }: Task): boolean {
  if (!settled) return true;
  if ('cause' in settled) return settled.cause.code === cancelled.code;
  return settled.versions.every(({ dataset, version, createdAt }) => {
    const found = findVersion(dataset, version);
    // Retention may have dropped the version, but its rows are still in the later ones.
    return found ? found.createdAt === createdAt : (findVersion(dataset)?.version ?? 0) > version;
  });
}

function findBackground(tx: Transaction, key: string): string | undefined {
  const task = findTask({ step: keyLabel(key) });
  if (!task || blocksRepeat(task)) return task?.id;
  removeTask(tx, task);
}

/** Stops the task that has a key. Returns its result instead, if it has already succeeded. */
function cancelBackground(tx: Transaction, key: string) {
  // A cancel can overtake its request. A task that ends before it is admitted then holds the key against that request.
  const id = findBackground(tx, key) ?? addTask(tx, { work: { kind: 'clean-up' }, awaited: true, step: keyLabel(key) });
  const task = taskRows.get({ id })!;
  const { settled } = task.record;
  if (!settled) endTask(tx, task, { type: 'failed', cause: cancelled });
  return settled && 'versions' in settled ? settled : undefined;
}

/** A background task is work outside any run, such as an upload. Requests with the same key share one task. */
export const backgroundTaskOperations = {
  startBackground(tx: Transaction, work: Work, key?: string): { id: string; isRepeat: boolean } {
    if (tx.caller) requireRightsForWork(tx.caller, work);
    const earlier = key && findBackground(tx, key);
    return { id: earlier || addTask(tx, { work, awaited: true, step: key && keyLabel(key) }), isRepeat: !!earlier };
  },
  findBackground,
  cancelBackground,
  backgroundResult: (_: Transaction, id: string) => taskRows.get({ id })?.record.settled,
};
