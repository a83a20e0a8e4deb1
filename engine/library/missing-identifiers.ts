import { cellToText, isNullAt } from '../../core/columns/cell.ts';
import type { Batch, Schema } from '../../core/columns/column.ts';
import { Fault } from '../../core/fault.ts';
import { columnIndex, rowsWhere } from './row-days.ts';

/** The rows in which every identifier is null. They would all count as one row. */
export function rowsWithoutIdentifiers(
  schema: Schema,
  { columns, rowCount }: Batch,
  identifiers: string[],
): Int32Array {
  const [first, ...others] = identifiers.map((name) => columns[columnIndex(schema, name, 'identifier')]!);
  return rowsWhere(rowCount, (row) => isNullAt(first!, row) && others.every((column) => isNullAt(column, row)));
}

export function noIdentifierCause(identifiers: string[]): string {
  const names = new Intl.ListFormat('en').format(identifiers.map((name) => `"${name}"`));
  return identifiers.length === 1 ? `The identifier ${names} is empty.` : `The identifiers ${names} are all empty.`;
}

/** A row as a line of CSV. */
export const rowText = ({ columns }: Batch, row: number) =>
  columns
    .map((column) => cellToText(column, row) ?? '')
    .map((text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text))
    .join();

/** For rows that have no line to be rejected by. */
export const missingIdentifiers = (dataset: string, identifiers: string[], row: string) =>
  new Fault(
    'missing-identifiers',
    `A row for "${dataset}" cannot be matched. ${noIdentifierCause(identifiers)} The row is: ${row.slice(0, 200)}. ` +
      'Fill in the identifiers or filter such rows out before the lens.',
  );
