import { z } from 'zod';
import type { StepRule } from './step-rule.ts';
import { append } from './steps/append.ts';
import { changeCase } from './steps/change-case.ts';
import { checks } from './steps/checks.ts';
import { cluster } from './steps/cluster.ts';
import { compute } from './steps/compute.ts';
import { deduplicate } from './steps/deduplicate.ts';
import { drop } from './steps/drop.ts';
import { duplicate } from './steps/duplicate.ts';
import { fill } from './steps/fill.ts';
import { filter } from './steps/filter.ts';
import { group } from './steps/group.ts';
import { join } from './steps/join.ts';
import { lens } from './steps/lens.ts';
import { lookup } from './steps/lookup.ts';
import { pivot } from './steps/pivot.ts';
import { rename } from './steps/rename.ts';
import { reorder } from './steps/reorder.ts';
import { replace } from './steps/replace.ts';
import { retype } from './steps/retype.ts';
import { rowNumber } from './steps/row-number.ts';
import { sample } from './steps/sample.ts';
import { select } from './steps/select.ts';
import { sort } from './steps/sort.ts';
import { split } from './steps/split.ts';
import { trim } from './steps/trim.ts';
import { unpivot } from './steps/unpivot.ts';
import { window } from './steps/window.ts';

// To add a step, add a file in steps/ and a line here, and do the same in engine/steps.
// biome-ignore format: one step a line
const rules = [
  append,
  changeCase,
  checks,
  cluster,
  compute,
  deduplicate,
  drop,
  duplicate,
  fill,
  filter,
  group,
  join,
  lens,
  lookup,
  pivot,
  rename,
  reorder,
  replace,
  retype,
  rowNumber,
  sample,
  select,
  sort,
  split,
  trim,
  unpivot,
  window,
] as const;

type Definition = (typeof rules)[number]['definition'];

export const recipeStep = z.discriminatedUnion(
  'type',
  rules.map(({ definition }) => definition) as [Definition, ...Definition[]],
);
export type RecipeStep = z.infer<typeof recipeStep>;
export type StepOfType<Type extends RecipeStep['type']> = Extract<RecipeStep, { type: Type }>;

/** The refinement makes this a poor match for a step that is not muted, so that such a step's own faults are reported. */
const unfinishedStep = z
  .looseObject({ type: z.enum(rules.map(({ definition }) => definition.shape.type.value)), muted: z.literal(true) })
  .superRefine(
    (step, context) => {
      if (step?.muted !== true) context.addIssue({ code: 'invalid_value', values: [] });
    },
    { when: () => true },
  );

/** A step as a project stores it. A muted one may be unfinished, so nothing may rely on its other fields. */
export const storedStep = z.union([recipeStep, unfinishedStep]) as z.ZodType<RecipeStep>;

const rulesByType = new Map(rules.map((rule) => [rule.definition.shape.type.value, rule]));

export const ruleOf = (step: RecipeStep) => rulesByType.get(step.type) as StepRule<z.ZodType<RecipeStep>>;

export const isRowWise = (step: RecipeStep) => step.muted === true || ruleOf(step).rowWise?.(step) === true;

/** How messages name a step. */
export const stepLabel = ({ type }: RecipeStep, at: number) => `Step ${at + 1} (${type})`;
