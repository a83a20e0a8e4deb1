import type { Batch, Column, TextColumn } from './column.ts';
import { Dictionary, type Utf8Entries } from './dictionary.ts';

/** Gives each distinct run of bytes one code, in order of first sight. */
class EntrySet {
  #size = 0;
  #bytes = new Uint8Array(1024);
  readonly #offsets: Int32Array;
  /** Pairs of a hash and a code plus one; never more than half full. */
  readonly #slots: Int32Array;

  constructor(capacity: number) {
    this.#offsets = new Int32Array(capacity + 1);
    this.#slots = new Int32Array(4 << (32 - Math.clz32(capacity)));
  }

  add(source: Uint8Array, start: number, end: number): number {
    const offsets = this.#offsets;
    const slots = this.#slots;
    const tail = offsets[this.#size]!;
    const length = end - start;
    if (tail + length > this.#bytes.length) this.#grow(tail + length);
    const bytes = this.#bytes;
    // Copying while hashing is cheaper than a second pass; a repeat is overwritten by the next entry.
    let hash = 0x811c9dc5 | 0;
    for (let at = 0; at < length; at++) {
      const byte = source[start + at]!;
      bytes[tail + at] = byte;
      hash = Math.imul(hash ^ byte, 0x01000193);
    }
    const mask = slots.length - 2;
    let slot = ((hash ^ (hash >>> 15)) << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const code = slots[slot + 1]! - 1;
      const known = offsets[code]!;
      if (offsets[code + 1]! - known !== length) continue;
      let at = 0;
      while (at < length && bytes[known + at] === bytes[tail + at]) at++;
      if (at === length) return code;
    }
    slots[slot] = hash;
    slots[slot + 1] = ++this.#size;
    offsets[this.#size] = tail + length;
    return this.#size - 1;
  }

  #grow(needed: number) {
    const bytes = new Uint8Array(needed * 2);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
  }

  finish(): Utf8Entries {
    const offsets = this.#offsets.slice(0, this.#size + 1);
    return { bytes: this.#bytes.slice(0, offsets[this.#size]), offsets };
  }
}

/** Text columns end to end, over a new dictionary that holds each used text once, in order of first use. */
export function mergeText(columns: TextColumn[]): TextColumn {
  const sum = (measure: (column: TextColumn) => number) => columns.reduce((total, one) => total + measure(one), 0);
  const merged = new Int32Array(sum(({ codes }) => codes.length));
  const entries = new EntrySet(sum(({ codes, dictionary }) => Math.min(codes.length, dictionary.size)));
  // Holds each new code plus one, so that a fresh array means "not seen".
  const recodings = new Map<Dictionary, Int32Array>();
  let at = 0;
  for (const { codes, dictionary } of columns) {
    const { bytes, offsets } = dictionary.utf8;
    const recoding = recodings.get(dictionary) ?? new Int32Array(dictionary.size);
    recodings.set(dictionary, recoding);
    for (let row = 0; row < codes.length; row++) {
      const code = codes[row]!;
      if (code >= 0 && recoding[code] === 0)
        recoding[code] = entries.add(bytes, offsets[code]!, offsets[code + 1]!) + 1;
      merged[at++] = code < 0 ? -1 : recoding[code]! - 1;
    }
  }
  return { type: 'text', codes: merged, dictionary: new Dictionary(entries.finish()) };
}

/** Drops unused and repeated dictionary entries, after which equal text has equal codes. */
export const compact = <Kind extends Column>(column: Kind): Kind =>
  column.type === 'text' ? (mergeText([column]) as Kind) : column;

export const compactBatch = ({ rowCount, columns }: Batch): Batch => ({ rowCount, columns: columns.map(compact) });

/** Before work on every entry: a shared dictionary may be far larger than the column. */
export const withinRows = (column: TextColumn) =>
  column.dictionary.size > 2 * column.codes.length ? compact(column) : column;
