import { nullColumn } from '../../core/columns/build.ts';
import { castColumn, commonCellType } from '../../core/columns/cast.ts';
import { cellToText, holdsValue } from '../../core/columns/cell.ts';
import { type Batch, type CellType, type Column, cellTypeFrom, type Schema } from '../../core/columns/column.ts';
import { takeBatch } from '../../core/columns/select.ts';
import { type Cells, cellsOf } from './cells.ts';
import type { ColumnLesson } from './lessons.ts';
import type { TypedRows, Typist } from './typist.ts';

/** A typed column as a program would have spelled it. */
export function spelledCells(column: Column, rowCount: number): Cells {
  const texts = Array.from({ length: rowCount }, (_, row) => cellToText(column, row));
  return { ...cellsOf(texts, column.type === 'text' ? undefined : 'literals'), keepsEmpty: true };
}

/** The column in the type that is expected of it, or in a wider one. Undefined if its cells must be read one by one. */
function withoutReading(column: Column, rowCount: number, { forced, held }: ColumnLesson): Column | undefined {
  if (forced) return column.type === forced ? column : undefined;
  if (!held || (held.type === column.type && held.type !== 'decimal')) return column;
  if (!holdsValue(column)) return nullColumn(held, rowCount);
  // Reading gives a date its instant in the right zone.
  if (held.timeKind === 'instant' && column.type === 'date') return undefined;
  const common: CellType | undefined = held.type === 'text' ? held : commonCellType(held, column);
  const rounds = common?.type === 'number' && column.type !== 'text' && column.exact !== undefined;
  return common && !rounds ? castColumn(column, common) : undefined;
}

/** Gives rows that carry their own types the names and types that the dataset has, or that the options ask for. */
export function conformRows(typist: Typist, schema: Schema, batch: Batch): TypedRows {
  const { rowCount } = batch;
  const expected = typist.expectationsOf(schema.map(({ name }) => name));
  const ready = batch.columns.map((column, at) =>
    expected[at] ? withoutReading(column, rowCount, expected[at]) : column,
  );
  const unread = [...ready.keys()].filter((at) => !ready[at]);
  const names = schema.map(({ name }, at) => expected[at]?.name ?? name);
  const cells = unread.map((at) => spelledCells(batch.columns[at]!, rowCount));
  const read = typist.typeColumns(
    unread.map((at) => expected[at]!),
    cells,
    rowCount,
  );
  let columns = ready.map((column, at) => column ?? batch.columns[at]!);
  if (read.misfits.length > 0) {
    const kept = new Int32Array(read.batch.rowCount).map((_, row) => read.sourceRow(row));
    columns = takeBatch({ rowCount, columns }, kept).columns;
  }
  for (const [index, at] of unread.entries()) columns[at] = read.batch.columns[index]!;
  return {
    ...read,
    schema: schema.map((field, at) => ({
      name: names[at]!,
      ...cellTypeFrom(ready[at] === batch.columns[at] ? field : columns[at]!),
    })),
    batch: { rowCount: read.batch.rowCount, columns },
  };
}
