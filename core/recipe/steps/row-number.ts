import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { columnName, stepRule, stepSchema } from '../step-rule.ts';
import { checkDistinctNames } from '../step-scope.ts';

export const rowNumber = stepRule({
  definition: stepSchema('row-number', { column: columnName, start: z.int().min(-1e15).max(1e15).optional() }),
  output: ({ column }, scope) =>
    scope.input &&
    checkDistinctNames([...scope.input, { name: column, type: 'integer' }], [[column, ['column']]], scope),
  mapColumns: (step, { add }) => mapFields(step, { column: add }),
});
