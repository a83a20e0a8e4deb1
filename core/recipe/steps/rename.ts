import { withName } from '../../columns/blank.ts';
import type { Field } from '../../columns/column.ts';
import { mapFields, mapPairs } from '../column-mapper.ts';
import { byColumn, columnName, stepRule, stepSchema } from '../step-rule.ts';
import { checkDistinctNames } from '../step-scope.ts';

export const renamed = (columns: Record<string, string>) => (field: Field) =>
  Object.hasOwn(columns, field.name) ? withName(field, columns[field.name]!) : field;

export const rename = stepRule({
  /** `columns` maps old names to new names. All change at once, so two columns can swap names. */
  definition: stepSchema('rename', { columns: byColumn(columnName) }),
  rowWise: () => true,
  output({ columns }, scope) {
    const pairs = Object.entries(columns);
    for (const [old] of pairs) scope.column(old, ['columns', old]);
    if (!scope.input || scope.issues.length > 0) return undefined;
    return checkDistinctNames(
      scope.input.map(renamed(columns)),
      pairs.map(([old, name]) => [name, ['columns', old]]),
      scope,
    );
  },
  mapColumns: (step, { read, add }) => mapFields(step, { columns: (pairs) => mapPairs(pairs, read, add) }),
});
