import { nullColumn } from '../../core/columns/build.ts';
import { castColumn } from '../../core/columns/cast.ts';
import type { Batch, Column, NumericColumn, Schema } from '../../core/columns/column.ts';
import { Dictionary } from '../../core/columns/dictionary.ts';
import { exactColumn } from '../../core/columns/exact.ts';
import type { BlobStore } from '../blob-store.ts';
import { integerArrays } from './encode-part.ts';
import { type BufferName, type ByteRange, type Part, type StoredColumn, storedColumn } from './part.ts';
import { readJson, readStored } from './storage.ts';

/** Reading across a gap this small costs less than another request. */
const gapBytes = 256 << 10;

type Lookup = (name: BufferName) => Uint8Array | undefined;
type ArrayKind<View> = { new (buffer: ArrayBuffer, offset: number, length: number): View; BYTES_PER_ELEMENT: number };

const viewAs = <View>(Kind: ArrayKind<View>, bytes: Uint8Array) =>
  new Kind(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / Kind.BYTES_PER_ELEMENT);

const smallIntegers = (bytes: Uint8Array, width: number) =>
  viewAs<ArrayLike<number>>(integerArrays[width as 1 | 2 | 4], bytes);

function markNulls(cells: Float64Array | Int32Array, validity: Uint8Array | undefined, mark: number) {
  for (let at = 0; validity && at < validity.length; at++) {
    for (let missing = ~validity[at]! & 0xff; missing !== 0; missing &= missing - 1) {
      const row = 8 * at + 31 - Math.clz32(missing & -missing);
      if (row < cells.length) cells[row] = mark;
    }
  }
}

function decodeText({ width }: StoredColumn, rowCount: number, buffer: Lookup): Column {
  const offsets = viewAs(Int32Array, buffer('offsets')!);
  const dictionary = new Dictionary({ offsets, bytes: buffer('text') ?? new Uint8Array(0) });
  const codes = new Int32Array(rowCount);
  if (width > 0) codes.set(smallIntegers(buffer('values')!, width));
  else for (let row = 0; row < rowCount; row++) codes[row] = row;
  markNulls(codes, buffer('validity'), -1);
  return { type: 'text', codes, dictionary };
}

function decodeLong({ type, scale = 0, width, micros }: StoredColumn, rowCount: number, bytes: Uint8Array) {
  const words = viewAs(BigInt64Array, bytes);
  const units = Array.from({ length: rowCount }, (_, row) =>
    width === 8 ? words[row]! : (words[2 * row + 1]! << 64n) + BigInt.asUintN(64, words[2 * row]!),
  );
  if (!micros) return exactColumn(type as NumericColumn['type'], scale, units);
  const values = Float64Array.from(units, (unit) => Number(unit / 1000n) + Number(unit % 1000n) / 1000);
  return { type: 'timestamp' as const, scale, values };
}

function decodeNumeric(stored: StoredColumn, rowCount: number, bytes: Uint8Array): NumericColumn {
  const { scale = 0, width, min = 0, max = 0 } = stored;
  const type = stored.type as NumericColumn['type'];
  if (type === 'number') return { type, scale, values: viewAs(Float64Array, bytes) };
  const unit = stored.micros ? 1000 : 1;
  if (width === 16 || Math.max(-min, max) * unit > Number.MAX_SAFE_INTEGER) return decodeLong(stored, rowCount, bytes);
  const values = new Float64Array(rowCount);
  if (width === 0) for (let row = 0; row < rowCount; row++) values[row] = (bytes[row >> 3]! >> (row & 7)) & 1;
  else if (width < 8) values.set(smallIntegers(bytes, width));
  else {
    const words = viewAs(Int32Array, bytes);
    for (let row = 0; row < rowCount; row++)
      values[row] = (words[2 * row + 1]! * 2 ** 32 + (words[2 * row]! >>> 0)) / unit;
  }
  return { type, scale, values };
}

function decode(stored: StoredColumn, rowCount: number, buffer: Lookup): Column {
  if (stored.type === 'text') return decodeText(stored, rowCount, buffer);
  const column = decodeNumeric(stored, rowCount, buffer('values')!);
  markNulls(column.values, buffer('validity'), Number.NaN);
  return column;
}

async function fetchRanges(store: BlobStore, key: string, ranges: ByteRange[]) {
  const spans: { offset: number; length: number }[] = [];
  for (const [offset, length] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = spans.at(-1);
    if (last && offset - last.offset - last.length <= gapBytes) last.length = offset + length - last.offset;
    else spans.push({ offset, length });
  }
  const fetched = await Promise.all(spans.map((span) => readStored(store, key, span)));
  const aligned = fetched.map((bytes) => (bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes)));
  return ([offset, length]: ByteRange) => {
    const index = spans.findLastIndex((span) => span.offset <= offset);
    const start = offset - spans[index]!.offset;
    return aligned[index]!.subarray(start, start + length);
  };
}

export const readColumns = async (store: BlobStore, { columns, columnsKey }: Part) =>
  columnsKey ? readJson<StoredColumn[]>(store, columnsKey) : columns;

/** Fetches only the bytes of `fields`, and gives a function that makes the batch, which is several times larger. */
export async function fetchPart(store: BlobStore, part: Part, fields: Schema): Promise<() => Batch> {
  const { rowCount } = part;
  // A wide part lists its first columns and its dates itself.
  const isListed = fields.every(({ name }) => storedColumn(part, name));
  const columns = isListed ? part.columns : await readColumns(store, part);
  const byName = new Map(columns.map((column) => [column.name, column]));
  const wanted = fields.map(({ name }) => byName.get(name));
  const fetching = [undefined, ...(part.lentKeys ?? [])].map(async (key) => {
    const ranges = wanted.flatMap((stored) => (stored && stored.key === key ? Object.values(stored.buffers) : []));
    return [key, await fetchRanges(store, key ?? part.key, ranges)] as const;
  });
  const objects = new Map(await Promise.all(fetching));
  return () => ({
    rowCount,
    columns: fields.map((field, index) => {
      const stored = wanted[index];
      if (!stored || stored.nulls === rowCount) return nullColumn(field, rowCount);
      const buffer: Lookup = (name) => stored.buffers[name] && objects.get(stored.key)!(stored.buffers[name]);
      return castColumn(decode(stored, rowCount, buffer), field);
    }),
  });
}

/** The part's rows as `fields`, taken from the version's schema: older parts are widened, and lack nothing. */
export const readPart = async (store: BlobStore, part: Part, fields: Schema): Promise<Batch> =>
  (await fetchPart(store, part, fields))();
