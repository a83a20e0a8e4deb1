import { expressionText, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

export const filter = stepRule({
  definition: stepOf('filter', { keep: expressionText }),
  rowWise: () => true,
  output: (_, scope) => scope.input,
});
