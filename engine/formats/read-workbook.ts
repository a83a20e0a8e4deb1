import type { Schema } from '../../core/columns/column.ts';
import { Fault } from '../../core/fault.ts';
import type { TableStats } from '../typing/column-stats.ts';
import { uniqueNames } from '../typing/header.ts';
import { matchHeadings } from '../typing/headings.ts';
import { readingsOfType } from '../typing/readings.ts';
import { TypeInferrer } from '../typing/type-inferrer.ts';
import { CellTable } from './cell-table.ts';
import { openWorkbook } from './open-workbook.ts';
import { type Chunk, defaultChunkBytes, type Reader, type ReadRequest } from './reader.ts';
import { topOfSheet, wholeSheet } from './workbook/areas.ts';
import { rejectedValues, withoutBrokenRows } from './workbook/broken-cells.ts';
import { type Plan, planReading, sheetLocation } from './workbook/plan-reading.ts';
import { countMessages, type SheetCounts } from './workbook/sheet-counts.ts';
import { type SheetPosition, SheetRows } from './workbook/sheet-rows.ts';
import { EndFinder, lookahead, RowWindow, type TableEnd } from './workbook/table-end.ts';
import type { Workbook } from './workbook/workbook.ts';

type Cursor = Plan & { position?: SheetPosition; tally?: SheetCounts; end?: TableEnd };
type Table = CellTable<SheetPosition>;

/** For a sheet that Millrace wrote, columns that are new to the dataset start with the types that they had then. */
function withWrittenTypes(stats: TableStats, names: string[], schema: Schema): TableStats {
  const heldNames = stats.columns.map(({ name }) => name);
  const known = matchHeadings(names, heldNames);
  const added = schema.flatMap(({ name: _, ...held }, at) =>
    known[at] === undefined ? { name: names[at]!, readings: readingsOfType[held.type], held } : [],
  );
  return { ...stats, columns: [...stats.columns, ...added] };
}

const hasReadAhead = ({ lines, length }: Table) => lines.length >= lookahead.rows || length >= lookahead.bytes;

const visibleSheets = ({ sheets }: Workbook) =>
  sheets.flatMap(({ name, isHidden }) => (isHidden ? [] : name)).slice(0, 200);

async function* readSheet(fileName: string, workbook: Workbook, request: ReadRequest): AsyncGenerator<Chunk> {
  const planned = request.cursor ? undefined : await planReading(fileName, workbook, request.options);
  const cursor: Cursor = planned?.plan ?? (request.cursor as Cursor);
  const sheet = workbook.sheets[cursor.sheet]!;
  const schema = cursor.isExact ? sheet.schema : undefined;
  const position = cursor.position ?? { row: 0, bookmark: topOfSheet, numerals: cursor.numerals };
  let { end, names } = cursor;
  if (end && position.row >= end.lastRow) return;
  const stats = schema ? withWrittenTypes(request.stats, names, schema) : request.stats;
  const inferrer = new TypeInferrer({ ...request, stats });
  const rows = new SheetRows({
    ...cursor,
    fileName,
    epoch: workbook.epoch,
    kinds: cursor.endRules.kinds,
    merges: cursor.fillsMerges ? (planned?.layout ?? (await sheet.layout())).merges : undefined,
    rejected: rejectedValues(inferrer.matchColumns(uniqueNames(names)), request.options),
    schema,
    position,
  });
  const finder = new EndFinder(sheetLocation(fileName, sheet), cursor.headings, cursor.endRules);
  const sheets = { read: sheet.name, all: visibleSheets(workbook) };

  function* drain(table: Table, isLast: boolean): Generator<Chunk> {
    const lastRow = end?.lastRow ?? wholeSheet.bottom;
    table.truncate(table.lines.findLastIndex((line) => line <= lastRow) + 1);
    const lines = rows.broken.size > 0 ? [...table.lines] : [];
    const chunks = table.drain(inferrer, (reached = position, width) => {
      // A column belongs to the table only if one of the table's rows has used it.
      const used = Math.min(width, rows.columnRows.findLastIndex((row) => row <= lastRow) + 1);
      names = Array.from({ length: Math.max(used, names.length) }, (_, index) => names[index] ?? '');
      const isDone = isLast && reached === (table.position ?? position);
      const tally = rows.tallies.through(isDone ? lastRow : reached.row);
      const next: Cursor = {
        ...cursor,
        names,
        columns: rows.columns.slice(0, names.length),
        endRules: finder.rules,
        position: isDone ? { ...reached, row: wholeSheet.bottom } : reached,
        tally,
        end,
      };
      return {
        names: uniqueNames(names),
        guesses: cursor.guesses,
        messages: [...cursor.messages, ...(end?.messages ?? []), ...countMessages(tally, uniqueNames(names))],
        cursor: next as Chunk['cursor'],
      };
    });
    for (const chunk of chunks) yield { ...withoutBrokenRows(chunk, rows.broken), sheets };
    for (const line of lines) rows.broken.delete(line);
  }

  // Two tables alternate. Together they have half of a chunk's memory, since the shared strings may take 32 MB.
  const newTable = (): Table => new CellTable(fileName, { bytes: (request.chunkBytes ?? defaultChunkBytes) / 4 });
  const scan = sheet.scan(position.bookmark);
  try {
    for (let [table, ahead] = [newTable(), newTable()]; ; [table, ahead] = [ahead, table]) {
      const hasMore = (await scan.fill(rows.into(table))) && (await scan.fill(rows.into(ahead, hasReadAhead)));
      const window = new RowWindow(table, ahead);
      if (!schema) end ??= await finder.find(window, rows.repeatedHeaders, !hasMore, request);
      else if (!hasMore) end = { lastRow: wholeSheet.bottom, messages: [] };
      const hasRowsAhead = ahead.lines[0]! <= (end?.lastRow ?? wholeSheet.bottom);
      const isOver = !hasMore || (end !== undefined && rows.position.row >= end.lastRow);
      rows.forgetRepeatedHeaders(ahead.lines[0] ?? 0);
      yield* drain(table, isOver && !hasRowsAhead);
      if (isOver) return hasRowsAhead ? yield* drain(ahead, true) : undefined;
    }
  } finally {
    await scan.close();
  }
}

/** Reads one table of a workbook in any format. */
export const readWorkbook: Reader = async function* (source, request) {
  const workbook = await openWorkbook(source, request.heartbeat ?? (async () => {}), request.options.encoding);
  try {
    yield* readSheet(source.name, workbook, request);
  } catch (error) {
    throw error instanceof Fault ? error.with({ sheets: visibleSheets(workbook) }) : error;
  } finally {
    await workbook.close?.();
  }
};
