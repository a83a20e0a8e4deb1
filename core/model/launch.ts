import { z } from 'zod';
import { variableName } from './control-steps.ts';
import { absoluteDateRange } from './date-range.ts';

export const launch = z.strictObject({
  kind: z.literal('production').optional(),
  dateRange: absoluteDateRange.optional(),
  variables: z.record(variableName, z.json()).optional(),
});
export type Launch = z.infer<typeof launch>;
