import { columnName, expressionText, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

export const compute = stepRule({
  definition: stepOf('compute', { column: columnName, expression: expressionText }),
  rowWise: () => true,
  output: () => undefined,
});
