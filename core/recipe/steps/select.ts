import { mapColumnList } from '../column-mapper.ts';
import { columnNames, stepRule, stepSchema } from '../step-rule.ts';

export const select = stepRule({
  definition: stepSchema('select', { columns: columnNames.min(1) }),
  rowWise: () => true,
  output: (step, scope) => scope.columnsPassedOn(step.columns, ['columns']),
  mapColumns: mapColumnList,
});
