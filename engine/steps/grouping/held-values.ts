import quickselect from 'quickselect';
import type { CellType } from '../../../core/columns/cast.ts';
import type { Batch, NumericColumn } from '../../../core/columns/column.ts';
import { take, takeBatch } from '../../../core/columns/select.ts';
import { firstRows, KeyIndex, type KeyIndexState } from '../../keys/key-index.ts';
import { sortedRows } from '../../keys/row-order.ts';
import { mostBatchRows } from '../../plan/scan.ts';
import { type Held, hold, nothingHeld, takeHeld } from '../../spill/held.ts';
import { integerColumn } from '../../spill/ordinals.ts';
import { type Batches, stateOf, type Workspace } from '../../spill/workspace.ts';
import { ones, type TallyColumns } from './tally.ts';

interface Chunk {
  ids: Int32Array;
  values: Float64Array;
}

/** Group `id` has `values[starts[id]..starts[id + 1])`. Those from `next` on are still to be given. */
interface Gathered {
  values: Float64Array;
  starts: Int32Array;
  next: number;
}

interface State {
  index: KeyIndexState;
  /** Each group's keys, by id. */
  keys: Held;
  bytes: number;
  lists: { chunks: Chunk[]; gathered?: Gathered }[];
}

/** Each row as often as `times` says; undefined where they repeat so much that tallies are the smaller form. */
function repeatedRows(times: Float64Array): Int32Array | 'once each' | undefined {
  let total = 0;
  for (let row = 0; row < times.length; row++) total += times[row]!;
  if (total === times.length) return 'once each';
  if (total > 2 * times.length + 8192) return undefined;
  const rows = new Int32Array(total);
  for (let row = 0, at = 0; row < times.length; at += times[row++]!) rows.fill(row, at, at + times[row]!);
  return rows;
}

function idsOf(groups: Float64Array, idOfGroup: Int32Array): Int32Array {
  const ids = new Int32Array(groups.length);
  for (let row = 0; row < ids.length; row++) ids[row] = idOfGroup[groups[row]! | 0]!;
  return ids;
}

// These run too few times for the best compiler, and the second best makes a call of each `length`.

function countIds(ids: Int32Array, starts: Int32Array) {
  for (let row = 0, end = ids.length; row < end; row++) starts[ids[row]! + 2]!++;
}

function place({ ids, values }: Chunk, starts: Int32Array, into: Float64Array) {
  for (let row = 0, end = ids.length; row < end; row++) into[starts[ids[row]! + 1]!++] = values[row]!;
}

function gather(chunks: Chunk[], groupCount: number): Gathered {
  const starts = new Int32Array(groupCount + 2);
  for (const { ids } of chunks) countIds(ids, starts);
  for (let id = 2; id < starts.length; id++) starts[id]! += starts[id - 1]!;
  const values = new Float64Array(starts.at(-1)!);
  while (chunks.length > 0) place(chunks.shift()!, starts, values);
  return { values, starts: starts.subarray(0, -1), next: 0 };
}

/** Tallies with the same medians as the groups `from` up to `to`: each half of a group as its value nearest the middle. */
function middles({ values, starts }: Gathered, from: number, to: number) {
  const [picked, times] = [[] as number[], [] as number[]];
  for (let id = from; id < to; id++) {
    const [start, end] = [starts[id]!, starts[id + 1]!];
    if (start === end) continue;
    const high = (start + end) >> 1;
    quickselect(values as unknown as number[], high, start, end - 1);
    let low = Number.NEGATIVE_INFINITY;
    for (let at = start; at < high; at++) low = Math.max(low, values[at]!);
    if (high > start) {
      picked.push(low);
      times.push(high - start);
    }
    picked.push(values[high]!);
    times.push(end - high);
  }
  return { picked: new Float64Array(picked), times: new Float64Array(times) };
}

/**
 * The numbers that a grouping tallies, for as long as they fit in memory. Each is held with just the id of its group,
 * which is its place in order of first appearance, so neither they nor the groups need sorting by key.
 */
export class HeldValues {
  readonly #state: State;
  readonly #index: KeyIndex;
  /** Of the groups that were added last. */
  #latestIds: Int32Array = new Int32Array(0);

  constructor(
    private readonly types: CellType[],
    state: object,
    private readonly workspace: Workspace,
  ) {
    const lists = types.map(() => ({ chunks: [] }));
    this.#state = stateOf<State>(state, { index: KeyIndex.emptyState(), keys: nothingHeld(), bytes: 0, lists });
    this.#index = new KeyIndex(this.#state.index);
  }

  get isFull() {
    return this.#state.bytes + this.#state.keys.bytes + this.#index.byteSize > 1.5 * this.workspace.memoryBytes;
  }

  /** The groups that the next tallies refer to. */
  addGroups(keys: Batch) {
    const known = this.#index.size;
    const ids = this.#index.add(keys.columns, keys.rowCount);
    this.#latestIds = ids;
    hold(this.#state.keys, takeBatch(keys, firstRows({ ids, count: this.#index.size }, known)));
  }

  /** False if it cannot take such a tally. */
  add(list: number, tally: Batch): boolean {
    const [, given, times] = tally.columns as TallyColumns;
    const rows = given.type !== 'text' && !given.exact && (times ? repeatedRows(times.values) : 'once each');
    if (!rows) return false;
    const { columns, rowCount } = rows === 'once each' ? tally : takeBatch(tally, rows);
    const [groups, { values }] = columns as [NumericColumn, NumericColumn];
    this.#state.lists[list]!.chunks.push({ ids: idsOf(groups.values, this.#latestIds), values });
    this.#state.bytes += 12 * rowCount;
    return true;
  }

  /** Gives up what it holds, as tallies with their keys. */
  *tallies(): Iterable<[list: number, tally: Batch]> {
    const { keys: held, lists } = this.#state;
    const keys = held.batches.length > 0 ? takeHeld(held).columns : [];
    for (const [list, { chunks }] of lists.entries()) {
      while (chunks.length > 0) {
        const { ids, values } = chunks.shift()!;
        const columns = [...keys.map((key) => take(key, ids)), this.#column(list, values), ones(ids.length)];
        yield [list, { rowCount: ids.length, columns }];
      }
    }
  }

  /** Values and how often each came up, by group and then value. The state is complete at every batch given, too. */
  async *sorted(list: number, onlyForMedians: boolean): Batches {
    const held = this.#state.lists[list]!;
    held.gathered ??= gather(held.chunks, this.#index.size);
    const { gathered } = held;
    const { values, starts } = gathered;
    while (starts[gathered.next]! < values.length) {
      await this.workspace.breathe();
      const first = gathered.next++;
      const start = starts[first]!;
      while (starts[gathered.next] === start || starts[gathered.next + 1]! - start <= mostBatchRows) gathered.next++;
      if (onlyForMedians) {
        const { picked, times } = middles(gathered, first, gathered.next);
        yield { rowCount: picked.length, columns: [this.#column(list, picked), integerColumn(times)] };
        continue;
      }
      const own = this.#column(list, values.subarray(start, starts[gathered.next]));
      const rowCount = own.values.length;
      if (rowCount > 2 * mostBatchRows) {
        // One large group. This sort is slower, but needs no room.
        own.values.sort();
        yield { rowCount, columns: [own, ones(rowCount)] };
        continue;
      }
      const ids = new Float64Array(rowCount);
      for (let id = first; id < gathered.next; id++) ids.fill(id, starts[id]! - start, starts[id + 1]! - start);
      const rows = sortedRows({ rowCount, columns: [integerColumn(ids), own] }, [{ index: 0 }, { index: 1 }]);
      yield { rowCount, columns: [take(own, rows), ones(rowCount)] };
    }
  }

  #column(list: number, values: Float64Array): NumericColumn {
    const { type, scale = 0 } = this.types[list]!;
    return { type: type as NumericColumn['type'], scale, values };
  }
}
