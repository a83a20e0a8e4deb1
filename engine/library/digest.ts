import { createHash } from 'node:crypto';
import { dayMs } from '../../core/calendar/day.ts';
import { cellToText } from '../../core/columns/cell.ts';
import type { Batch, NumericColumn, Schema, TextColumn } from '../../core/columns/column.ts';
import { powerOfTen } from '../../core/columns/exact.ts';
import { viewOf } from '../formats/containers/sources.ts';

/**
 * A fingerprint of rows that can be put together from the fingerprints of their pieces, so it does not depend on
 * where parts were cut. Nor does it change when a column widens or a column of nulls is added. Manifests store
 * digests: the arithmetic here must never change.
 */
export type Digest = {
  rowCount: number;
  /** Two polynomial hashes of the rows in order, then two sums that ignore the order. */
  lanes: [number, number, number, number];
};

export const noRows: Digest = { rowCount: 0, lanes: [0, 0, 0, 0] };

const baseA = 0x9e3779b5 | 0;
const baseB = 0x85ebca6b | 0;

export const sha256 = (content: Uint8Array | string) => createHash('sha256').update(content).digest('hex').slice(0, 32);

function power(base: number, exponent: number): number {
  let result = 1;
  for (let rest = exponent, square = base; rest > 0; rest = Math.floor(rest / 2), square = Math.imul(square, square)) {
    if (rest % 2) result = Math.imul(result, square);
  }
  return result;
}

export const joinDigests = (digests: Digest[]): Digest =>
  digests.reduce(
    ({ rowCount, lanes }, next) => ({
      rowCount: rowCount + next.rowCount,
      lanes: [
        (Math.imul(lanes[0], power(baseA, next.rowCount)) + next.lanes[0]) | 0,
        (Math.imul(lanes[1], power(baseB, next.rowCount)) + next.lanes[1]) | 0,
        (lanes[2] + next.lanes[2]) | 0,
        (lanes[3] + next.lanes[3]) | 0,
      ],
    }),
    noRows,
  );

function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
  return twice ^ (twice >>> 15);
}

const encoder = new TextEncoder();

/** Adds two hash words of some bytes to `into[at]` and `into[at + 1]`. */
function addBytes(bytes: DataView, start: number, end: number, seed: number, into: Int32Array, at: number) {
  let a = seed;
  let b = ~seed;
  let index = start;
  for (; index + 4 <= end; index += 4) {
    const word = bytes.getInt32(index, true);
    a = Math.imul(a ^ (a >>> 15) ^ word, baseA);
    b = Math.imul((b ^ (b >>> 13)) + word + (a >>> 16), baseB);
  }
  let rest = 0;
  for (; index < end; index++) rest = (rest << 8) | bytes.getUint8(index);
  into[at] = into[at]! + scramble(scramble(a + end - start) ^ rest);
  into[at + 1] = into[at + 1]! + scramble(scramble(b ^ (end - start)) + rest);
}

function addString(text: string, seed: number, into: Int32Array, at: number) {
  const bytes = encoder.encode(text);
  addBytes(viewOf(bytes), 0, bytes.length, seed, into, at);
}

function addText({ codes, dictionary }: TextColumn, seed: number, rows: Int32Array) {
  const { offsets } = dictionary.utf8;
  const bytes = viewOf(dictionary.utf8.bytes);
  // The first pair stays zero and stands for null.
  const entries = new Int32Array(2 * dictionary.size + 2);
  for (let entry = 0; entry < dictionary.size; entry++) {
    addBytes(bytes, offsets[entry]!, offsets[entry + 1]!, seed, entries, 2 * entry + 2);
  }
  for (let row = 0; row < codes.length; row++) {
    const at = 2 * codes[row]! + 2;
    rows[2 * row] = rows[2 * row]! + entries[at]!;
    rows[2 * row + 1] = rows[2 * row + 1]! + entries[at + 1]!;
  }
}

const digits = new DataView(new ArrayBuffer(128));

/** Without the zeros that end a fraction, which a wider scale would add to. */
function addDigits(text: string, hasPoint: boolean, seed: number, into: Int32Array, at: number) {
  let end = text.length;
  while (hasPoint && text[end - 1] === '0') end--;
  if (text[end - 1] === '.') end--;
  for (let index = 0; index < end; index++) digits.setUint8(index, text.charCodeAt(index));
  addBytes(digits, 0, end, seed, into, at);
}

const longFrom = 1e15;

/** Adds the values below `bound`, as they are without their scale, and says whether any other is left. */
function addDoubles(values: Float64Array, times: number, unit: number, bound: number, seed: number, rows: Int32Array) {
  const double = new Float64Array(1);
  const words = new Int32Array(double.buffer);
  let isAnyLeft = false;
  for (let row = 0; row < values.length; row++) {
    const value = values[row]!;
    if (!(Math.abs(value) <= bound)) {
      isAnyLeft = true;
      continue;
    }
    double[0] = (unit === 1 ? value * times : value / unit) + 0;
    const high = words[1]!;
    const a = Math.imul(high ^ (high >>> 15) ^ seed, 0x21f0aaad) ^ words[0]!;
    const b = Math.imul(a ^ (a >>> 16), 0x735a2d97) + high;
    const c = Math.imul(b ^ (b >>> 15) ^ seed, 0x21f0aaad);
    rows[2 * row] = rows[2 * row]! + (c ^ (c >>> 15));
    rows[2 * row + 1] = rows[2 * row + 1]! + Math.imul(a + (c >>> 13), 0x735a2d97);
  }
  return isAnyLeft;
}

function addNumeric(column: NumericColumn, seed: number, rows: Int32Array) {
  const { type, values, scale } = column;
  // Up to 15 digits, distinct decimals have distinct doubles.
  const bound = type === 'integer' || type === 'decimal' ? longFrom - 1 : Number.POSITIVE_INFINITY;
  if (!addDoubles(values, type === 'date' ? dayMs : 1, powerOfTen(scale), bound, seed, rows)) return;
  for (let row = 0; row < values.length; row++) {
    if (Math.abs(values[row]!) > bound) addDigits(cellToText(column, row)!, scale > 0, seed, rows, 2 * row);
  }
}

/** Two words for each row. */
export function rowDigests(schema: Schema, batch: Batch): Int32Array {
  const rows = new Int32Array(2 * batch.rowCount);
  for (const [index, column] of batch.columns.entries()) {
    const seed = new Int32Array(2);
    addString(schema[index]!.name, 1, seed, 0);
    if (column.type === 'text') addText(column, seed[0]!, rows);
    else addNumeric(column, seed[0]!, rows);
  }
  return rows;
}

export function digestOfRows(rows: Int32Array, start: number, end: number): Digest {
  let [orderedA, orderedB, sumA, sumB] = noRows.lanes;
  for (let row = start; row < end; row++) {
    const a = scramble(rows[2 * row]! + baseB);
    const b = scramble(rows[2 * row + 1]! ^ a);
    orderedA = (Math.imul(orderedA, baseA) + a) | 0;
    orderedB = (Math.imul(orderedB, baseB) + b) | 0;
    sumA = (sumA + a) | 0;
    sumB = (sumB + b) | 0;
  }
  return { rowCount: end - start, lanes: [orderedA, orderedB, sumA, sumB] };
}
