import { z } from 'zod';
import type { StepRule } from './step-rule.ts';
import { append } from './steps/append.ts';
import { compute } from './steps/compute.ts';
import { deduplicate } from './steps/deduplicate.ts';
import { filter } from './steps/filter.ts';
import { group } from './steps/group.ts';
import { join } from './steps/join.ts';
import { lens } from './steps/lens.ts';
import { lookup } from './steps/lookup.ts';
import { select } from './steps/select.ts';
import { sort } from './steps/sort.ts';
import { window } from './steps/window.ts';

// A new step is a file in steps/, a line here, and the same two in engine/steps.
// biome-ignore format: one step a line
const rules = [
  append,
  compute,
  deduplicate,
  filter,
  group,
  join,
  lens,
  lookup,
  select,
  sort,
  window,
] as const;

type Definition = (typeof rules)[number]['definition'];

export const recipeStep = z.discriminatedUnion(
  'type',
  rules.map(({ definition }) => definition) as [Definition, ...Definition[]],
);
export type RecipeStep = z.infer<typeof recipeStep>;
export type StepOfType<Type extends RecipeStep['type']> = Extract<RecipeStep, { type: Type }>;

const rulesByType = new Map(rules.map((rule) => [rule.definition.shape.type.value, rule]));

export const ruleOf = (step: RecipeStep) => rulesByType.get(step.type) as StepRule<z.ZodType<RecipeStep>>;

export const isRowWise = (step: RecipeStep) => step.muted === true || ruleOf(step).rowWise?.(step) === true;

/** How messages name a step. */
export const stepLabel = ({ type }: RecipeStep, at: number) => `Step ${at + 1} (${type})`;
