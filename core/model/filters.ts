import { z } from 'zod';
import { runKinds, runStates } from '../runs/run.ts';
import { jobTypes } from './job.ts';
import { instant } from './tenant.ts';

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().max(2000).optional(),
});

/** One value, or several with commas between them. */
export const anyOf = <Word extends string>(words: readonly [Word, ...Word[]]) =>
  z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(z.enum(words)).max(words.length))
    .optional();

export const time = z.union([instant, z.iso.date()]).transform(Date.parse).optional();

export const jobFilter = z.strictObject({
  ...pageQuery.shape,
  active: z.stringbool().optional(),
  type: anyOf(jobTypes),
  owner: z.string().optional(),
  lastState: anyOf(runStates),
  lastFinishedAfter: time,
  lastFinishedBefore: time,
  nextRunAfter: time,
  nextRunBefore: time,
});
export type JobFilter = z.infer<typeof jobFilter>;

export const runFilter = z.strictObject({
  ...pageQuery.shape,
  job: z.string().optional(),
  type: anyOf(jobTypes),
  state: anyOf(runStates),
  kind: anyOf(runKinds),
  startedAfter: time,
  startedBefore: time,
  finishedAfter: time,
  finishedBefore: time,
});
export type RunFilter = z.infer<typeof runFilter>;
