import { z } from 'zod';
import { absoluteDateRange } from './date-range.ts';
import { duration } from './duration.ts';
import { afterUpload, checkWriteRules, importRules } from './load-rules.ts';
import { description } from './name.ts';
import { type ParseOptions, parseOptions } from './parse-options.ts';
import { type Source, source } from './source.ts';
import { rejectCountOf, type Version } from './version.ts';

/** A version is deleted once it exceeds either limit, unless it is the latest or is pinned. */
const retention = z.strictObject({ versions: z.int().min(1).max(10_000).optional(), age: duration('1d').optional() });
export const defaultRetention = { versions: 1000, age: '90d' };

export const datasetChanges = z.strictObject({ description: description.optional(), retention: retention.optional() });

export type DatasetSettings = z.infer<typeof datasetChanges> & {
  /** The latest manual import from a connection, which an import step without `from` repeats. */
  manual?: { from: Source; parse?: ParseOptions };
  /** The `tag` of the latest tagged upload. The CLI compares it to tell whether a file is already loaded. */
  uploadTag?: string;
};

export const manualImport = z
  .strictObject({
    from: source,
    parse: parseOptions.optional(),
    description: description.optional(),
    dateRange: absoluteDateRange.optional(),
    ...importRules.shape,
    afterUpload: afterUpload.optional(),
    remember: z
      .boolean()
      .optional()
      .describe('With false, import steps without `from` go on repeating the manual import before this one.'),
  })
  .superRefine(checkWriteRules);

/** An uploaded file that has not been imported yet. It is stored in chunks of the listed `sizes`. */
export type StagedFile = { id: string; name: string; sizes: number[]; fingerprint: string };

/** A version that a task has written. The tenant commits it together with any changed dataset `settings`. */
export type NewVersion = Omit<Version, 'version' | 'createdAt' | 'runId'> & { settings?: DatasetSettings };

export type VersionView = Omit<Version, 'manifestKey' | 'createdAt'> & { createdAt: string };
export type DatasetView = VersionView & DatasetSettings & { name: string; latest: number };

export const viewVersion = ({ manifestKey: _, createdAt, ...version }: Version): VersionView => ({
  ...version,
  rejectCount: rejectCountOf(version),
  createdAt: new Date(createdAt).toISOString(),
});
