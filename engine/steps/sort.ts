import { spellOutSortKeys } from '../../core/recipe/fields.ts';
import { positionOf } from '../plan/rows.ts';
import type { StepRunner } from '../plan/step-runner.ts';
import { Sorter } from '../spill/sorter.ts';

export const sort: StepRunner<'sort'> = (step, input, { state, workspace }) => {
  const keys = spellOutSortKeys(step.by).map(({ column, descending }) => ({
    index: positionOf(input.schema, column),
    descending,
  }));
  return { schema: input.schema, batches: () => new Sorter(keys, state, workspace).sorted(input.batches()) };
};
