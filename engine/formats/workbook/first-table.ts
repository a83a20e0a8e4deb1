import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { Header } from '../../typing/header.ts';
import { filledCount, isFilled, quoted, widest } from '../../typing/row-shape.ts';
import { kindOf, kindsOfColumns, meansNothing } from '../../typing/spelling.ts';
import { isLabel, rowsToJudge, startsTable } from './next-table.ts';
import { type Sample, sliceRows, withColumns } from './sample.ts';

type HeaderOf = (sample: Sample) => Header;

const namesColumns = (row: string[]) => row.filter(isFilled).every((cell) => isLabel(cell) && !/:\s*$/.test(cell));

/** Whether some rows with no gap are plainly a table: a header, over two rows or more with a column of values. */
function isTable(rows: string[][]): boolean {
  const [header, first, ...rest] = rows.slice(
    Math.max(
      0,
      rows.findIndex((row) => filledCount(row) > 1),
    ),
  );
  if (!header || !first || rest.length === 0 || filledCount(header) < 2 || !namesColumns(header)) return false;
  const holdsValues = (at: number) =>
    rest.every((row) => meansNothing(row[at]!) || kindOf(row[at]!) === kindOf(first[at]!));
  return header.some((cell, at) => cell && kindOf(first[at]!) !== 0 && holdsValues(at));
}

/** Whether the rows above a table are its particulars, such as "Customer, Acme" and "Year, 2026". */
function isPreamble(above: string[][], header: Header, below: string[][]): boolean {
  const rows = above.slice(header.firstHeaderRow);
  if (header.guesses.headerRows === 0 || rows[0]!.some((cell) => /:\s*$/.test(cell))) return rows.length < 15;
  return rows.length > 2 && rows.length < 15 && widest(rows) === 2 && widest(below) > 2 && !isTable(rows);
}

/** Finds a sheet's first table where the workbook declares none. Gives its part of the sample, and its header. */
export function firstTableOf(
  sample: Sample,
  headerOf: HeaderOf,
  options: ParseOptions,
): { table: Sample; header: Header } {
  const { rows, numbers } = sample;
  const gaps = options.table === 'all' ? [] : [...rows.keys()].filter((at) => !rows[at]!.some(isFilled));
  let header = headerOf(sample);
  // A small table above a wider one would be taken for that one's titles.
  const smallEnd = gaps.find((gap, at) => isTable(rows.slice((gaps[at - 1] ?? -1) + 1, gap)));
  if (smallEnd !== undefined && smallEnd < header.firstHeaderRow) header = headerOf(sliceRows(sample, 0, smallEnd));
  const end = gaps.find((gap) => {
    const after = [...rows.keys()].filter((at) => at > gap && !gaps.includes(at)).slice(0, rowsToJudge);
    const next = { rows: after.map((at) => rows[at]!), numbers: after.map((at) => numbers[at]!) };
    const kinds = kindsOfColumns(rows.slice(header.firstDataRow, gap), header.names.length);
    return gap > header.firstDataRow && startsTable(next, kinds);
  });
  if (end && options.skipLines === undefined && isPreamble(rows.slice(0, end), header, rows.slice(end))) {
    const below = firstTableOf(sliceRows(sample, end + 1), headerOf, options);
    const { guesses, messages, firstHeaderRow } = below.header;
    const skipped = `The rows above the table, from ${quoted(rows[0]!)}, were skipped. The skipLines option changes that.`;
    const told = { guesses: { ...guesses, skipLines: firstHeaderRow }, messages: [skipped, ...messages] };
    return { ...below, header: { ...below.header, ...told } };
  }
  const cut = sliceRows(sample, 0, end);
  const { firstHeaderRow } = headerOf(cut);
  // A column that only a title is in is not part of the table.
  const used = [...cut.columns.keys()].filter((at) => cut.rows.slice(firstHeaderRow).some((row) => row[at] !== ''));
  const table = withColumns(cut, used);
  return { table, header: headerOf(table) };
}
