import type { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { type Deriver, reference } from '../derived-columns.ts';
import { columnName, stepRule, stepSchema } from '../step-rule.ts';
import { checkDistinctNames } from '../step-scope.ts';

const definition = stepSchema('duplicate', { column: columnName, as: columnName });

export const duplicateColumns: Deriver<z.infer<typeof definition>> = (step, scope) => {
  const field = scope.column(step.column, ['column']);
  return field && [{ field: { ...field, name: step.as }, tree: reference(step.column) }];
};

export const duplicate = stepRule({
  definition,
  rowWise: () => true,
  output(step, scope) {
    const copy = duplicateColumns(step, scope)?.[0]?.field;
    if (!copy) return undefined;
    const schema = scope.input!.flatMap((field) => (field.name === step.column ? [field, copy] : [field]));
    return checkDistinctNames(schema, [[step.as, ['as']]], scope);
  },
  mapColumns: (step, { read, add }) => mapFields(step, { column: read, as: add }),
});
