import { z } from 'zod';
import { Fault } from '../../fault.ts';
import { formula } from '../../model/variables.ts';
import { controlStep, stepRule, stepSchema } from '../step-rule.ts';

const tag = z.string().regex(/^[^.]{1,80}$/, 'A tag has 1 to 80 characters and no ".".');

/** Follows the outgoing edge that is named by the `tag` of the first true condition. */
export const branchRule = stepRule({
  ...controlStep,
  definition: stepSchema('branch', {
    conditions: z
      .array(z.strictObject({ tag, when: formula }))
      .min(1)
      .max(100),
  }),
  result: z.object({ tag: tag.describe('The tag of the case that was taken.') }),
  expressions({ conditions }, scope) {
    for (const [row, { tag, when }] of conditions.entries()) {
      if (tag === 'error' || tag === 'success')
        scope.issue(['conditions', row, 'tag'], `Every step has an output named "${tag}". Choose another tag.`);
      scope.condition(['conditions', row, 'when'], when);
    }
  },
  begin({ conditions }, context) {
    const tag = conditions.find(({ when }) => context.isTrue(when))?.tag;
    if (tag === undefined) throw new Fault('no-condition-true', 'None of the conditions is true.');
    context.log(() => `Took "${tag}".`);
    return { type: 'succeed', result: { tag }, tag };
  },
});
