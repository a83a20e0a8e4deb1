import { z } from 'zod';
import { parse } from './parse.ts';
import { separator } from './parse-options.ts';

export const writeFormats = ['csv', 'tsv', 'json', 'ndjson', 'xlsx', 'parquet', 'arrow'] as const;
export type WriteFormat = (typeof writeFormats)[number];

/** How a file is written. Its fields sit beside `connection` and `path` in an export. */
export const formatOptions = z.strictObject({
  /** By default what the path's extension says, or else csv. */
  format: z.enum(writeFormats).optional(),
  separator: separator.optional(),
  header: z.boolean().optional(),
  lineEnd: z.enum(['lf', 'crlf']).optional(),
  /** Starts the file with the mark by which Excel knows UTF-8. */
  byteOrderMark: z.boolean().optional(),
  /** Quotes all text, not only what needs it. */
  quoteAll: z.boolean().optional(),
  nullWord: z
    .string()
    .max(100)
    .regex(/^[^\r\n"]*$/, 'A null word cannot hold a line end or a double quote.')
    .optional(),
  decimalMark: z.enum(['.', ',']).optional(),
  /** Leaves text that a spreadsheet would run as it is, for feeds that only programs read. */
  exact: z.boolean().optional(),
  /** The name of a workbook's sheet. */
  sheet: z.string().min(1).max(31).optional(),
});
export type FormatOptions = z.infer<typeof formatOptions>;

const switches = new Set(['header', 'byteOrderMark', 'quoteAll', 'exact']);

/** Takes the query parameters that are left once a route has removed its own. */
export function formatOptionsFromQuery(query: Record<string, string>): FormatOptions {
  const entries = Object.entries(query).map(([name, text]) => [
    name,
    switches.has(name) && (text === 'true' || text === 'false') ? text === 'true' : text,
  ]);
  return parse(formatOptions, Object.fromEntries(entries));
}
