import { z } from 'zod';
import { type Job, job } from './job.ts';

export const draftKind = z.enum(['job', 'project']);
export type DraftKind = z.infer<typeof draftKind>;

/** What each kind of draft holds. A project's draft may be unfinished, so it can be any object. */
export type DraftDefinitions = { job: Job; project: Record<string, unknown> };

export const draftSaveQuery = z.object({
  keepReplaced: z.stringbool().optional().describe('Keeps the draft that this save replaces, even if it is your own.'),
});

/** A token that changes with each save of a draft. A request with an outdated one would undo someone's work. */
const revision = z.string().min(1).max(100);

export const draftChange = z.strictObject({
  definition: job,
  revision: revision.optional(),
  /** The live version that the edit is based on, or 0. The default is the draft's base, or else the latest. */
  basedOn: z.int().min(0).optional(),
});
export type DraftChange = Omit<z.infer<typeof draftChange>, 'definition'> &
  z.infer<typeof draftSaveQuery> & { definition: DraftDefinitions[DraftKind] };

export const restoration = z.strictObject({
  /** Accepts the changed columns of inputs that `failOnSchemaChange` guards. Otherwise they fail the checks. */
  acceptColumns: z.boolean().optional(),
});
export type Restoration = z.infer<typeof restoration>;

export const deployment = restoration.extend({
  revision: revision.optional(),
  /** Deploys even if the live job has changed since the draft was begun. */
  force: z.boolean().optional(),
  /** Like `force`, but only if this is the version that is live. */
  replaces: z.int().min(0).optional(),
});
export type Deployment = z.infer<typeof deployment>;
