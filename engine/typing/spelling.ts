import { isMissingWord } from '../../core/columns/missing-words.ts';
import { readBoolean } from './boolean-column.ts';
import { DateSpelling, type DateStyle } from './date-spelling.ts';
import { asBoolean, asDate, asNumber } from './lessons.ts';
import { infinityAt, Numeral } from './numeral.ts';

const numeral = new Numeral();
const date = new DateSpelling();

/** Whether a cell is spelled as a date, a number (codes and amounts too) or a boolean; zero for other text. */
export function kindOfSpan(bytes: Uint8Array, start: number, end: number, style: DateStyle): number {
  if (date.read(bytes, start, end, style)) return asDate;
  if (numeral.read(bytes, start, end) || infinityAt(bytes, start, end)) return asNumber;
  return Number.isNaN(readBoolean(bytes, start, end)) ? 0 : asBoolean;
}

/** The decimal marks or day orders with which a cell can be read. */
export function readingsOfSpan(bytes: Uint8Array, start: number, end: number, style: DateStyle): number {
  if (date.read(bytes, start, end, style)) return date.readings;
  return numeral.read(bytes, start, end) ? numeral.readings : 0;
}

const encoder = new TextEncoder();
const scratch = new Uint8Array(3 * 64);
const anyStyle: DateStyle = { shortYear: 'last' };

export const kindOf = (text: string) =>
  text === '' || text.length > 64 ? 0 : kindOfSpan(scratch, 0, encoder.encodeInto(text, scratch).written, anyStyle);

/** The numeral that a text spells, good until the next call. */
export function numeralOf(text: string): Numeral | undefined {
  const bytes = encoder.encode(text);
  return numeral.read(bytes, 0, bytes.length) ? numeral : undefined;
}

/** For each column, the kind that at least half of its values have; zero for text. */
export function kindsOfColumns(rows: string[][], width: number): number[] {
  return Array.from({ length: width }, (_, column) => {
    const kinds = rows.flatMap((row) => (isMissingWord(row[column] ?? '') ? [] : kindOf(row[column]!)));
    const isCommon = (kind: number) => kinds.filter((other) => other === kind).length * 2 >= Math.max(1, kinds.length);
    return [asNumber, asDate, asBoolean].find(isCommon) ?? 0;
  });
}

/** Whether a cell is a word that people may put where a value is missing, also one that is not read as null. */
export const meansNothing = (cell: string) =>
  cell.trim() !== '' &&
  (isMissingWord(cell) || /^(tb[acd]|pending|unknown|missing|#[A-Z].*|[-?.]+)$/i.test(cell.trim()));
