import type { WriteContext } from '../../engine/library/write-context.ts';
import type { TaskContext } from './context.ts';

/** What the buffers and tables of one load may hold. With its working copies, a task stays under 64 MB. */
export const memoryBudget = 16 << 20;

/** The rows that one invocation moves before it saves a checkpoint: a few seconds of CPU. */
export const workBytes = 256 << 20;

export const writeContextOf = ({
  store,
  scratch,
  breathe,
}: Pick<TaskContext, 'store' | 'scratch' | 'breathe'>): WriteContext => ({
  store,
  scratchPrefix: scratch,
  memoryBudget,
  breathe,
  now: Date.now(),
});
