import { z } from 'zod';
import { project } from '../../model/project.ts';
import { ColumnProfile } from './datasets.ts';
import { anyFields, column, columns, count, flag, instant, issue, page, rows, text, texts } from './fields.ts';

const input = z.object({ dataset: text, version: count });

const sampling = z.object({
  sampled: flag.describe('An input was read only in part, so all figures describe a sample.'),
  inputs: z.array(input.extend({ rowCount: count, rowsUsed: count.optional() })),
});

const stepReport = z.object({
  step: count,
  counts: z.record(text, count),
  examples: texts,
  warnings: texts,
  notes: texts,
  unconverted: z
    .object({ count, examples: texts })
    .optional()
    .describe('The values that could not be converted, which would stop a publish.'),
  matchRate: z.number().optional(),
});

const functionEntry = z.object({
  name: text,
  aliases: texts,
  family: text,
  isOperator: flag,
  usage: text,
  parameters: z.array(z.object({ name: text, type: text, isOptional: flag, repeats: flag })),
  returns: text,
  summary: text,
  example: z.object({ expression: text, result: text.nullable() }),
});

const authorship = z.object({
  savedBy: text.nullable(),
  authors: texts.describe('Everybody whose work is in the draft.'),
});

export const projectResponses = {
  Project: project,
  ProjectSummary: z.object({ name: text, version: count, base: text, description: text.optional(), stepCount: count }),
  ProjectVersion: z.object({
    version: count,
    createdAt: instant,
    savedBy: text.optional().describe('Who saved the version, if that was recorded.'),
    stepsOf: count.optional(),
    runId: text.optional(),
    inputs: z.array(input).optional(),
  }),
  ProjectDraftSummary: z.object({ name: text, basedOn: count.nullable(), updatedAt: instant, ...authorship.shape }),
  ProjectDraft: z.object({
    definition: anyFields,
    etag: text,
    isDraft: flag.describe('False when there are no changes since the last save.'),
    basedOn: count.nullable(),
    savedVersion: count.nullable(),
    versionSavedBy: text.optional().describe('Who saved `savedVersion`, if that was recorded.'),
    updatedAt: instant.optional(),
    ...authorship.partial().shape,
  }),
  ProjectCheck: z.object({
    valid: flag,
    errors: z.array(issue),
    schemas: z.array(columns.nullable()).describe("The base's columns, then those after each step."),
    missingDatasets: texts,
  }),
  ProjectPreview: sampling.extend({
    columns,
    rows,
    rowCount: count.describe('A lower bound, unless `rowCountIsExact`.'),
    rowCountIsExact: flag,
    profiles: z.array(ColumnProfile).optional(),
    profiledRows: count.optional(),
    reports: z.array(stepReport),
  }),
  ClusterProposals: sampling.extend({
    clusters: z.array(z.object({ value: text, rowCount: count, values: z.array(z.object({ value: text, count })) })),
    clusterCount: count,
    valueCount: count,
    hasMoreValues: flag,
  }),
  KeySuggestions: z.object({
    keys: z.array(
      z.object({
        here: text,
        there: text,
        match: z.enum(['exact', 'loose']),
        matchRate: z.number(),
        repeatedKeys: count,
      }),
    ),
  }),
  Functions: page(functionEntry).extend({
    aggregates: z.array(z.object({ name: text, aliases: texts, takes: z.array(column.shape.type).optional() })),
  }),
};

export type Sampling = z.output<typeof sampling>;
export type StepPreview = z.output<typeof stepReport>;
export type ProjectPreview = z.output<typeof projectResponses.ProjectPreview>;
export type ClusterProposals = z.output<typeof projectResponses.ClusterProposals>;
export type KeySuggestions = z.output<typeof projectResponses.KeySuggestions>;
/** `here` is a column of the project's rows, and `there` is a column of the joined dataset that may match it. */
export type KeySuggestion = KeySuggestions['keys'][number];
