import { mapFields } from '../column-mapper.ts';
import { allOrNone } from '../derived-columns.ts';
import { columnName, columnNames, stepRule, stepSchema } from '../step-rule.ts';

export const reorder = stepRule({
  /** Moves `columns` to the front, or to just after the column `after`. The other columns keep their order. */
  definition: stepSchema('reorder', { columns: columnNames.min(1), after: columnName.optional() }),
  rowWise: () => true,
  output({ columns, after }, scope) {
    const { input } = scope;
    const moved = allOrNone(columns.map((name, at) => scope.columnOf(input, name, ['columns', at])));
    if (after !== undefined) {
      if (columns.includes(after)) return scope.issue(['after'], `"${after}" is one of the columns that move.`);
      if (!scope.columnOf(input, after, ['after'])) return undefined;
    }
    if (!input || !moved) return undefined;
    const rest = input.filter((field) => !moved.includes(field));
    return rest.toSpliced(rest.findIndex(({ name }) => name === after) + 1, 0, ...new Set(moved));
  },
  mapColumns: (step, { read, list }) => mapFields(step, { columns: list, after: read }),
});
