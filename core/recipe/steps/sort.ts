import { sortKeys, spellOutSortKeys, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';

export const sort = stepRule({
  definition: stepOf('sort', { by: sortKeys.min(1) }),
  output(step, scope) {
    const keys = scope.columns(
      spellOutSortKeys(step.by).map(({ column }) => column),
      ['by'],
    );
    for (const key of keys ?? []) scope.ordered.set(key.name, key);
    return scope.input;
  },
});
