import { z } from 'zod';
import { datasetChanges, manualImport } from '../../model/dataset.ts';
import { pageQuery } from '../../model/filters.ts';
import { formatOptions, formatOptionsFromQuery } from '../../model/format-options.ts';
import { name } from '../../model/name.ts';
import { anyFile, counted, idempotent, type Routes } from '../route.ts';

export const columnList = z
  .string()
  .transform((text) => text.split(','))
  .pipe(z.array(z.string()))
  .optional();

export const comparing = {
  from: counted.optional(),
  identifiers: columnList,
  examples: z.coerce.number().int().min(0).max(1000).optional(),
};
export type Comparing = z.infer<z.ZodObject<typeof comparing>>;

const whichVersion = z.object({ version: counted.optional() });

const download = {
  query: whichVersion,
  options: { schema: formatOptions, fromQuery: formatOptionsFromQuery },
  file: anyFile,
};

/** 200 gives the latest version, when there was nothing new to load. */
export const loads = { status: [201, 200], answer: 'LoadedVersion' } as const;

export const datasetRoutes = {
  'GET /datasets': { summary: 'List datasets', query: pageQuery, list: 'Dataset' },
  'GET /datasets/{name}': { summary: 'Get a dataset', query: whichVersion, answer: 'Dataset' },
  'PATCH /datasets/{name}': {
    summary: "Change a dataset's description or retention",
    body: datasetChanges,
    answer: 'Dataset',
  },
  'DELETE /datasets/{name}': { summary: 'Delete a dataset with all its versions' },
  'GET /datasets/{name}/rows': {
    summary: 'Get rows',
    query: whichVersion.extend({
      offset: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(0).max(10_000).default(100),
    }),
    answer: 'Rows',
    ownResponse: true,
  },
  'GET /datasets/{name}/download': { summary: 'Download a version as a file', ...download },
  'GET /datasets/{name}/snapshot': {
    summary: 'Download a version as Parquet, with how it was loaded',
    query: whichVersion,
    file: anyFile,
  },
  'GET /datasets/{name}/rejects': {
    summary: 'Download the rows that an import rejected',
    ...download,
    query: whichVersion.extend({ limit: counted.optional() }),
  },
  'GET /datasets/{name}/versions': { summary: "List a dataset's versions", query: pageQuery, list: 'Version' },
  'GET /datasets/{name}/lineage': {
    summary: 'Get where a version came from, and what uses it',
    query: whichVersion,
    answer: 'Lineage',
  },
  'GET /datasets/{name}/profile': {
    summary: 'Get statistics of each column',
    query: whichVersion,
    answer: 'Profile',
    ownResponse: true,
  },
  'GET /datasets/{name}/compare': {
    summary: 'Compare two versions',
    notes: '`to` is the latest by default, and `from` the one before it.',
    query: z.object({ ...comparing, to: counted.optional() }),
    answer: 'Comparison',
  },
  'POST /datasets/{name}/restore': {
    summary: 'Make an earlier version the latest',
    body: z.strictObject({ version: z.int().min(1) }),
    ...loads,
  },
  'POST /datasets/{name}/imports': {
    summary: 'Import from a connection now',
    params: { name },
    body: manualImport,
    ...loads,
  },
  'POST /ingest/{dataset}': {
    summary: 'Send records to a streaming import',
    notes: 'One JSON object a line, up to 4 MB a request.',
    headers: idempotent,
    bytes: 'application/x-ndjson',
    status: [202],
    answer: 'Ingested',
  },
} as const satisfies Routes;
