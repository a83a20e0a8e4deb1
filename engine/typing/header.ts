import { Fault } from '../../core/fault.ts';
import { maxColumns, type ParseOptions } from '../../core/model/parse-options.ts';
import { asNumber } from './lessons.ts';
import { kindOf, kindsOfColumns, meansNothing } from './spelling.ts';

const maxNameLength = 1000;
/** A header is looked for among this many rows that are not empty. */
const searchedRows = 40;

export interface Header {
  /** One for each column from the first, up to the last that has a name or a value. */
  names: string[];
  /** How many of those, on the left, have neither. */
  margin: number;
  /** Indices into the rows given. */
  firstHeaderRow: number;
  firstDataRow: number;
  /** What most cells of each column are spelled as; zero for text. */
  kinds: number[];
  guesses: ParseOptions;
  messages: string[];
}

export const isFilled = (cell: string) => cell.trim() !== '';
const filledCount = (row: string[]) => row.filter(isFilled).length;
const extent = (row: string[]) => row.findLastIndex(isFilled) + 1;
const widest = (rows: string[][]) => rows.reduce((most, row) => Math.max(most, extent(row)), 0);
const isYear = (cell: string) => /^\s*(19|20)\d\d\s*$/.test(cell);

/** Whether a row could name columns. */
export const holdsLabels = (row: string[]) => row.every((cell) => kindOf(cell) === 0 || isYear(cell));

export function quoted(row: string[]): string {
  const text = row.filter(isFilled).join(', ').trim();
  return `"${text.length > 60 ? `${text.slice(0, 60).replace(/[\ud800-\udbff]$/, '')}…` : text}"`;
}

/** Tidies names, numbers the blank ones and tells repeats apart. A name that is written once is never changed. */
export function uniqueNames(names: string[]): string[] {
  if (names.length > maxColumns)
    throw new Fault('too-many-columns', `The file has ${names.length} columns, and the limit is ${maxColumns}.`);
  const tidy = names.map((name) => name.replace(/[\r\n]+/g, ' ').trim());
  const long = tidy.findIndex((name) => name.length > maxNameLength);
  if (long >= 0)
    throw new Fault(
      'name-too-long',
      `The name of column ${long + 1} is longer than ${maxNameLength} characters. If the file has no header, set the headerRows option to 0.`,
    );
  const taken = new Set(tidy);
  const uses = new Map<string, number>();
  return tidy.map((written, index) => {
    const name = written || `column_${index + 1}`;
    let use = (uses.get(name) ?? (written || !taken.has(name) ? 0 : 1)) + 1;
    while (use > 1 && taken.has(`${name}_${use}`)) use++;
    uses.set(name, use);
    const unique = use === 1 ? name : `${name}_${use}`;
    taken.add(unique);
    return unique;
  });
}

/** Whether the rows above a row are titles and notes, and the row is the header of the table below it. */
function endsTitles(above: string[][], row: string[], below: string[][], followsGap: boolean): boolean {
  const count = filledCount(row);
  const most = above.reduce((max, title) => Math.max(max, filledCount(title)), 0);
  const isComment = (cells: string[]) => /^(#|\/\/)/.test(cells[0] ?? '');
  const areComments = above.every((title) => isComment(title) && title.length !== row.length) && !isComment(row);
  if (count < 2 || (most > count && !areComments)) return false;
  const extents = below.map(extent).sort((a, b) => b - a);
  const width = extents[extents.length >> 2] ?? extent(row);
  const isNarrower = widest(above) < width;
  if (!holdsLabels(row)) return areComments || (most === 1 && isNarrower && count > 2 && above.every(holdsLabels));
  if (areComments || (isNarrower && (most * 2 <= count || (most < count && followsGap)))) return true;
  const typed = kindsOfColumns(below, row.length).flatMap((kind, column) => (kind && row[column] ? column : []));
  if (typed.length === 0 || typed.some((column) => meansNothing(row[column]!))) return false;
  // Labels over numbers: the header, unless the table has begun already.
  if (above.length > 1 && above.some((title) => filledCount(title) === count && !holdsLabels(title)))
    return followsGap && above.every((title) => /:\s*$/.test(title[0]!) || filledCount(title) === 1);
  return most < count || (followsGap && !above.some(holdsLabels));
}

function findFirstRow(rows: string[][], filled: number[]): number {
  const cellsOf = (indices: number[]) => indices.map((index) => rows[index]!);
  for (let at = 1; at < Math.min(filled.length, searchedRows); at++) {
    const index = filled[at]!;
    const below = cellsOf(filled.slice(at + 1, at + 21));
    if (endsTitles(cellsOf(filled.slice(0, at)), rows[index]!, below, filled[at - 1] !== index - 1)) return at;
    // Two full rows in a row are a table.
    const isFull = (row: string[]) => filledCount(row) > Math.max(2, widest(below) / 2);
    if (isFull(rows[index]!) && isFull(rows[filled[at - 1]!]!) && rows[index]!.length === rows[filled[0]!]!.length)
      break;
  }
  return 0;
}

/** Whether a first row is data: it has numbers and dates just where the rows below it do. */
function isData(row: string[], below: string[][]): boolean {
  const kinds = kindsOfColumns(below, row.length);
  const typed = row.flatMap((cell, column) => (kinds[column] && isFilled(cell) ? column : []));
  if (typed.length === 0 || typed.some((column) => kindOf(row[column]!) !== kinds[column])) return false;
  const numbers = typed.filter((column) => kinds[column] === asNumber);
  if (numbers.length < typed.length) return true;
  const namesYears = numbers.every((column) => isYear(row[column]!) && !isYear(below[0]![column] ?? ''));
  const first = Number(row[numbers[0]!]);
  const counts =
    numbers.every((column, index) => row[column] === String(first + index)) &&
    (first === 0 ? numbers.length > 1 : first === 1 && numbers.length > 2 && numbers[0]! > 0);
  return !namesYears && !counts;
}

/** Whether a row under the header gives units, such as (kg) or EUR, over columns of numbers. */
function holdsUnits(row: string[], below: string[][]): boolean {
  const kinds = kindsOfColumns(below, row.length);
  const units = row.filter(isFilled).map((cell) => cell.trim());
  const overNumbers = row.filter((cell, column) => kinds[column] && isFilled(cell));
  if (overNumbers.length === 0 || !holdsLabels(row) || units.some(isYear)) return false;
  if (units.every((unit) => /^[([].*[)\]]$/.test(unit))) return true;
  const isUnit = (unit: string) => /^\D{1,8}$|^\D{0,5}m[23]$/.test(unit) && !meansNothing(unit);
  if (units.length === 1 && isFilled(row[0]!)) return false;
  return overNumbers.length === units.length && units.length < row.length && units.every(isUnit);
}

/** One name for each column from several rows. A label in an upper row also covers the blanks to its right. */
function joinRows(rows: string[][], width: number): string[] {
  const carried = rows.map(() => '');
  return Array.from({ length: width }, (_, column) => {
    const parts = rows.map((row, level) => {
      const label = row[column]?.trim() ?? '';
      if (label) carried.fill('', level)[level] = label;
      const covers = rows.slice(level + 1).some((lower) => lower[column]?.trim());
      return label || (covers ? carried[level]! : '');
    });
    return [...new Set(parts.filter(Boolean))].join(' ');
  });
}

/**
 * Finds where a table starts among a file's first rows, which come after any `skipLines`, and names its columns.
 * A blank cell is ''. The header row's length caps the number of columns.
 */
export function findHeader(rows: string[][], options: ParseOptions): Header {
  const filled = rows.flatMap((row, index) => (row.some(isFilled) ? index : []));
  const mayHaveTitles = options.skipLines === undefined && options.headerRows !== 0 && (options.headerRows ?? 1) < 2;
  const titles = mayHaveTitles ? findFirstRow(rows, filled) : 0;
  const table = filled.slice(titles).map((index) => rows[index]!);
  const [first = [], second] = table;
  const messages: string[] = [];
  const guesses: ParseOptions = {};
  if (titles > 0) {
    guesses.skipLines = filled[titles]!;
    const count = titles === 1 ? 'A title row' : `${titles} title rows`;
    messages.push(
      `${count} above the table, from ${quoted(rows[filled[0]!]!)}, ${titles === 1 ? 'was' : 'were'} skipped. The skipLines option changes that.`,
    );
  }

  let headerRows = options.headerRows ?? 1;
  let unitRows = 0;
  if (options.headerRows === undefined) {
    const repeatsNames = options.columnNames?.some(
      (name, column) => name.toLowerCase() === first[column]?.trim().toLowerCase(),
    );
    const isLabelled = kindsOfColumns(table.slice(1, 21), first.length).some(
      (kind, column) => kind && isFilled(first[column]!),
    );
    if (isData(first, table.slice(1, 21)) || (options.columnNames && !repeatsNames && !isLabelled)) {
      headerRows = 0;
      if (!options.columnNames)
        messages.push(
          `The first row, ${quoted(first)}, looks like data, so the columns were numbered. If it is the header, set the headerRows option to 1.`,
        );
    } else if (second && holdsUnits(second, table.slice(2, 22))) {
      unitRows = 1;
      messages.push(
        `The row under the header, ${quoted(second)}, gives units and was skipped. If it is data, set the headerRows option to 1.`,
      );
    }
    if (unitRows === 0) guesses.headerRows = headerRows;
  }

  const header = table.slice(0, headerRows);
  const body = table.slice(headerRows + unitRows);
  const cap = (headerRows > 0 ? header : body).reduce((most, row) => Math.max(most, row.length), 0);
  const written = options.columnNames ?? joinRows(header, Math.min(cap, widest(table)));
  const names = uniqueNames(written);
  const repeated = written.find((name, column) => name && names[column]!.length > name.length);
  if (repeated) messages.push(`More than one column is named "${repeated}", so the later ones were numbered.`);
  const margin = written.findIndex((name, column) => name || table.some((row) => row[column]?.trim()));
  const lastHeaderRow = filled[Math.min(filled.length, titles + headerRows + unitRows) - 1] ?? -1;
  return {
    names,
    margin: Math.max(0, margin),
    firstHeaderRow: filled[titles] ?? 0,
    firstDataRow: lastHeaderRow + 1,
    kinds: kindsOfColumns(body.slice(0, 20), names.length),
    guesses,
    messages,
  };
}
