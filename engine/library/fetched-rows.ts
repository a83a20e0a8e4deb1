import type { Batch } from '../../core/columns/column.ts';
import { sliceBatch } from '../../core/columns/select.ts';

/** Rows whose bytes are at hand. As a batch they take up to twice the room, so readers decode a stretch at a time. */
export interface FetchedRows {
  rowCount: number;
  decode(start: number, end: number): Batch;
}

/** Steps add columns to a batch, so its rows are bounded as well as its bytes. */
export const mostBatchRows = 65_536;

export const fetchedBatch = (batch: Batch): FetchedRows => ({
  rowCount: batch.rowCount,
  decode: (start, end) => (start === 0 && end === batch.rowCount ? batch : sliceBatch(batch, start, end)),
});

export const decodeAll = ({ rowCount, decode }: FetchedRows) => decode(0, rowCount);

export function someRows({ rowCount, decode }: FetchedRows, first: number, end: number): FetchedRows {
  return { rowCount: Math.min(end, rowCount) - first, decode: (from, to) => decode(first + from, first + to) };
}

/** In as few batches as `mostRows` allows, all of about one length. */
export function* inStretches({ rowCount, decode }: FetchedRows, mostRows = mostBatchRows): Iterable<Batch> {
  const step = Math.ceil(rowCount / Math.ceil(rowCount / mostRows));
  for (let start = 0; start < rowCount; start += step) yield decode(start, Math.min(start + step, rowCount));
}
