import type { Batch, Column } from '../../../core/columns/column.ts';
import { takeBatch } from '../../../core/columns/select.ts';
import { firstRows, KeyIndex } from '../../keys/key-index.ts';
import { grown } from '../../keys/slots.ts';
import { hold, nothingHeld, takeHeld } from '../../spill/held.ts';

function markNulls(ids: Int32Array, key: Column) {
  if (key.type === 'text') {
    for (let row = 0; row < ids.length; row++) if (key.codes[row]! < 0) ids[row] = -1;
  } else for (let row = 0; row < ids.length; row++) if (Number.isNaN(key.values[row])) ids[row] = -1;
}

/** Right rows in memory, by key. Unless `isOneEach`, key `id` has the rows `order[starts[id]..starts[id + 1])`. */
export interface RightRows {
  batch: Batch;
  /** Each row's key; -1 where part of it is null. */
  ids: Int32Array;
  starts: Int32Array;
  order: Int32Array;
  /** Each key has exactly one row here, the one at its id, as in most lookups. */
  isOneEach: boolean;
}

function countsUp(ids: Int32Array): boolean {
  for (let row = 0; row < ids.length; row++) if (ids[row] !== row) return false;
  return true;
}

function rowsByKey(ids: Int32Array, keyCount: number) {
  const starts = new Int32Array(keyCount + 2);
  for (let row = 0; row < ids.length; row++) if (ids[row]! >= 0) starts[ids[row]! + 2]!++;
  for (let id = 2; id < starts.length; id++) starts[id]! += starts[id - 1]!;
  const order = new Int32Array(starts.at(-1)!);
  for (let row = 0; row < ids.length; row++) if (ids[row]! >= 0) order[starts[ids[row]! + 1]!++] = row;
  return { starts, order };
}

/** The right side of a join: how many rows each key has, and some or all of those rows. */
export class JoinTable {
  /** Zero for a key with a null in it, which matches nothing. */
  counts = new Int32Array(16);
  repeatedKeys = 0;
  readonly #index = new KeyIndex();
  readonly #held = nothingHeld();
  readonly #heldIds: Int32Array[] = [];

  constructor(private readonly keepsFirstOnly: boolean) {}

  get keyCount() {
    return this.#index.size;
  }

  get byteSize() {
    return this.#held.bytes + this.#index.byteSize + this.counts.byteLength * 2;
  }

  /** Counts the keys, and holds their `rows` if those are given. */
  add({ columns, rowCount }: Batch, rows?: Batch) {
    const known = this.keyCount;
    const ids = this.#index.add(columns, rowCount);
    const firsts = this.keepsFirstOnly && firstRows({ ids, count: this.keyCount }, known);
    for (const key of columns) markNulls(ids, key);
    if (this.keyCount > this.counts.length) this.counts = grown(this.counts, this.keyCount);
    const { counts } = this;
    for (let row = 0; row < rowCount; row++) if (ids[row]! >= 0 && ++counts[ids[row]!]! === 2) this.repeatedKeys++;
    if (!rows) return;
    const isWhole = !firsts || firsts.length === rowCount;
    hold(this.#held, isWhole ? rows : takeBatch(rows, firsts));
    this.#heldIds.push(isWhole ? ids : firsts.map((row) => ids[row]!));
  }

  /** Each row's key, or -1 if the right side has no such key. */
  find({ columns, rowCount }: Batch): Int32Array {
    return this.#index.find(columns, rowCount);
  }

  /** Follows the last `add`. `none` is a batch without rows, in the layout of the held rows. */
  seal(none: Batch): RightRows {
    const batch = this.#held.batches.length > 0 ? takeHeld(this.#held) : none;
    const ids = new Int32Array(batch.rowCount);
    let at = 0;
    for (const run of this.#heldIds.splice(0)) {
      ids.set(run, at);
      at += run.length;
    }
    const isOneEach = ids.length === this.keyCount && countsUp(ids);
    return { batch, ids, isOneEach, ...rowsByKey(isOneEach ? new Int32Array(0) : ids, isOneEach ? 0 : this.keyCount) };
  }
}
