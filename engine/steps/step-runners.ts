import type { RecipeStep } from '../../core/recipe/step-rules.ts';
import type { Rows } from '../plan/rows.ts';
import type { StepRunner } from '../plan/step-runner.ts';
import { append } from './append.ts';
import { compute } from './compute.ts';
import { deduplicate } from './deduplicate.ts';
import { filter } from './filter.ts';
import { group } from './group.ts';
import { join } from './join.ts';
import { sort } from './sort.ts';
import { window } from './window.ts';

/** For a step that only picks columns, which the plan does after every step. */
const passOn = (_: unknown, input: Rows) => input;

export const stepRunners: { [Type in RecipeStep['type']]: StepRunner<Type> } = {
  append,
  compute,
  deduplicate,
  filter,
  group,
  join,
  lens: passOn,
  lookup: join,
  select: passOn,
  sort,
  window,
};
