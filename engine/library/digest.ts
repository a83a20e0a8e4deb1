import { createHash } from 'node:crypto';
import { dayMs } from '../../core/calendar/day.ts';
import { cellToText } from '../../core/columns/cell.ts';
import type { Batch, NumericColumn, Schema, TextColumn } from '../../core/columns/column.ts';
import { isExactType, powerOfTen } from '../../core/columns/exact.ts';
import { viewOf } from '../formats/containers/sources.ts';

/**
 * A fingerprint of rows that can be put together from the fingerprints of their pieces, so it does not depend on
 * where parts were cut, and from those of their columns. Nor does it change when a column widens or a column of nulls is added. Manifests store
 * digests: the arithmetic here must never change.
 */
export type Digest = {
  rowCount: number;
  /** Two polynomial hashes of the rows in order, then two sums that ignore the order. */
  lanes: [number, number, number, number];
};

/** The two polynomial hashes of one column's cells, whatever its name. */
export type ColumnDigest = [number, number];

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

/** Puts two hash words of some bytes into `into[at]` and `into[at + 1]`. */
function hashBytes(bytes: DataView, start: number, end: number, into: Int32Array, at: number) {
  let a = 0x3c6ef372;
  let b = 0x1b873593;
  let index = start;
  for (; index + 4 <= end; index += 4) {
    const word = bytes.getInt32(index, true);
    a = Math.imul(a ^ (a >>> 15) ^ word, 0x2c1b3c6d);
    b = Math.imul(((b ^ (b >>> 13)) + word + (a >>> 16)) | 0, 0x297a2d39);
  }
  let rest = 0;
  for (; index < end; index++) rest = (rest << 8) | bytes.getUint8(index);
  into[at] = scramble(scramble((a + end - start) | 0) ^ rest);
  into[at + 1] = scramble((scramble(b ^ (end - start)) + rest) | 0);
}

/** The two odd numbers that a column's name multiplies its cells' words by. */
function weightsOf(name: string): Int32Array {
  const bytes = encoder.encode(name);
  const weights = new Int32Array(2);
  hashBytes(viewOf(bytes), 0, bytes.length, weights, 0);
  return weights.map((weight) => weight | 1);
}

// Each function that hashes cells gives two words for each, which are zero for a null.

function hashTexts({ codes, dictionary }: TextColumn, cells: Int32Array) {
  const { offsets } = dictionary.utf8;
  const bytes = viewOf(dictionary.utf8.bytes);
  const entries = new Int32Array(2 * dictionary.size + 2);
  for (let entry = 0; entry < dictionary.size; entry++) {
    hashBytes(bytes, offsets[entry]!, offsets[entry + 1]!, entries, 2 * entry + 2);
  }
  for (let row = 0; row < codes.length; row++) {
    const at = (codes[row]! + 1) << 1;
    cells[row << 1] = entries[at]!;
    cells[(row << 1) | 1] = entries[at | 1]!;
  }
}

const digits = new DataView(new ArrayBuffer(128));

/** Without the zeros that end a fraction, which a wider scale would add to. */
function hashDigits(text: string, hasPoint: boolean, into: Int32Array, at: number) {
  let end = text.length;
  while (hasPoint && text[end - 1] === '0') end--;
  if (text[end - 1] === '.') end--;
  for (let index = 0; index < end; index++) digits.setUint8(index, text.charCodeAt(index));
  hashBytes(digits, 0, end, into, at);
}

/** The values as they are without their scale, and with one zero. Gives the size of the largest. */
function unscale(values: Float64Array, times: number, unit: number, doubles: Float64Array): number {
  let largest = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row]!;
    if (Math.abs(value) > largest) largest = Math.abs(value);
    doubles[row] = (value * times) / unit + 0;
  }
  return largest;
}

/** Turns the halves of doubles into their hash words, in place. */
function hashDoubles(cells: Int32Array) {
  for (let at = 0; at < cells.length; at += 2) {
    const high = cells[at + 1]!;
    const a = Math.imul(high ^ (high >>> 15) ^ 0x3c6ef372, 0x21f0aaad) ^ cells[at]!;
    const b = (Math.imul(a ^ (a >>> 16), 0x735a2d97) + high) | 0;
    const c = Math.imul(b ^ (b >>> 15), 0x21f0aaad);
    const d = Math.imul((a + (c >>> 13)) | 0, 0x735a2d97);
    // All ones, but zero for NaN.
    const isValue = ((high & 0x7fffffff) - 0x7ff00001) >> 31;
    cells[at] = (c ^ (c >>> 15)) & isValue;
    cells[at + 1] = (d ^ (d >>> 16)) & isValue;
  }
}

/** Up to 15 digits, distinct decimals have distinct doubles. */
const longFrom = 1e15;

function hashNumbers(column: NumericColumn, cells: Int32Array) {
  const { type, values, scale } = column;
  const largest = unscale(values, type === 'date' ? dayMs : 1, powerOfTen(scale), new Float64Array(cells.buffer));
  hashDoubles(cells);
  if (!isExactType(type) || largest < longFrom) return;
  for (let row = 0; row < values.length; row++) {
    if (Math.abs(values[row]!) >= longFrom) hashDigits(cellToText(column, row)!, scale > 0, cells, 2 * row);
  }
}

function addCells(cells: Int32Array, weights: Int32Array, rows: Int32Array): ColumnDigest {
  const [weightA, weightB, timesA, timesB] = [weights[0]! | 0, weights[1]! | 0, baseA | 0, baseB | 0];
  let orderedA = 0;
  let orderedB = 0;
  for (let at = 0; at < cells.length; at += 2) {
    const a = cells[at]!;
    const b = cells[at + 1]!;
    orderedA = (Math.imul(orderedA, timesA) + a) | 0;
    orderedB = (Math.imul(orderedB, timesB) + b) | 0;
    rows[at] = (rows[at]! + Math.imul(a, weightA)) | 0;
    rows[at + 1] = (rows[at + 1]! + Math.imul(b, weightB)) | 0;
  }
  return [orderedA, orderedB];
}

/** Two words for each row. Each column's own digest is added to `ofColumns`. */
export function rowDigests(schema: Schema, batch: Batch, ofColumns: ColumnDigest[] = []): Int32Array {
  const rows = new Int32Array(2 * batch.rowCount);
  const cells = new Int32Array(rows.length);
  for (const [index, column] of batch.columns.entries()) {
    if (column.type === 'text') hashTexts(column, cells);
    else hashNumbers(column, cells);
    ofColumns.push(addCells(cells, weightsOf(schema[index]!.name), rows));
  }
  return rows;
}

export function digestOfRows(rows: Int32Array, start: number, end: number): Digest {
  const [timesA, timesB] = [baseA | 0, baseB | 0];
  let orderedA = 0;
  let orderedB = 0;
  let sumA = 0;
  let sumB = 0;
  for (let at = 2 * start; at < 2 * end; at += 2) {
    orderedA = (Math.imul(orderedA, timesA) + rows[at]!) | 0;
    orderedB = (Math.imul(orderedB, timesB) + rows[at + 1]!) | 0;
    const mixed = scramble(rows[at]! ^ 0x3c6ef372);
    sumA = (sumA + mixed) | 0;
    sumB = (sumB + scramble(rows[at + 1]! ^ mixed)) | 0;
  }
  return { rowCount: end - start, lanes: [orderedA, orderedB, sumA, sumB] };
}

/**
 * The digest of rows that were not read. Its ordered lanes are those that the rows give. The other two cannot be had
 * from columns, so they repeat the first two: such rows then count as the same only in the same order.
 */
export function digestOfColumns(columns: { name: string; digest: ColumnDigest }[], rowCount: number): Digest {
  const [a, b] = [0, 1].map((lane) =>
    columns.reduce((sum, { name, digest }) => (sum + Math.imul(digest[lane]!, weightsOf(name)[lane]!)) | 0, 0),
  ) as ColumnDigest;
  return { rowCount, lanes: [a, b, a, b] };
}
