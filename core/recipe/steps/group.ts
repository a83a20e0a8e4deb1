import { byColumn, columnNames, expressionText, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

export const group = stepRule({
  definition: stepOf('group', { by: columnNames.optional(), aggregates: byColumn(expressionText).optional() }),
  output(step, scope) {
    scope.columns(step.by ?? [], ['by']);
    return undefined;
  },
});
