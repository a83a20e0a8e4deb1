import type { CheckedStep } from '../../core/recipe/check-recipe.ts';
import { isRowWise, type RecipeStep } from '../../core/recipe/step-rules.ts';
import type { Surroundings } from '../../core/recipe/step-scope.ts';
import { sha256 } from '../library/digest.ts';
import type { Plan } from './plan.ts';

/** Raise this when a step or a function starts to give other results, or partial results change their layout. */
const engineEdition = 1;

/**
 * A hash of all but the part itself that a part's cached result depends on. That result comes from the steps up to the
 * first one that is not row-wise. Undefined if one of those reads the clock, since no later run could use it.
 */
export function signatureOf(plan: Plan, steps: RecipeStep[], checked: CheckedStep[], { variable }: Surroundings) {
  const blocking = steps.findIndex((step) => !isRowWise(step));
  const scopes = checked.slice(0, blocking < 0 ? undefined : blocking + 1).map(({ scope }) => scope);
  if (scopes.some(({ readsClock }) => readsClock)) return undefined;
  const reads = scopes.map(({ input, datasetsRead, variablesRead }) => [
    input,
    [...datasetsRead]
      .map((dataset) => plan.tables.get(dataset)!)
      .map(({ schema, parts }) => [schema, parts.map(({ id }) => id)]),
    [...variablesRead].map(variable),
  ]);
  // Later steps count too: they decide which columns the earlier ones carry.
  const actions = steps.map(({ note: _, ...action }) => action);
  const outputs = checked.map(({ output }) => output);
  return sha256(JSON.stringify([engineEdition, plan.timeZone, plan.start?.stepsDone, actions, outputs, reads]));
}
