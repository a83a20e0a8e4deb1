import type { TextColumn } from '../../core/columns/column.ts';
import { compact } from '../../core/columns/compact.ts';
import { Dictionary, type Utf8Entries } from '../../core/columns/dictionary.ts';

// Scratch data as bytes: a length, a JSON outline, then the typed arrays that it points to, each aligned to 8.
// Whole numbers are stored as offsets from their least value in the narrowest array that holds them.

const narrowKinds = [Uint8Array, Uint16Array, Uint32Array] as const;
type Numbers = Float64Array | Int32Array;

type Stored =
  | { $: 'bytes'; at: number; length: number }
  | { $: 'Float64Array' | 'Int32Array'; at: number; length: number; kind: number; least: number }
  | { $: 'dictionary'; entries: Utf8Entries }
  | { $: 'bigint' | 'number'; text: string };

const aligned = (size: number) => Math.ceil(size / 8) * 8;

/** Zero stands for null. A `kind` of -1 keeps the doubles as they are. */
function narrowingOf(numbers: Numbers): { kind: number; least: number } {
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let at = 0; at < numbers.length; at++) {
    const value = numbers[at]!;
    if (value < least) least = value;
    if (value > most) most = value;
    if (Math.floor(value) < value) return { kind: -1, least: 0 };
  }
  if (least > most) return { kind: 0, least: 0 };
  const isSafe = Number.isSafeInteger(least - 1) && Number.isSafeInteger(most);
  const kind = narrowKinds.findIndex((Kind) => most - least + 1 < 256 ** Kind.BYTES_PER_ELEMENT);
  return isSafe ? { kind, least } : { kind: -1, least: 0 };
}

function narrow(from: Numbers, to: Uint8Array | Uint16Array | Uint32Array, base: number) {
  for (let at = 0; at < from.length; at++) to[at] = from[at]! - base;
}

function widen(from: Uint8Array | Uint16Array | Uint32Array, to: Numbers, base: number): Numbers {
  for (let at = 0; at < from.length; at++) to[at] = from[at] === 0 ? Number.NaN : from[at]! + base;
  return to;
}

const isTextColumn = (value: object): value is TextColumn =>
  'codes' in value && 'dictionary' in value && value.dictionary instanceof Dictionary;

/** Packs JSON values, batches, bigints, and arrays of bytes, 32-bit integers and doubles, in any nesting. */
export function pack(root: unknown): Uint8Array {
  const writes: ((buffer: ArrayBuffer, start: number) => void)[] = [];
  let size = 0;
  const reserve = (bytes: number, write: (buffer: ArrayBuffer, at: number) => void) => {
    const at = size;
    size += aligned(bytes);
    writes.push((buffer, start) => write(buffer, start + at));
    return at;
  };
  const replace = (_: string, value: unknown): Stored | unknown => {
    if (typeof value === 'bigint') return { $: 'bigint', text: String(value) };
    if (typeof value === 'number' && !Number.isFinite(value)) return { $: 'number', text: String(value) };
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Uint8Array) {
      const { length } = value;
      return { $: 'bytes', length, at: reserve(length, (buffer, at) => new Uint8Array(buffer, at).set(value)) };
    }
    if (value instanceof Float64Array || value instanceof Int32Array) {
      const { length } = value;
      const { kind, least } = narrowingOf(value);
      const Kind = narrowKinds[kind];
      const at = Kind
        ? reserve(length * Kind.BYTES_PER_ELEMENT, (buffer, to) =>
            narrow(value, new Kind(buffer, to, length), least - 1),
          )
        : reserve(length * 8, (buffer, to) => new Float64Array(buffer, to, length).set(value));
      return { $: value instanceof Int32Array ? 'Int32Array' : 'Float64Array', at, length, kind, least };
    }
    if (value instanceof Dictionary) return { $: 'dictionary', entries: value.utf8 };
    return isTextColumn(value) ? compact(value) : value;
  };
  const outline = new TextEncoder().encode(JSON.stringify(root, replace));
  const start = aligned(4 + outline.length);
  const bytes = new Uint8Array(start + size);
  new DataView(bytes.buffer).setUint32(0, outline.length, true);
  bytes.set(outline, 4);
  for (const write of writes) write(bytes.buffer, start);
  return bytes;
}

/** What was packed. It shares no memory with `packed`. */
export function unpack<Value>(packed: Uint8Array): Value {
  const bytes = packed.byteOffset % 8 === 0 ? packed : new Uint8Array(packed);
  const buffer = bytes.buffer as ArrayBuffer;
  const outlineLength = new DataView(buffer, bytes.byteOffset).getUint32(0, true);
  const start = bytes.byteOffset + aligned(4 + outlineLength);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + outlineLength)), (_, stored: Stored | null) => {
    switch (stored?.$) {
      case 'bigint':
        return BigInt(stored.text);
      case 'number':
        return Number(stored.text);
      case 'dictionary':
        return new Dictionary(stored.entries);
      case 'bytes':
        return new Uint8Array(buffer, start + stored.at, stored.length).slice();
      case 'Float64Array':
      case 'Int32Array': {
        const { at, length, kind, least } = stored;
        const to = stored.$ === 'Int32Array' ? new Int32Array(length) : new Float64Array(length);
        const Kind = narrowKinds[kind];
        if (Kind) return widen(new Kind(buffer, start + at, length), to, least - 1);
        to.set(new Float64Array(buffer, start + at, length));
        return to;
      }
      default:
        return stored;
    }
  });
}
