import { z } from 'zod';
import { datasetChanges, manualImport } from '../../model/dataset.ts';
import { pageQuery } from '../../model/filters.ts';
import { formatOptions, formatOptionsFromQuery } from '../../model/format-options.ts';
import { name } from '../../model/name.ts';
import { download, edit, operate, read } from '../access-rules.ts';
import { anyFile, idempotencyHeader, ifMatchHeader, positiveInteger, type Routes, route } from '../route.ts';

export const columnList = z
  .string()
  .transform((text) => text.split(','))
  .pipe(z.array(z.string()))
  .optional();

export const compareOptions = {
  from: positiveInteger.optional(),
  identifiers: columnList,
  examples: z.coerce.number().int().min(0).max(1000).optional(),
};
export type CompareOptions = z.infer<z.ZodObject<typeof compareOptions>>;

const versionQuery = z.object({ version: positiveInteger.optional() });

export const fileDownload = {
  query: versionQuery,
  options: { schema: formatOptions, fromQuery: formatOptionsFromQuery },
  file: anyFile,
};

/** The status is 200, with the latest version, when there was nothing new to load. */
export const loadResponse = { status: [201, 200], response: 'LoadedVersion' } as const;

export const datasetRoutes = {
  'GET /datasets': route(read, 'List datasets', { query: pageQuery, list: 'Dataset' }),
  'GET /datasets/{name}': route(read, 'Get a dataset', { query: versionQuery, response: 'Dataset' }),
  'PATCH /datasets/{name}': route(edit, "Change a dataset's description or retention", {
    headers: ifMatchHeader,
    body: datasetChanges,
    response: 'Dataset',
  }),
  'DELETE /datasets/{name}': route(edit, 'Delete a dataset with all its versions'),
  'GET /datasets/{name}/rows': route(read, 'Get rows', {
    query: versionQuery.extend({
      offset: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(0).max(10_000).default(100),
    }),
    response: 'Rows',
    rawResponse: true,
  }),
  'GET /datasets/{name}/download': route(download, 'Download a version as a file', fileDownload),
  'GET /datasets/{name}/snapshot': route(download, 'Download a version as Parquet, with its load history', {
    query: versionQuery,
    file: anyFile,
  }),
  'GET /datasets/{name}/rejects': route(download, 'Download the rejected rows that a version lacks', {
    ...fileDownload,
    query: versionQuery.extend({ limit: positiveInteger.optional() }),
  }),
  'DELETE /datasets/{name}/rejects': route(edit, 'Stop listing the rejected rows', {
    notes: 'Adds a version with the same rows and no rejected ones. Returns 409 if `version` is no longer the latest.',
    query: versionQuery,
    response: 'Version',
  }),
  'GET /datasets/{name}/versions': route(read, "List a dataset's versions", { query: pageQuery, list: 'Version' }),
  'GET /datasets/{name}/lineage': route(read, 'Get where a version came from, and what uses it', {
    query: versionQuery,
    response: 'Lineage',
  }),
  'GET /datasets/{name}/profile': route(read, 'Get statistics for each column', {
    query: versionQuery,
    response: 'Profile',
    rawResponse: true,
  }),
  'GET /datasets/{name}/compare': route(read, 'Compare two versions', {
    notes: '`to` is the latest by default, and `from` the one before it.',
    query: z.object({ ...compareOptions, to: positiveInteger.optional() }),
    response: 'Comparison',
  }),
  'POST /datasets/{name}/restore': route(edit, 'Make an earlier version the latest', {
    body: z.strictObject({ version: z.int().min(1) }),
    ...loadResponse,
  }),
  'POST /datasets/{name}/imports': route(edit, 'Import from a connection once', {
    params: { name },
    headers: idempotencyHeader,
    body: manualImport,
    ...loadResponse,
  }),
  'DELETE /datasets/{name}/loads/{key}': route(edit, 'Cancel an upload or a manual import', {
    notes: "`key` is the load's `Idempotency-Key`. A load with that key that has yet to arrive is cancelled too.",
    params: { name, key: z.string().max(255) },
    isRepeatable: true,
    response: 'CancelledLoad',
  }),
  'POST /ingest/{dataset}': route(operate, 'Send records to a streaming import', {
    notes: 'Send one JSON object per line, and up to 4 MB per request.',
    headers: idempotencyHeader,
    rawBody: 'application/x-ndjson',
    status: [202],
    response: 'Ingested',
  }),
} satisfies Routes;
