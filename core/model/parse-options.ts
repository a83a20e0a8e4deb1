import { z } from 'zod';
import { columnTypes } from '../columns/column.ts';
import { Fault } from '../fault.ts';
import { parse } from './parse.ts';
import { timeZone } from './schedule.ts';

export const readFormats = [
  'csv',
  'fixed-width',
  'json',
  'ndjson',
  'xml',
  'xlsx',
  'parquet',
  'arrow',
  'adobe',
] as const;
export type ReadFormat = (typeof readFormats)[number];

export const maxColumns = 10_000;

export const separator = z
  .string()
  .min(1)
  .max(8)
  .regex(/^[^\r\n"]*$/, 'A separator cannot hold a line end or a double quote.');

const datePattern = z
  .string()
  .max(60)
  .refine(
    (pattern) => /yy/i.test(pattern) && /m/i.test(pattern) && /d/i.test(pattern),
    'A date format needs a day, a month and a year, as in dd/MM/yyyy.',
  );

const nullWords = z.array(z.string().max(100)).max(100);

/** How a file is read. What is left out is as in the dataset's earlier loads, or else guessed; the encoding is UTF-8. */
export const parseOptions = z.strictObject({
  format: z.enum(readFormats).optional(),
  /** Any label that TextDecoder knows. */
  encoding: z.string().min(1).max(40).optional(),
  /** A pattern for the files to read inside a zip or tar. */
  member: z.string().min(1).max(1000).optional(),
  separator: separator.optional(),
  /** Empty when cells are never quoted. */
  quote: z.enum(['"', "'", '']).optional(),
  /** A backslash makes a separator, line end, quote or backslash data. Empty when only a doubled quote escapes. */
  escape: z.enum(['\\', '']).optional(),
  /** Lines (rows, in a workbook) above the header. */
  skipLines: z.int().min(0).max(1_000_000).optional(),
  /** Several are joined into one name for each column; with none, columns are numbered or take `columnNames`. */
  headerRows: z.int().min(0).max(20).optional(),
  columnNames: z.array(z.string()).min(1).max(maxColumns).optional(),
  /** A workbook's sheet: its name, or else its position from 1. */
  sheet: z.union([z.string().min(1), z.int().min(1)]).optional(),
  /** Which of a sheet's tables is read: a declared table's name, `first`, `long` below a summary, or `all` for every row. */
  sheetTable: z.string().min(1).max(300).optional(),
  /** Whether the value of a workbook's merged cells is in each of them, which is the default, or only in the first. */
  mergedCells: z.enum(['repeat', 'first']).optional(),
  /** Where the records are in JSON or XML, such as `data.items`. */
  recordPath: z.string().max(1000).optional(),
  /** A lookup table of an Adobe data feed, such as `browser`, to read in place of its hits. */
  lookup: z
    .string()
    .regex(/^\w{1,100}$/, 'Give the name of a lookup table without .tsv, such as browser.')
    .optional(),
  /** Characters in each column of a fixed-width file. */
  widths: z.array(z.int().min(1).max(100_000)).min(1).max(maxColumns).optional(),
  /** Cells that mean null in every column, besides the empty one. */
  nullWords: nullWords.optional(),
  /** By column name: cells that mean null in that column alone. */
  columnNullWords: z.record(z.string(), nullWords).optional(),
  decimalMark: z.enum(['.', ',']).optional(),
  /** Such as dd/MM/yyyy: it settles the order of day, month and year. */
  dateFormat: datePattern.optional(),
  /** The zone of the times that are written without an offset, which then become instants. */
  timeZone: timeZone.optional(),
  /** By column name. A row whose cell does not fit the given type is rejected. */
  columnTypes: z.record(z.string(), z.enum(columnTypes)).optional(),
  /** Forgets the names, types and options of the dataset's earlier loads, and detects everything as in a first load. */
  redetect: z.boolean().optional(),
});
export type ParseOptions = z.infer<typeof parseOptions>;

function fromJson(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Fault('invalid-option', `The option "${name}" is not valid JSON.`, { status: 400 });
  }
}

const pairsIn = (text: string) => text.split(',').map((pair) => pair.split(/:(?=[^:]*$)/));
const wholeNumber = (text: string) => (/^\d+$/.test(text) ? Number(text) : text);

/** Reads `amount:pending,amount:tbd,due:never`. */
function wordsByColumn(text: string) {
  const words = new Map<string, (string | undefined)[]>();
  for (const [column, word] of pairsIn(text)) words.set(column!, [...(words.get(column!) ?? []), word]);
  return Object.fromEntries(words);
}

export function fromQueryValue(name: string, text: string): unknown {
  switch (name) {
    case 'skipLines':
    case 'headerRows':
      return wholeNumber(text);
    case 'redetect':
      return text === 'true' || (text === 'false' ? false : text);
    case 'separator':
      return text === 'tab' || text === '\\t' ? '\t' : text;
    case 'widths':
      return text.startsWith('[') ? fromJson(name, text) : text.split(',').map(wholeNumber);
    case 'nullWords':
    case 'columnNames':
      return text.startsWith('[') ? fromJson(name, text) : text.split(',');
    case 'columnTypes':
      return text.startsWith('{') ? fromJson(name, text) : Object.fromEntries(pairsIn(text));
    case 'columnNullWords':
      return text.startsWith('{') ? fromJson(name, text) : wordsByColumn(text);
    default:
      return text;
  }
}

/**
 * Takes the query parameters that are left once a route has removed its own. A list is `a,b` or JSON, and
 * an option by column is `zip:text,total:decimal` or JSON.
 */
export function parseOptionsFromQuery(query: Record<string, string>): ParseOptions {
  const entries = Object.entries(query).map(([name, text]) => [name, fromQueryValue(name, text)]);
  return parse(parseOptions, Object.fromEntries(entries));
}
