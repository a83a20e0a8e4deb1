import { z } from 'zod';
import { commonType, itemType, typeOfValue, valueFromJson } from '../../expression/value.ts';
import { variableName } from '../../model/variables.ts';
import { workflowLimits } from '../limits.ts';
import { count } from '../result-fields.ts';
import { commonFields, controlStep, stepRule } from '../step-rule.ts';

/** Runs its `steps` once for each item of a list. */
export const forEachRule = stepRule({
  ...controlStep,
  definition: z.strictObject({
    ...commonFields,
    type: z.literal('for-each'),
    items: z.union([z.string().min(1), z.array(z.json())]),
    variable: variableName,
    concurrency: z.int().min(1).max(workflowLimits.parallelIterations).optional(),
  }),
  result: z.object({ iterations: count('The number of iterations that began.') }),
  expressions({ items, variable }, scope) {
    const type = Array.isArray(items) ? typeOfValue(valueFromJson(items)) : scope.value(['items'], items);
    if (type !== 'any' && commonType(type, typeOfValue(valueFromJson([]))) === 'any')
      scope.issue(['items'], 'The items must be a list, such as list(1, 2, 3).');
    scope.define(variable, itemType(type) ?? 'any');
  },
  begin: () => ({ type: 'run-body' }),
});
