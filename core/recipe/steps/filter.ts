import { mapFields } from '../column-mapper.ts';
import { expressionText, onError, stepRule, stepSchema } from '../step-rule.ts';

export const filter = stepRule({
  definition: stepSchema('filter', { keep: expressionText, onError }),
  rowWise: () => true,
  output(step, scope) {
    scope.expression(step.keep, ['keep'], { isCondition: true });
    return scope.input;
  },
  mapColumns: (step, { formula }) => mapFields(step, { keep: formula }),
});
