import { mapFields } from '../column-mapper.ts';
import { normalizeSortKeys, sortKeys, stepRule, stepSchema } from '../step-rule.ts';

export const sort = stepRule({
  definition: stepSchema('sort', { by: sortKeys.min(1) }),
  output(step, scope) {
    scope.sortColumns(normalizeSortKeys(step.by), ['by']);
    return scope.input;
  },
  mapColumns: (step, { order }) => mapFields(step, { by: order }),
});
