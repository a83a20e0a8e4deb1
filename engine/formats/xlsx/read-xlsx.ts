import { Fault } from '../../../core/fault.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import { findFooter } from '../../typing/footer.ts';
import { findHeader, uniqueNames } from '../../typing/header.ts';
import { Typist } from '../../typing/typist.ts';
import { CellTable } from '../cell-table.ts';
import { type Chunk, defaultChunkBytes, maxRowBytes, type Reader } from '../reader.ts';
import { type SheetPosition, SheetRows, topOfSheet } from './sheet-rows.ts';
import { type Sheet, Workbook } from './workbook.ts';

type Plan = {
  path: string;
  skipRows: number;
  columns: number[];
  names: string[];
  kinds: number[];
  guesses: ParseOptions;
  messages: string[];
};
type Cursor = Plan & { position: SheetPosition };

interface Sample {
  sheet: Sheet;
  /** The first rows that are not empty, over the columns that they use. */
  rows: string[][];
  rowNumbers: number[];
  columns: number[];
}

/** The header is among the first 40 rows, and is judged by the 20 under it. */
const sampleLimit = { rows: 61, bytes: 2 << 20 };
/** Totals and notes under the table are looked for among this many last rows. */
const tailLimit = { rows: 12, bytes: maxRowBytes };
const notesName = /^\W*(notes?|read ?me|info(rmation)?|about|cover|instructions?|contents|metadata|legend|help)\b/i;

const listed = (sheets: Sheet[]) =>
  sheets
    .slice(0, 30)
    .map(({ name }) => `"${name}"`)
    .join(', ');
const cells = (count: number) => (count === 1 ? '1 cell' : `${count.toLocaleString('en')} cells`);

async function sampleOf(workbook: Workbook, sheet: Sheet, skipRows = 0): Promise<Sample> {
  const table = new CellTable<SheetPosition>(workbook.name, sampleLimit);
  const scanner = workbook.scannerOf(sheet.path);
  const reader = new SheetRows(workbook, scanner, table, { position: topOfSheet, skipRows, columns: [] });
  await reader.fill();
  await scanner.close();
  const order = [...reader.sheetColumns.keys()].sort(
    (one, other) => reader.sheetColumns[one]! - reader.sheetColumns[other]!,
  );
  return {
    sheet,
    rows: table.toTexts().map((row) => order.map((index) => row[index]!)),
    rowNumbers: table.lines,
    columns: order.map((index) => reader.sheetColumns[index]!),
  };
}

function givenSheet({ sheets, name: fileName }: Workbook, wanted: string | number): Sheet {
  const folded = (name: string) => name.trim().toLowerCase();
  const named =
    typeof wanted === 'string' &&
    (sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => folded(name) === folded(wanted)));
  const sheet = named || sheets[Number(wanted) - 1];
  if (!sheet) throw new Fault('no-sheet', `"${fileName}" has no sheet "${wanted}". Its sheets are ${listed(sheets)}.`);
  return sheet;
}

/** The first sheet with something in it, taking hidden sheets and those named as notes last. */
async function guessSheet(workbook: Workbook, skipRows?: number): Promise<Sample> {
  const rank = ({ name, isHidden }: Sheet) => (isHidden ? 2 : notesName.test(name) ? 1 : 0);
  let first: Sample | undefined;
  for (const sheet of workbook.sheets.toSorted((one, other) => rank(one) - rank(other))) {
    const sample = await sampleOf(workbook, sheet, skipRows);
    if (sample.rows.length > 0) return sample;
    first ??= sample;
  }
  return first!;
}

/** Titles and footers are told by the empty rows that set them apart, so one stands for each gap. */
function withGaps(rows: string[][], rowNumbers: number[]) {
  const lines = rows.flatMap((row, index) => {
    const line = { row, number: rowNumbers[index]! };
    const follows = index === 0 || line.number === rowNumbers[index - 1]! + 1;
    return follows ? [line] : [{ row: row.map(() => ''), number: line.number - 1 }, line];
  });
  return { rows: lines.map(({ row }) => row), numbers: lines.map(({ number }) => number) };
}

async function planReading(workbook: Workbook, options: ParseOptions): Promise<Plan> {
  const sample =
    options.sheet === undefined
      ? await guessSheet(workbook, options.skipLines)
      : await sampleOf(workbook, givenSheet(workbook, options.sheet), options.skipLines);
  const { sheet } = sample;
  if (sample.rows.length === 0 && !options.columnNames) {
    throw new Fault(
      'empty-file',
      `The sheet "${sheet.name}" of "${workbook.name}" is empty: it has no header and no rows.`,
    );
  }
  const { rows, numbers } = withGaps(sample.rows, sample.rowNumbers);
  let header = findHeader(rows, options);
  const titleRows = header.firstHeaderRow;
  // A column that only a title is in is not part of the table.
  const used = [...sample.columns.keys()].filter((index) => rows.slice(titleRows).some((row) => row[index] !== ''));
  if (used.length < sample.columns.length) {
    header = findHeader(
      rows.map((row) => used.map((index) => row[index]!)),
      options,
    );
  }
  const others =
    options.sheet === undefined ? workbook.sheets.filter((other) => other !== sheet && !other.isHidden) : [];
  const guesses = { ...header.guesses, ...(options.sheet === undefined && { sheet: sheet.name }) };
  if (guesses.skipLines !== undefined) guesses.skipLines = (numbers[guesses.skipLines] ?? 1) - 1;
  return {
    path: sheet.path,
    skipRows: numbers[header.firstDataRow - 1] ?? options.skipLines ?? 0,
    columns: used.map((index) => sample.columns[index]!),
    names: header.names,
    kinds: header.kinds,
    guesses,
    messages: [
      ...(others.length > 0
        ? [`The sheet "${sheet.name}" was read. The option sheet picks another: ${listed(others)}.`]
        : []),
      ...header.messages,
    ],
  };
}

async function endsSoon(workbook: Workbook, path: string, position: SheetPosition): Promise<boolean> {
  const table = new CellTable<SheetPosition>(workbook.name, tailLimit);
  const scanner = workbook.scannerOf(path, position.offset);
  return !(await new SheetRows(workbook, scanner, table, { position, skipRows: 0, columns: [] }).fill());
}

/** Gives the messages that say what was dropped. */
function dropFooter(table: CellTable<SheetPosition>, kinds: number[]): string[] {
  const firstRow = Math.max(0, table.lines.length - tailLimit.rows);
  const { rows, numbers } = withGaps(table.toTexts(firstRow), table.lines.slice(firstRow));
  const { start, messages } = findFooter(rows, kinds);
  if (start < rows.length) table.truncate(table.lines.lastIndexOf(numbers[start]!));
  return messages;
}

function nullMessages({ errorCells, uncalculatedCells }: SheetPosition): string[] {
  return [
    errorCells > 0 && `${cells(errorCells)} with an error, such as #N/A, became null.`,
    uncalculatedCells > 0 &&
      `${cells(uncalculatedCells)} with a formula but no saved result became null. Open and save the workbook to calculate them.`,
  ].filter((message) => message !== false);
}

export const readXlsx: Reader = async function* (source, request) {
  const workbook = await Workbook.open(source, request.breathe ?? (async () => {}));
  try {
    const cursor = (request.cursor as Cursor | undefined) ?? {
      ...(await planReading(workbook, request.options)),
      position: topOfSheet,
    };
    const typist = new Typist(request);
    const table = new CellTable<SheetPosition>(source.name, { bytes: request.chunkBytes ?? defaultChunkBytes });
    const rows = new SheetRows(workbook, workbook.scannerOf(cursor.path, cursor.position.offset), table, cursor);
    for (let goesOn = true; goesOn; ) {
      goesOn = await rows.fill();
      // The last rows stay together, so that what counts as a footer does not depend on where chunks end.
      if (goesOn && (await endsSoon(workbook, cursor.path, table.position!))) goesOn = await rows.fill(true);
      if (!goesOn) await workbook.verify(cursor.path);
      if (request.cursor && !table.position) return;
      const messages = goesOn ? cursor.messages : [...cursor.messages, ...dropFooter(table, cursor.kinds)];
      yield* table.drain(typist, (position = cursor.position, width) => {
        const names = Array.from(
          { length: Math.max(width, cursor.names.length) },
          (_, index) => cursor.names[index] ?? '',
        );
        return {
          names: uniqueNames(names),
          guesses: cursor.guesses,
          messages: [...messages, ...nullMessages(position)],
          cursor: {
            ...cursor,
            messages,
            names,
            columns: rows.sheetColumns.slice(0, names.length),
            position,
          } as Chunk['cursor'],
        };
      });
    }
  } finally {
    await workbook.close();
  }
};
