import { z } from 'zod';
import { absoluteDateRange } from './date-range.ts';
import { processModes } from './load-rules.ts';
import { variableName } from './variables.ts';

export const defaultPreviewLimit = 100;

export const testOptions = z.strictObject({
  /** The most rows that each import reads, and that each publish reads from its base dataset. */
  recordLimit: z.int().min(1).optional(),
  fileLimit: z.int().min(1).optional(),
  previewLimit: z.int().min(1).max(10_000).optional(),
  /** Replaces the process mode of every import and every published output (lens). */
  mode: z.enum(processModes).optional(),
  /** Allows steps that call external services. */
  calls: z.boolean().optional(),
  /** Lets steps with `failOnSchemaChange` run on changed columns, in this test only. */
  acceptColumns: z.boolean().optional(),
});
export type TestOptions = z.infer<typeof testOptions>;

export const productionLaunch = z.strictObject({
  kind: z.literal('production').optional(),
  dateRange: absoluteDateRange.optional(),
  variables: z.record(variableName, z.json()).optional(),
});
export type Launch = z.infer<typeof productionLaunch>;

/** Which definition of a job is tested: the draft with this `revision`, or else this live `version`. */
export const tested = z.object({ revision: z.string().min(1).max(100).optional(), version: z.int().min(1).optional() });
export type Tested = z.infer<typeof tested>;

export const testLaunch = productionLaunch.extend({ kind: z.literal('test'), ...testOptions.shape, ...tested.shape });
export type TestLaunch = z.infer<typeof testLaunch>;

export const launch = z.discriminatedUnion('kind', [productionLaunch, testLaunch]);
