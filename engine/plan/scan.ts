import type { Batch, Schema } from '../../core/columns/column.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { batchBytes } from '../../core/columns/size.ts';
import { readAhead } from '../library/read-ahead.ts';
import { rowsIn } from '../spill/held.ts';
import type { Batches, Workspace } from '../spill/workspace.ts';
import type { TablePart } from './table.ts';

export const partsAhead = 2;
/** Steps add columns to a batch, so its rows are bounded as well as its bytes. */
export const mostBatchRows = 65_536;

export function* inSlices(batch: Batch, { memoryBytes }: Workspace, mostRows = mostBatchRows): Iterable<Batch> {
  const count = Math.ceil(batch.rowCount / Math.min(mostRows, rowsIn(batch, memoryBytes)));
  const step = Math.ceil(batch.rowCount / count);
  for (let start = 0; start < batch.rowCount; start += step) yield sliceBatch(batch, start, start + step);
}

/** What reading a part costs, counting its request. */
export const workOf = (batch: Batch) => batchBytes(batch) + 200_000;

/** Without a `cursor` to keep its place in, the scan never pauses. */
export async function* scan(
  parts: TablePart[],
  fields: Schema,
  workspace: Workspace,
  cursor?: { next: number },
): Batches {
  const place = cursor ?? { next: 0 };
  for await (const [, decode] of readAhead(parts.slice(place.next), partsAhead, (part) => part.fetch(fields))) {
    await (cursor ? workspace.pausePoint() : workspace.breathe());
    place.next++;
    const batch = decode();
    if (cursor) workspace.spend(workOf(batch));
    yield* inSlices(batch, workspace);
  }
}

/** How many rows of a schema a step that multiplies rows or columns may give at a time. */
export const rowsPerBatch = (schema: Schema, { memoryBytes }: Workspace) =>
  Math.max(1, Math.min(mostBatchRows, Math.floor(memoryBytes / (8 * schema.length + 8))));

export function* inRuns(batch: Batch, rowCount: number): Iterable<Batch> {
  for (let start = 0; start < batch.rowCount; start += rowCount) yield sliceBatch(batch, start, start + rowCount);
}
