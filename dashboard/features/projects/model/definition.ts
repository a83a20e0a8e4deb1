import { inputSchema } from '../../../../core/columns/blank.ts';
import type { ValidationIssue } from '../../../../core/fault.ts';
import { isObject } from '../../../../core/json.ts';
import type { DatasetView } from '../../../../core/model/dataset.ts';
import { project } from '../../../../core/model/project.ts';

/** A project's definition while it is being edited. It can be any object, since the user may type any YAML. */
export type Definition = Record<string, unknown>;
export type Step = { type: string; muted?: boolean; note?: string; [field: string]: unknown };
/** A definition that is complete enough to be shown as a list of steps. */
export type Recipe = { base: string; steps: Step[]; description?: string; variables?: Definition };

export const isRecipe = (definition: Definition): definition is Recipe =>
  typeof definition.base === 'string' &&
  Array.isArray(definition.steps) &&
  definition.steps.every((step) => isObject(step) && typeof step.type === 'string');

const normalizedCache = new WeakMap<Definition, string>();

/** JSON for comparing definitions, with fields in schema order. Maps such as aggregates keep their order. */
function normalizedJson(definition: Definition) {
  if (!normalizedCache.has(definition))
    normalizedCache.set(definition, JSON.stringify(project.safeParse(definition).data ?? definition));
  return normalizedCache.get(definition);
}

export const isSameProject = (a: Definition | undefined, b: Definition) =>
  a !== undefined && normalizedJson(a) === normalizedJson(b);

/** The recipe's first `count` steps. A muted (disabled) step becomes a no-op, so the others keep their numbers. */
export const firstSteps = ({ base, variables, steps }: Recipe, count: number): Recipe => ({
  base,
  variables,
  steps: steps
    .slice(0, count)
    .map(({ note: _, ...step }) => (step.muted === true ? { type: 'lens', name: 'muted', muted: true } : step)),
});

/** Returns the number of the step that an issue is in, counting from 1, or 0 for an issue outside the steps. */
export const stepNumber = ({ path: [field, at] }: ValidationIssue) =>
  field === 'steps' && typeof at === 'number' ? at + 1 : 0;

/** Whether an issue is only about a field that has not been filled in yet. */
export function isMissingValue(definition: Definition, { path }: ValidationIssue): boolean {
  const value = path.reduce<unknown>((holder, key) => (holder as Definition | undefined)?.[key], definition);
  return (
    value === '' ||
    path.at(-1) === '' ||
    (typeof value === 'object' && value !== null && Object.keys(value).length === 0)
  );
}

export type Datasets = Map<string, DatasetView>;

export function datasetSchema(datasets: Datasets, name: string) {
  const dataset = datasets.get(name);
  return dataset && inputSchema(dataset);
}
