import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { columnNames, stepRule, stepSchema } from '../step-rule.ts';

export const deduplicate = stepRule({
  /** Without `by`, rows are duplicates when every column agrees. */
  definition: stepSchema('deduplicate', { by: columnNames.optional(), keep: z.enum(['first', 'last']).optional() }),
  output(step, scope) {
    if (step.by?.length) scope.columns(step.by, ['by']);
    else scope.allColumns();
    return scope.input;
  },
  mapColumns: (step, { list }) => mapFields(step, { by: list }),
});
