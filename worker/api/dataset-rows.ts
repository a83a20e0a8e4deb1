import { z } from 'zod';
import { batchToRows } from '../../core/columns/cell.ts';
import type { Batch, Schema } from '../../core/columns/column.ts';
import { compactBatch } from '../../core/columns/compact.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { formatOptionsFromQuery } from '../../core/model/format-options.ts';
import { writeFormatOf } from '../../engine/formats/write-file.ts';
import { contentTypeOf, fileBytes, writerFor } from '../../engine/library/export-rows.ts';
import { readManifest, rejectsSchema } from '../../engine/library/manifest.ts';
import { batchesOf, scanRows } from '../../engine/library/scan.ts';
import { type ApiContext, queryOf, router, storeOf } from './context.ts';
import { askedVersion, streamedResponse } from './library-access.ts';

const windowQuery = z.object({
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(0).max(10_000).default(100),
});
const cellsPerPiece = 50_000;

async function* rowsJson(head: object, batches: AsyncIterable<Batch>): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  let lead = `${JSON.stringify(head).slice(0, -1)},"rows":[`;
  for await (const batch of batches) {
    const step = Math.ceil(cellsPerPiece / batch.columns.length);
    for (let start = 0; start < batch.rowCount; start += step) {
      const rows = batchToRows(compactBatch(sliceBatch(batch, start, start + step)));
      yield encoder.encode(lead + JSON.stringify(rows).slice(1, -1));
      lead = ',';
    }
  }
  yield encoder.encode(lead === ',' ? ']}' : `${lead}]}`);
}

export const rowsResponse = (head: object, batches: AsyncIterable<Batch>) =>
  streamedResponse(rowsJson(head, batches), { 'content-type': 'application/json' });

function download(c: ApiContext, stem: string, schema: Schema, batches: AsyncIterable<Batch>) {
  const { version: _, ...query } = c.req.query();
  const options = formatOptionsFromQuery(query);
  const name = `${stem}.${writeFormatOf(options, '')}`;
  return streamedResponse(fileBytes(writerFor(schema, options, name), batches), {
    'content-type': contentTypeOf(options, name),
    'content-disposition': `attachment; filename="${name.replace(/[^\w .-]/g, '_')}"; filename*=UTF-8''${encodeURIComponent(name)}`,
  });
}

export const datasetRowRoutes = router()
  .get('/:name/rows', async (c) => {
    const window = queryOf(c, windowQuery);
    const found = await askedVersion(c);
    const { version, columns, rowCount } = found;
    return rowsResponse(
      { version, columns, rowCount },
      scanRows(storeOf(c), await readManifest(storeOf(c), found), window),
    );
  })
  .get('/:name/download', async (c) => {
    const found = await askedVersion(c);
    return download(c, found.dataset, found.columns, scanRows(storeOf(c), await readManifest(storeOf(c), found)));
  })
  .get('/:name/rejects', async (c) => {
    const found = await askedVersion(c);
    const { rejects } = await readManifest(storeOf(c), found);
    const stem = `${found.dataset}-rejects-${found.version}`;
    return download(c, stem, rejectsSchema, batchesOf(storeOf(c), rejects, rejectsSchema));
  });
