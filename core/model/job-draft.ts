import { z } from 'zod';
import { job } from './job.ts';

/** Changes with each save of a draft. A request that names an older one would undo somebody's work. */
const revision = z.string().min(1).max(100);

export const draftChange = z.strictObject({
  definition: job,
  revision: revision.optional(),
  /** The live version that the edit started from, 0 for none. By default the draft's, or for a new one the latest. */
  basedOn: z.int().min(0).optional(),
});
export type DraftChange = z.infer<typeof draftChange>;

export const deployment = z.strictObject({
  revision: revision.optional(),
  /** Deploys even if the live job has changed since the draft was begun. */
  force: z.boolean().optional(),
});
export type Deployment = z.infer<typeof deployment>;
