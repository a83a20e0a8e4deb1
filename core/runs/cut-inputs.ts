import { pluralize } from '../pluralize.ts';

/** An input that a test run read only in part, because of its limit on rows or files. */
export interface InputCut {
  /** A dataset, or an import's table, query or path. */
  input: string;
  unit: 'row' | 'file';
  read: number;
  /** Unknown for the rows of an import, which stops reading at the limit. */
  total?: number;
}

/** A cut as a run records it. `job` differs from the run's own if the step belongs to a child run. */
export type RunCut = InputCut & { job: string; step: string };

export function describeCut({ input, unit, read, total }: InputCut) {
  const amount =
    total === undefined ? pluralize(read, unit) : `${read.toLocaleString('en')} of ${pluralize(total, unit)}`;
  return `Only the first ${amount} of "${input}" ${read === 1 ? 'was' : 'were'} read.`;
}

export const cutConsequence = 'Totals, checks and the branches taken may differ from those of a real run.';
