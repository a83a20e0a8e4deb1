import { type Batch, type Column, type NumericColumn, numericColumn } from '../../core/columns/column.ts';
import { take } from '../../core/columns/select.ts';
import { type OrderKey, sortedRows } from '../keys/row-order.ts';
import { gatherColumns } from './gather.ts';

function placesOf(rows: Int32Array): Int32Array {
  const places = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) places[rows[at]!] = at;
  return places;
}

function place(values: Float64Array, places: Int32Array, start: number, into: Float64Array) {
  for (let row = 0; row < values.length; row++) into[places[start + row]!] = values[row]!;
}

const arePlainNumbers = (columns: Column[]): columns is NumericColumn[] =>
  columns.every((column) => column.type !== 'text' && !column.exact);

/** Numbers go straight to their places, which saves joining them first. */
function placed(columns: NumericColumn[], places: Int32Array): Column {
  const values = new Float64Array(places.length);
  let start = 0;
  for (const column of columns) {
    place(column.values, places, start, values);
    start += column.values.length;
  }
  return numericColumn(columns[0]!, values);
}

/**
 * Empties `batches`, which must have some, into one sorted batch; rows that tie keep their order. It moves a whole
 * column at a time, which then stays in the processor's cache, and lets go of its pieces at once.
 */
export function takeSorted(batches: Batch[], keys: OrderKey[]): Batch {
  const rowCount = batches.reduce((sum, batch) => sum + batch.rowCount, 0);
  const pieces = batches[0]!.columns.map((_, at) => batches.map(({ columns }) => columns[at]!));
  batches.length = 0;
  for (const { index } of keys) pieces[index] = [gatherColumns(pieces[index]!)];
  const rows = sortedRows({ rowCount, columns: pieces.map((columns) => columns[0]!) }, keys);
  const places = placesOf(rows);
  const columns = pieces.map((held) => {
    const some = held.splice(0);
    return arePlainNumbers(some) ? placed(some, places) : take(gatherColumns(some), rows);
  });
  return { rowCount, columns };
}
