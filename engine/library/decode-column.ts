import type { Column, NumericColumn } from '../../core/columns/column.ts';
import { Dictionary } from '../../core/columns/dictionary.ts';
import { exactColumn } from '../../core/columns/exact.ts';
import { ascendingRows } from '../../core/columns/select.ts';
import { integerArrays } from './encode-part.ts';
import type { BufferName, StoredColumn } from './part.ts';

export type BufferLookup = (name: BufferName) => Uint8Array | undefined;

/** Gives a stored column's rows from `start` up to `end`. */
type ColumnDecoder = (start: number, end: number) => Column;

type ArrayKind<View> = { new (buffer: ArrayBuffer, offset: number, length: number): View; BYTES_PER_ELEMENT: number };

const viewAs = <View>(Kind: ArrayKind<View>, bytes: Uint8Array) =>
  new Kind(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / Kind.BYTES_PER_ELEMENT);

const smallIntegers = (bytes: Uint8Array, width: number) =>
  viewAs<ArrayLike<number>>(integerArrays[width as 1 | 2 | 4], bytes);

/** `cells` begin at the part's row `start`. */
function markNulls(cells: Float64Array | Int32Array, start: number, validity: Uint8Array | undefined, mark: number) {
  const { length } = cells;
  for (let at = start >> 3; validity && 8 * at < start + length; at++) {
    for (let missing = ~validity[at]! & 0xff; missing !== 0; missing &= missing - 1) {
      const row = 8 * at + 31 - Math.clz32(missing & -missing) - start;
      if (row >= 0 && row < length) cells[row] = mark;
    }
  }
}

function textDecoder({ width, distinct }: StoredColumn, buffer: BufferLookup): ColumnDecoder {
  const offsets = viewAs(Int32Array, buffer('offsets')!);
  const bytes = buffer('text') ?? new Uint8Array(0);
  const dictionary = new Dictionary({ offsets, bytes }, distinct);
  return (start, end) => {
    if (width === 0) {
      const first = offsets[start]!;
      const own = offsets.subarray(start, end + 1);
      const entries = { offsets: first === 0 ? own : own.map((at) => at - first), bytes: bytes.subarray(first) };
      return { type: 'text', codes: ascendingRows(end - start), dictionary: new Dictionary(entries) };
    }
    const codes = new Int32Array(smallIntegers(buffer('values')!.subarray(start * width, end * width), width));
    markNulls(codes, start, buffer('validity'), -1);
    return { type: 'text', codes, dictionary };
  };
}

function decodeLong({ type, scale = 0, width, micros }: StoredColumn, bytes: Uint8Array): NumericColumn {
  const words = viewAs(BigInt64Array, bytes);
  const units = Array.from({ length: bytes.length / width }, (_, row) =>
    width === 8 ? words[row]! : (words[2 * row + 1]! << 64n) + BigInt.asUintN(64, words[2 * row]!),
  );
  if (!micros) return exactColumn(type as NumericColumn['type'], scale, units);
  const values = Float64Array.from(units, (unit) => Number(unit / 1000n) + Number(unit % 1000n) / 1000);
  return { type: 'timestamp', scale, values };
}

function decodeBits(bits: Uint8Array, start: number, end: number): Float64Array {
  const values = new Float64Array(end - start);
  for (let row = start; row < end; row++) values[row - start] = (bits[row >> 3]! >> (row & 7)) & 1;
  return values;
}

function decodeWords(words: Int32Array, unit: number): Float64Array {
  const values = new Float64Array(words.length / 2);
  for (let row = 0, end = values.length; row < end; row++)
    values[row] = (words[2 * row + 1]! * 2 ** 32 + (words[2 * row]! >>> 0)) / unit;
  return values;
}

function decodeNumeric(stored: StoredColumn, all: Uint8Array, start: number, end: number): NumericColumn {
  const { scale = 0, width, min = 0, max = 0 } = stored;
  const type = stored.type as NumericColumn['type'];
  if (width === 0) return { type, scale, values: decodeBits(all, start, end) };
  const bytes = all.subarray(start * width, end * width);
  if (type === 'number') return { type, scale, values: viewAs(Float64Array, bytes) };
  if (width < 8) return { type, scale, values: new Float64Array(smallIntegers(bytes, width)) };
  const unit = stored.micros ? 1000 : 1;
  if (width === 16 || Math.max(-min, max) * unit > Number.MAX_SAFE_INTEGER) return decodeLong(stored, bytes);
  return { type, scale, values: decodeWords(viewAs(Int32Array, bytes), unit) };
}

export function columnDecoder(stored: StoredColumn, buffer: BufferLookup): ColumnDecoder {
  if (stored.type === 'text') return textDecoder(stored, buffer);
  return (start, end) => {
    const column = decodeNumeric(stored, buffer('values')!, start, end);
    markNulls(column.values, start, buffer('validity'), Number.NaN);
    return column;
  };
}
