import { mapColumnList } from '../column-mapper.ts';
import { columnNames, stepRule, stepSchema } from '../step-rule.ts';

export const drop = stepRule({
  /** Unlike `select`, this lets through the columns that the data gains later. */
  definition: stepSchema('drop', { columns: columnNames.min(1) }),
  rowWise: () => true,
  output({ columns }, scope) {
    for (const [at, name] of columns.entries()) scope.columnOf(scope.input, name, ['columns', at]);
    const rest = scope.input?.filter(({ name }) => !columns.includes(name));
    return rest?.length === 0 ? scope.issue(['columns'], 'At least one column must stay.') : rest;
  },
  mapColumns: mapColumnList,
});
