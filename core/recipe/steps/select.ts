import { columnNames, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

export const select = stepRule({
  definition: stepOf('select', { columns: columnNames.min(1) }),
  rowWise: () => true,
  output: (step, scope) => scope.columnsPassedOn(step.columns, ['columns']),
});
