import { z } from 'zod';
import { name } from './name.ts';

export const manualPublish = z.strictObject({
  /** The default is the version that was saved last. */
  version: z.int().min(1).optional(),
  lenses: z
    .array(z.strictObject({ lens: name, dataset: name.optional(), enabled: z.boolean().optional() }))
    .min(1)
    .max(20),
});
export type ManualPublish = z.infer<typeof manualPublish>;
