import type { Batch, ColumnType } from '../../core/columns/column.ts';
import { batchBytes } from '../../core/columns/size.ts';
import type { StoredColumn } from './part.ts';

// Parts are cut by weight: about the bytes that rows take when stored, and at least half of what they take in memory.

/** What storing saves on each cell: codes and whole numbers are mostly narrowed to half their width or less. */
const savedPerCell = (type: ColumnType) => (type === 'text' ? 2 : type === 'number' || type === 'timestamp' ? 0 : 4);

export const weightOf = (batch: Batch) =>
  batch.columns.reduce((weight, { type }) => weight - savedPerCell(type) * batch.rowCount, batchBytes(batch));

export const weightOfStored = (columns: StoredColumn[], rowCount: number) =>
  columns.reduce(
    (weight, { type, buffers }) =>
      weight + ((type === 'text' ? 4 : 8) - savedPerCell(type)) * rowCount + (buffers.text?.[1] ?? 0),
    0,
  );
