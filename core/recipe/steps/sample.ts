import { z } from 'zod';
import { stepRule, stepSchema } from '../step-rule.ts';

export const sample = stepRule({
  definition: stepSchema('sample', {
    /** Set one: `first` takes the first rows, `rows` that many at random, and `share` each row with that chance. */
    first: z.int().min(1).optional(),
    rows: z.int().min(1).optional(),
    share: z.number().gt(0).max(1).optional(),
    /** The same seed picks the same row positions. */
    seed: z.int32().optional(),
  }),
  output({ first, rows, share, seed }, scope) {
    if ([first, rows, share].filter(Boolean).length !== 1)
      scope.issue([], 'Give one of these: the first rows (`first`), random rows (`rows`) or a share.');
    else if (first && seed !== undefined) scope.issue(['seed'], 'Only a random sample has a seed.');
    return scope.input;
  },
  mapColumns: (step) => step,
});
