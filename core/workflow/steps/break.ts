import { z } from 'zod';
import { controlStep, stepRule, stepSchema } from '../step-rule.ts';

export const breakRule = stepRule({
  ...controlStep,
  definition: stepSchema('break', { interruptWaits: z.boolean().optional() }),
  expressions({ interruptWaits }, scope) {
    if (!scope.isNested && !interruptWaits)
      scope.issue([], 'Outside a loop, a break does something only if interruptWaits is on.');
  },
  begin: ({ interruptWaits }) => ({ type: 'break', interruptWaits }),
});
