import { z } from 'zod';
import { name } from '../../model/name.ts';
import { count } from '../result-fields.ts';
import { commonFields, controlStep, stepRule } from '../step-rule.ts';

const taskName = z.string().min(1).max(200);
const definition = z.strictObject({
  ...commonFields,
  type: z.literal('chain'),
  first: z.union([z.string(), z.array(taskName), z.strictObject({ dataset: name })]).optional(),
  next: z.union([z.string(), z.array(z.tuple([taskName, taskName])), z.strictObject({ dataset: name })]).optional(),
  alertOn: z.array(z.enum(['failure', 'end'])).optional(),
});

export const chainDatasets = ({ first, next }: z.infer<typeof definition>) =>
  [first, next].flatMap((table) => (typeof table === 'object' && 'dataset' in table ? table.dataset : []));

/** Runs the step `task` once per name. `first` lists the names that start, and `next` has [before, after] pairs. */
export const chainRule = stepRule({
  ...controlStep,
  definition,
  result: z.object({
    tasks: count('The number of tasks.'),
    succeeded: count('The tasks that succeeded.'),
    failed: count('The tasks that failed.'),
    blocked: count('The tasks that did not run, because an earlier one failed.'),
  }),
  references: (step) => chainDatasets(step).map((name) => ({ noun: 'dataset', name, role: 'reads', path: [] })),
  expressions: (_, scope) => scope.define('task', 'text'),
  begin: () => ({ type: 'run-body' }),
});
