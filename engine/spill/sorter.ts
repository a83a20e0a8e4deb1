import type { Batch } from '../../core/columns/column.ts';
import { takeBatch } from '../../core/columns/select.ts';
import { type OrderKey, sortedRows } from '../keys/row-order.ts';
import { type Held, hold, nothingHeld, rowsIn, takeHeld } from './held.ts';
import { type MergeState, merge, startMerge } from './merge.ts';
import { addToPile, closePile, emptyPile, type Pile } from './pile.ts';
import { type Batches, stateOf, type Workspace } from './workspace.ts';

interface SorterState {
  held: Held;
  runs: Pile[];
  filled?: boolean;
  merging?: MergeState;
  /** Rows that were sorted in memory and are being given out. */
  giving?: { batch: Batch; rows: Int32Array };
}

/** A stable sort of any number of rows. */
export class Sorter {
  readonly #state: SorterState;

  constructor(
    private readonly keys: OrderKey[],
    state: object,
    private readonly workspace: Workspace,
  ) {
    this.#state = stateOf<SorterState>(state, { held: nothingHeld(), runs: [] });
  }

  async add(batch: Batch) {
    hold(this.#state.held, batch);
    if (this.#state.held.bytes > this.workspace.memoryBytes) await this.#writeRun();
  }

  /** Everything that was added, and then `input`, in order. The state is complete at every batch given, too. */
  async *sorted(input?: Batches): Batches {
    const state = this.#state;
    if (!state.filled) {
      if (input) for await (const batch of input) await this.add(batch);
      if (state.runs.length === 0) this.#sortHeld();
      else {
        await this.#writeRun();
        state.merging = startMerge(state.runs.splice(0));
      }
      state.filled = true;
    }
    if (state.merging) yield* merge(state.merging, this.keys, this.workspace);
    while (state.giving) {
      await this.workspace.pausePoint();
      yield this.#nextSlice();
    }
  }

  #sortHeld() {
    if (this.#state.held.batches.length === 0) return;
    const batch = takeHeld(this.#state.held);
    this.#state.giving = { batch, rows: sortedRows(batch, this.keys) };
  }

  #nextSlice(): Batch {
    const { batch, rows } = this.#state.giving!;
    const count = rowsIn(batch, this.workspace.memoryBytes / 4);
    this.#state.giving = count < rows.length ? { batch, rows: rows.subarray(count) } : undefined;
    return takeBatch(batch, rows.subarray(0, count));
  }

  async #writeRun() {
    const run = emptyPile();
    this.#sortHeld();
    while (this.#state.giving) {
      await this.workspace.breathe();
      await addToPile(run, this.#nextSlice(), this.workspace);
    }
    await closePile(run, this.workspace);
    this.#state.runs.push(run);
  }
}
