import { setTimeout as pause } from 'node:timers/promises';

const tries = 4;
/** By R2's code: a key takes one write a second, and the other two are faults of its own that pass. */
const pausesMs = new Map([
  ['10058', 1100],
  ['10001', 200],
  ['10043', 200],
]);

/** How long to wait after this error of R2's, if it is one that passes. */
export const bucketPauseMs = (error: unknown) => pausesMs.get(/\((\d+)\)$/.exec((error as Error)?.message)?.[1] ?? '');

/** For a call to R2 that is safe to repeat. */
export async function patiently<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let tried = 1; ; tried++) {
    try {
      return await call();
    } catch (error) {
      const ms = bucketPauseMs(error);
      if (ms === undefined || tried === tries) throw error;
      await pause(ms * (1 + Math.random() * tried));
    }
  }
}
