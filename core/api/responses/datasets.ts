import { z } from 'zod';
import { datasetChanges } from '../../model/dataset.ts';
import { parseOptions } from '../../model/parse-options.ts';
import { source } from '../../model/source.ts';
import { cell, column, columns, count, day, flag, instant, jsonObject, row, rows, text, texts } from './fields.ts';

const Version = z.object({
  dataset: text,
  version: count,
  columns,
  blankColumns: texts.optional().describe('The text columns that are empty in every row.'),
  rowCount: count,
  byteSize: count,
  rejectCount: count
    .optional()
    .describe('The rows that are missing because this load or an earlier one rejected them.'),
  contentHash: text.describe('The same for all versions with the same columns and rows.'),
  firstDay: day.optional(),
  lastDay: day.optional(),
  origin: jsonObject.describe('The source and parse options, or the project, lens and inputs.'),
  createdAt: instant,
  runId: text.optional(),
});

const LoadedVersion = Version.extend({
  outcome: z
    .enum(['loaded', 'repeated', 'nothing-new'])
    .describe('`repeated` if an earlier request added the version, and `nothing-new` if no version was added.'),
  counts: z.record(text, count).optional().describe('Row counts: `read`, `loaded`, `rejected`, `replaced` and so on.'),
  messages: texts.optional(),
  guesses: parseOptions.optional(),
});

export const ColumnProfile = column.extend({
  nulls: count,
  distinct: count.describe('A lower bound, unless `distinctIsExact`.'),
  distinctIsExact: flag,
  top: z.array(z.object({ value: cell, count })).describe('Empty when there are too many values to count.'),
  min: cell,
  max: cell,
  mean: z.number().optional(),
  histogram: z.array(count).optional().describe('Row counts in bins of equal width from `min` to `max`.'),
});

const feeds = z.array(
  z.object({ job: text, step: text, to: text, source: source.optional(), project: text.optional(), inputs: texts }),
);

const UploadPart = z.object({ part: count, size: count, etag: text });

export const datasetResponses = {
  Dataset: Version.extend({
    name: text,
    latest: count,
    ...datasetChanges.shape,
    uploadTag: text.optional().describe('The `tag` of the latest upload that had one.'),
    manual: z.object({ from: source, parse: parseOptions.optional() }).optional(),
  }),
  Version,
  LoadedVersion,
  CancelledLoad: z.object({
    loaded: LoadedVersion.optional().describe('The version that the load had already added. Absent if it adds none.'),
  }),
  UploadCheck: Version.pick({ columns: true, blankColumns: true }),
  Rows: z.object({ version: count, columns, rowCount: count, rows }),
  ColumnProfile,
  Profile: z.object({ rowCount: count, columns: z.array(ColumnProfile) }),
  Comparison: z.object({
    dataset: text,
    from: count.nullable(),
    to: count,
    schema: texts.describe('The column changes, as sentences.'),
    columns,
    added: count,
    removed: count,
    changed: count.describe('Zero without identifiers: a changed row then counts as removed and added.'),
    unchanged: count,
    examples: z.object({ added: rows, removed: rows, changed: z.array(z.object({ before: row, after: row })) }),
  }),
  Lineage: z.object({
    trace: z
      .array(z.object({ dataset: text, version: count, runId: text.optional(), origin: jsonObject.optional() }))
      .describe('The version, followed by the versions it was derived from, recursively.'),
    upstream: feeds,
    downstream: feeds,
    projects: texts.describe('The projects that read the dataset, whether or not a job publishes them.'),
    repeatedBy: texts.describe("The jobs that repeat the dataset's latest manual import."),
  }),
  FilePreview: z.object({
    columns,
    rows,
    rejects: z.array(z.object({ line: count, cause: text, raw: text })),
    guesses: parseOptions,
    messages: texts,
    sheets: texts.optional().describe('The visible sheets, if the file is a workbook.'),
    path: text.optional().describe('The first file that the pattern matches.'),
    fileCount: count.optional(),
  }),
  Upload: z.object({ id: text, filename: text, parts: z.array(UploadPart) }),
  UploadPart,
  Ingested: z.object({ accepted: count }),
};

export type ColumnProfile = z.output<typeof ColumnProfile>;
export type Comparison = Omit<z.output<typeof datasetResponses.Comparison>, 'dataset' | 'from' | 'to'>;
export type FilePreview = z.output<typeof datasetResponses.FilePreview>;
export type Lineage = z.output<typeof datasetResponses.Lineage>;
/** A link in the lineage graph: a job's step that writes the dataset `to`, from a `source` or from `inputs`. */
export type Feed = Lineage['upstream'][number];
