import type { Batch, Column } from './column.ts';

export const bytesPerBigint = 32;

/** About how much memory a column holds, counting all of a dictionary that it may share. */
export const columnBytes = (column: Column): number =>
  column.type === 'text'
    ? column.codes.byteLength + column.dictionary.byteSize
    : column.values.byteLength + (column.exact?.length ?? 0) * bytesPerBigint;

export const batchBytes = ({ columns }: Batch): number => columns.reduce((sum, column) => sum + columnBytes(column), 0);
