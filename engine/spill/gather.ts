import type { Batch, Column, TextColumn } from '../../core/columns/column.ts';
import { mergeText } from '../../core/columns/compact.ts';
import { concatColumns } from '../../core/columns/concat.ts';
import { Dictionary } from '../../core/columns/dictionary.ts';

// Spilled rows are cut up and joined many times over. For text that seldom repeats, such as ids, looking for repeats
// each time costs far more than it saves, so these functions then only copy it.

const sampleRows = 256;

/** No two of the first rows are alike, which text with fewer than some thousands of values hardly ever manages. */
function seldomRepeats({ codes }: TextColumn): boolean {
  const sample = codes.slice(0, sampleRows).filter((code) => code >= 0);
  return sample.length > sampleRows / 2 && new Set(sample).size === sample.length;
}

/** An entry for each row that is not null; undefined if that would take much more room than the dictionaries do. */
function copyText(columns: TextColumn[]): TextColumn | undefined {
  let rowCount = 0;
  let size = 0;
  let room = 0;
  for (const { codes, dictionary } of columns) {
    const { offsets } = dictionary.utf8;
    for (let row = 0; row < codes.length; row++)
      if (codes[row]! >= 0) size += offsets[codes[row]! + 1]! - offsets[codes[row]!]!;
    rowCount += codes.length;
    room += offsets.at(-1)! - offsets[0]!;
  }
  if (size > 1.25 * room) return undefined;
  const copied = {
    codes: new Int32Array(rowCount),
    offsets: new Int32Array(rowCount + 1),
    bytes: new Uint8Array(size),
  };
  const place = { row: 0, entry: 0 };
  for (const column of columns) copyRows(column, copied, place);
  const dictionary = new Dictionary({ bytes: copied.bytes, offsets: copied.offsets.subarray(0, place.entry + 1) });
  return { type: 'text', codes: copied.codes, dictionary };
}

function copyRows(
  column: TextColumn,
  { codes, offsets, bytes }: { codes: Int32Array; offsets: Int32Array; bytes: Uint8Array },
  place: { row: number; entry: number },
) {
  const { bytes: from, offsets: starts } = column.dictionary.utf8;
  let { row, entry } = place;
  let end = offsets[entry]!;
  for (let at = 0; at < column.codes.length; at++) {
    const code = column.codes[at]!;
    codes[row++] = code < 0 ? -1 : entry;
    if (code < 0) continue;
    for (let byte = starts[code]!, stop = starts[code + 1]!; byte < stop; byte++) bytes[end++] = from[byte]!;
    offsets[++entry] = end;
  }
  Object.assign(place, { row, entry });
}

/** Text columns end to end, over a new dictionary without unused entries. */
export const gatherText = (columns: TextColumn[]): TextColumn =>
  (seldomRepeats(columns.find(({ codes }) => codes.length >= sampleRows) ?? columns[0]!) && copyText(columns)) ||
  mergeText(columns);

export function gatherColumns(columns: Column[]): Column {
  const texts = columns.filter((column) => column.type === 'text');
  return texts.some(({ dictionary }) => dictionary !== texts[0]!.dictionary)
    ? gatherText(texts)
    : concatColumns(columns);
}

export const gatherBatches = (batches: Batch[]): Batch => ({
  rowCount: batches.reduce((sum, { rowCount }) => sum + rowCount, 0),
  columns: batches[0]!.columns.map((_, at) => gatherColumns(batches.map(({ columns }) => columns[at]!))),
});
