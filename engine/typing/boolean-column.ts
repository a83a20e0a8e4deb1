import { type Cells, type Draft, isBlank, type OnMisfit, skipSpaces, trimmedEnd } from './cells.ts';
import type { ColumnLesson } from './lessons.ts';

const spellings = (pairs: string) =>
  pairs.split(' ').map((word, index) => ({ letters: new TextEncoder().encode(word), value: 1 - (index % 2) }));

/** As programs, and spreadsheets in some languages, write them. */
const plainWords = spellings('true false wahr falsch vrai faux verdadero falso');
/** These mean other things too, so they count only in a column that the options call boolean. */
const allWords = [...plainWords, ...spellings('1 0 yes no y n t f on off')];

/** 1 or 0, or NaN for anything else. */
export function readBoolean(bytes: Uint8Array, cellStart: number, cellEnd: number, isForced = false): number {
  const start = skipSpaces(bytes, cellStart, cellEnd);
  const length = trimmedEnd(bytes, start, cellEnd) - start;
  const words = isForced ? allWords : plainWords;
  for (let word = 0; word < words.length; word++) {
    const { letters, value } = words[word]!;
    if (letters.length !== length) continue;
    let at = 0;
    while (at < length && bytes[start + at]! > 0x20 && (bytes[start + at]! | 0x20) === letters[at]) at++;
    if (at === length) return value;
  }
  return Number.NaN;
}

export function draftBooleans(
  cells: Cells,
  rowCount: number,
  lesson: ColumnLesson,
  misfit: OnMisfit,
): Draft | undefined {
  const { bytes, starts, ends } = cells;
  const isForced = lesson.forced !== undefined;
  const values = new Float64Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const start = starts[row]!;
    const value = start < 0 ? Number.NaN : readBoolean(bytes, start, ends[row]!, isForced);
    values[row] = value;
    if (Number.isNaN(value) && !isBlank(bytes, start, ends[row]!) && !misfit(row)) return undefined;
  }
  return () => ({ type: 'boolean', scale: 0, values });
}
