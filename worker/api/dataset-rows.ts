import { batchToRows } from '../../core/columns/cell.ts';
import type { Batch, Schema } from '../../core/columns/column.ts';
import { compactBatch } from '../../core/columns/compact.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import type { FormatOptions } from '../../core/model/format-options.ts';
import { writeFormatOf } from '../../engine/formats/write-file.ts';
import { contentTypeOf, fileBytes, openFileWriter } from '../../engine/library/export/export-rows.ts';
import { snapshotBytes } from '../../engine/library/export/snapshot.ts';
import { allRejects, readManifest, rejectsSchema } from '../../engine/library/versions/manifest.ts';
import { readBatches, scanRows } from '../../engine/library/versions/scan.ts';
import { manifestWithParseSettings } from '../prior-state.ts';
import { bufferedResponse } from './buffered-response.ts';
import { type ApiContext, blobStore } from './context.ts';
import type { Handlers } from './handlers.ts';
import { rejectedBatches } from './rejected-rows.ts';
import { runRecord } from './runs.ts';

type Batches = AsyncIterable<Batch>;

const cellsPerChunk = 50_000;

async function* rowsJson(head: object, batches: Batches): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  let prefix = `${JSON.stringify(head).slice(0, -1)},"rows":[`;
  for await (const batch of batches) {
    const step = Math.ceil(cellsPerChunk / batch.columns.length);
    for (let start = 0; start < batch.rowCount; start += step) {
      const rows = batchToRows(compactBatch(sliceBatch(batch, start, start + step)));
      yield encoder.encode(prefix + JSON.stringify(rows).slice(1, -1));
      prefix = ',';
    }
  }
  yield encoder.encode(prefix === ',' ? ']}' : `${prefix}]}`);
}

async function* firstRows(batches: Batches, limit = Number.POSITIVE_INFINITY): AsyncGenerator<Batch> {
  let remaining = limit;
  for await (const batch of batches) {
    yield batch.rowCount > remaining ? sliceBatch(batch, 0, remaining) : batch;
    remaining -= batch.rowCount;
    if (remaining <= 0) return;
  }
}

export const rowsResponse = (c: ApiContext, head: object, batches: Batches) =>
  bufferedResponse(c, rowsJson(head, batches), { 'content-type': 'application/json' });

const download = (c: ApiContext, options: FormatOptions, stem: string, schema: Schema, batches: Batches) =>
  rowsAsFile(c, options, `${stem}.${writeFormatOf(options, '')}`, schema, batches);

export async function rowsAsFile(
  c: ApiContext,
  options: FormatOptions,
  name: string,
  schema: Schema,
  batches: Batches,
) {
  const { timeZone } = await c.var.tenant.tenant.describe();
  return attachment(c, options, name, fileBytes(openFileWriter({ schema, options, path: name, timeZone }), batches));
}

function attachment(c: ApiContext, options: FormatOptions, name: string, bytes: AsyncGenerator<Uint8Array>) {
  return bufferedResponse(c, bytes, {
    'content-type': contentTypeOf(options, name),
    'content-disposition': `attachment; filename="${name.replace(/[^\w .-]/g, '_')}"; filename*=UTF-8''${encodeURIComponent(name)}`,
  });
}

export const datasetRowHandlers = {
  async 'GET /datasets/{name}/rows'(c, { params, query: { offset, limit, ...query } }) {
    const found = await c.var.tenant.datasets.version(params.name, query.version);
    const { version, columns, rowCount } = found;
    const rows = scanRows(blobStore(c), await readManifest(blobStore(c), found), { offset, limit });
    return rowsResponse(c, { version, columns, rowCount }, rows);
  },
  async 'GET /datasets/{name}/download'(c, { params, query, options }) {
    const found = await c.var.tenant.datasets.version(params.name, query.version);
    const rows = scanRows(blobStore(c), await readManifest(blobStore(c), found));
    return download(c, options, found.dataset, found.columns, rows);
  },
  async 'GET /datasets/{name}/snapshot'(c, { params, query }) {
    const found = await c.var.tenant.datasets.version(params.name, query.version);
    const manifest = await manifestWithParseSettings(blobStore(c), c.var.tenant, found);
    return attachment(c, {}, `${found.dataset}.parquet`, snapshotBytes(blobStore(c), manifest));
  },
  async 'GET /datasets/{name}/rejects'(c, { params, query, options }) {
    const found = await c.var.tenant.datasets.version(params.name, query.version);
    const rejects = allRejects(await readManifest(blobStore(c), found));
    const rows = firstRows(readBatches(blobStore(c), rejects, rejectsSchema), query.limit);
    return download(c, options, `${found.dataset}-rejects-${found.version}`, rejectsSchema, rows);
  },
  async 'GET /runs/{id}/rejects'(c, { params, query, options }) {
    const key = await c.var.tenant.runs.rejectsKey(await runRecord(c, params.id), query.step);
    const batches = firstRows(await rejectedBatches(c, key), query.limit);
    return download(c, options, `${params.id}-rejects`, rejectsSchema, batches);
  },
} satisfies Handlers;
