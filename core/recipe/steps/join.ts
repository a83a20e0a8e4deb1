import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { joinFields, joinLayout, keepsUnmatchedRight } from '../join-layout.ts';
import { stepRule, stepSchema } from '../step-rule.ts';

export const join = stepRule({
  definition: stepSchema('join', {
    /** `inner` if left out. */
    kind: z.enum(['inner', 'left', 'right', 'full', 'cross']).optional(),
    ...joinFields.partial({ on: true }).shape,
    /** The most rows that the join may produce, in place of the default limit. */
    maxRows: z.int().min(1).max(2_000_000_000).optional(),
  }),
  rowWise: (step) => !keepsUnmatchedRight(step),
  output: (step, scope) => joinLayout(step, scope)?.schema,
  mapColumns: (step, { read, keys }) => mapFields(step, { on: keys, fuzzyKey: read }),
});
