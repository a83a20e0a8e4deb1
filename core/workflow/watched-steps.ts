import { type Cursor, definitionPath } from './cursor.ts';
import type { GraphState } from './state.ts';

/** Identifies a step's definition, so it is the same in every iteration of a loop and in every run. */
export const stepKey = (path: readonly PropertyKey[]) => JSON.stringify(path);

/** Call this when a step has ended. A publish that was skipped as unchanged has nothing left to do, so it counts. */
export function noteIfWatched({ watched }: GraphState, cursor: Cursor) {
  if (!watched) return;
  const { state, cause } = cursor.step;
  const key = stepKey(definitionPath(cursor));
  if (key in watched && (state === 'success' || state === 'error' || cause?.code === 'unchanged')) watched[key] = true;
}
