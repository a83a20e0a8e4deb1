import { z } from 'zod';

// Parts of a result that several types of step share. The descriptions appear in the editor and in the manual.

export const count = (description: string) => z.int().describe(description);

/** Every step has these, whatever its type. */
export const statusFields = z.object({
  state: z.string().describe('How the step ended: success, error, skipped, blocked or cancelled.'),
  error: z.string().nullable().describe('The message of its error. Null if the step did not fail.'),
});

export const loadCounts = z
  .object({
    read: count('The rows that were read from the source.'),
    loaded: count('The rows that were loaded.'),
    outOfRange: count('The rows outside the date range or the perimeter.'),
    rejected: count('The rows that could not be read.'),
    duplicates: count('The rows dropped for another incoming row with the same identifiers.'),
    matched: count('The rows dropped for an existing row with the same identifiers.'),
    replaced: count('The existing rows that were updated.'),
    removed: count('The existing rows that were removed.'),
  })
  .describe('What became of the rows: read, loaded, outOfRange, rejected, duplicates, matched, replaced and removed.');

export const remoteLog = z.string().optional().describe('The end of the remote log, if the work failed.');

export const datasetVersion = z.object({ dataset: z.string(), version: z.int() });

/** The tenant adds these to the result of every step that writes datasets. */
export const writtenFields = z.object({
  rowCount: count('All the rows that its datasets hold after the step, including those from earlier runs.'),
  rowsLoaded: count('The rows that the step loaded in this run. 0 if nothing was new.'),
  dataset: z.string().optional().describe('The name of its dataset, if it has only one.'),
  version: z.int().optional().describe('The version of that dataset after the step.'),
  versions: z
    .array(datasetVersion.extend({ rowCount: z.int() }))
    .describe('The new versions, each with its dataset, version and rowCount.'),
});
export type WrittenFields = z.infer<typeof writtenFields>;

export type DatasetSize = { version: number; rowCount: number };

/** Describes a step's datasets as they are now, whether or not the step has changed them. */
export function datasetTotals(datasets: string[], latest: (dataset: string) => DatasetSize | undefined) {
  const found = datasets.map(latest);
  const rowCount = found.reduce((sum, each) => sum + (each?.rowCount ?? 0), 0);
  if (datasets.length !== 1) return { rowCount };
  return { dataset: datasets[0]!, ...(found[0] && { version: found[0].version }), rowCount };
}
