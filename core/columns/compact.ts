import { copyBytes, hashBytes, sameBytes, viewOf } from './bytes.ts';
import type { Batch, Column, TextColumn } from './column.ts';
import { Dictionary, type Utf8Entries } from './dictionary.ts';

/** Gives each distinct run of bytes one code, in order of first sight. */
class EntrySet {
  #size = 0;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #offsets: Int32Array;
  /** Pairs of a hash and a code plus one; never more than half full. */
  readonly #slots: Int32Array;

  constructor(capacity: number, byteCapacity: number) {
    this.#bytes = new Uint8Array(byteCapacity);
    this.#view = viewOf(this.#bytes);
    this.#offsets = new Int32Array(capacity + 1);
    this.#slots = new Int32Array(4 << (32 - Math.clz32(capacity)));
  }

  add(source: DataView, start: number, end: number): number {
    const offsets = this.#offsets;
    const slots = this.#slots;
    const length = end - start;
    const hash = hashBytes(source, start, end);
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const code = slots[slot + 1]! - 1;
      const known = offsets[code]!;
      if (offsets[code + 1]! - known === length && sameBytes(this.#view, known, source, start, length)) return code;
    }
    const tail = offsets[this.#size]!;
    copyBytes(source, start, end, this.#view, tail);
    slots[slot] = hash;
    slots[slot + 1] = ++this.#size;
    offsets[this.#size] = tail + length;
    return this.#size - 1;
  }

  finish(): Utf8Entries {
    const offsets = this.#offsets.slice(0, this.#size + 1);
    const size = offsets[this.#size]!;
    return { bytes: size === this.#bytes.length ? this.#bytes : this.#bytes.slice(0, size), offsets };
  }
}

/** The entries of one dictionary that some columns use. */
interface Usage {
  /** By code plus one: zero if unused, else a mark until it has its new code. Null stays -1. */
  recoding: Int32Array;
  /** The codes, in order of first use. */
  used: Int32Array;
  count: number;
  /** How many of them have their new code. */
  done: number;
}

function noteUsage(codes: Int32Array, usage: Usage): number {
  const { recoding, used } = usage;
  let { count } = usage;
  for (let row = 0; row < codes.length && count < used.length; row++) {
    const code = codes[row]!;
    if (recoding[code + 1] !== 0) continue;
    recoding[code + 1] = 1;
    used[count++] = code;
  }
  usage.count = count;
  return count;
}

function usedBytes({ utf8: { offsets } }: Dictionary, { used, count }: Usage): number {
  let size = 0;
  for (let at = 0; at < count; at++) size += offsets[used[at]! + 1]! - offsets[used[at]!]!;
  return size;
}

function addEntries({ utf8: { bytes, offsets } }: Dictionary, usage: Usage, upTo: number, entries: EntrySet) {
  const { recoding, used } = usage;
  const source = viewOf(bytes);
  for (let at = usage.done; at < upTo; at++) {
    const code = used[at]!;
    recoding[code + 1] = entries.add(source, offsets[code]!, offsets[code + 1]!);
  }
  usage.done = upTo;
}

function recode(codes: Int32Array, recoding: Int32Array, into: Int32Array) {
  for (let row = 0; row < codes.length; row++) into[row] = recoding[codes[row]! + 1]!;
}

/** Text columns end to end, over a new dictionary that holds each used text once, in order of first use. */
export function mergeText(columns: TextColumn[]): TextColumn {
  const rowCount = columns.reduce((sum, { codes }) => sum + codes.length, 0);
  const usages = new Map<Dictionary, Usage>();
  const counts = columns.map(({ codes, dictionary }) => {
    if (!usages.has(dictionary)) {
      const recoding = new Int32Array(dictionary.size + 1).fill(-1, 0, 1);
      usages.set(dictionary, {
        recoding,
        used: new Int32Array(Math.min(dictionary.size, rowCount)),
        count: 0,
        done: 0,
      });
    }
    return noteUsage(codes, usages.get(dictionary)!);
  });
  const entries = new EntrySet(
    [...usages.values()].reduce((sum, { count }) => sum + count, 0),
    [...usages].reduce((sum, usage) => sum + usedBytes(...usage), 0),
  );
  const merged = new Int32Array(rowCount);
  let row = 0;
  for (const [at, { codes, dictionary }] of columns.entries()) {
    const usage = usages.get(dictionary)!;
    addEntries(dictionary, usage, counts[at]!, entries);
    recode(codes, usage.recoding, merged.subarray(row));
    row += codes.length;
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
