import { z } from 'zod';
import { runKinds, runStates, runTriggers } from '../runs/run.ts';
import { jobTypes } from './job.ts';
import { instant } from './tenant.ts';

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(2000).optional(),
});

/** A query parameter that takes one value or a comma-separated list. */
export const enumListFilter = <Word extends string>(words: readonly [Word, ...Word[]]) =>
  z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(z.enum(words)).max(words.length))
    .optional();

export const timeFilter = z.union([instant, z.iso.date()]).transform(Date.parse).optional();

export const jobFilter = z.strictObject({
  ...pageQuery.shape,
  active: z.stringbool().optional(),
  type: enumListFilter(jobTypes),
  owner: z.string().optional(),
  lastState: enumListFilter(runStates),
  lastFinishedAfter: timeFilter,
  lastFinishedBefore: timeFilter,
  nextRunAfter: timeFilter,
  nextRunBefore: timeFilter,
});
export type JobFilter = z.infer<typeof jobFilter>;

export const runFilter = z.strictObject({
  ...pageQuery.shape,
  job: z.string().optional(),
  type: enumListFilter(jobTypes),
  state: enumListFilter(runStates),
  kind: enumListFilter(runKinds),
  trigger: enumListFilter(runTriggers),
  jobDeleted: z.stringbool().optional(),
  startedAfter: timeFilter,
  startedBefore: timeFilter,
  finishedAfter: timeFilter,
  finishedBefore: timeFilter,
});
export type RunFilter = z.infer<typeof runFilter>;

export const approvalFilter = z.strictObject({
  ...pageQuery.shape,
  job: z.string().optional(),
  run: z.string().optional(),
});
export type ApprovalFilter = z.infer<typeof approvalFilter>;
