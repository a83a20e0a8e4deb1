import { z } from 'zod';
import { formula } from '../../model/variables.ts';
import { workflowLimits } from '../limits.ts';
import { count } from '../result-fields.ts';
import { commonFields, controlStep, stepRule } from '../step-rule.ts';

/** Runs its `steps` again and again while a condition is true. */
export const whileRule = stepRule({
  ...controlStep,
  definition: z.strictObject({
    ...commonFields,
    type: z.literal('while'),
    when: formula,
    maxIterations: z.int().min(1).max(workflowLimits.iterations).optional(),
  }),
  result: z.object({ iterations: count('The number of iterations that began.') }),
  expressions: ({ when }, scope) => scope.condition(['when'], when),
  begin: () => ({ type: 'run-body' }),
});
