import { mapFields } from '../column-mapper.ts';
import { columnName, expressionText, onError, stepRule, stepSchema } from '../step-rule.ts';
import { withField } from '../step-scope.ts';

export const compute = stepRule({
  definition: stepSchema('compute', { column: columnName, expression: expressionText, onError }),
  rowWise: () => true,
  output(step, scope) {
    const type = scope.expression(step.expression, ['expression']);
    return type && withField(scope.input!, { name: step.column, ...type });
  },
  mapColumns: (step, { write, formula }) => mapFields(step, { column: write, expression: formula }),
});
