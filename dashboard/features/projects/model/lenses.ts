import type { Step } from './definition.ts';

// A lens publishes the rows that reach it, so where a step stands among the lenses decides whether it is published.

export const isLens = ({ type, muted }: Step) => type === 'lens' && !muted;
/** Checks directly after a lens belong to it. */
const changesRows = ({ type, muted }: Step) => !muted && type !== 'checks';

/** The numbers of the steps that no lens follows, in a project that has a lens. */
export function unpublishedSteps(steps: Step[]): number[] {
  const lastLens = steps.findLastIndex(isLens);
  return lastLens < 0 ? [] : steps.flatMap((step, at) => (at > lastLens && changesRows(step) ? at + 1 : []));
}

const checksRowCount = (step: Step | undefined) =>
  Array.isArray(step?.checks) && step.checks.some((check) => check?.rowCountWithin !== undefined);

/**
 * The index for a new step of a type: after the selected step, unless the rows on screen are a lens's. The step then
 * goes before that lens, so that the lens publishes what the step does.
 */
export function insertionIndex(steps: Step[], selected: number, type: string): number {
  let at = steps.slice(0, selected).findLastIndex(changesRows);
  if (type === 'lens' || type === 'checks' || at < 0 || !isLens(steps[at]!)) return selected;
  // A check of the row count must stay beside its lens.
  while (checksRowCount(steps[at - 1])) at--;
  return at;
}
