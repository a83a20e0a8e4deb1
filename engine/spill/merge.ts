import type { Batch } from '../../core/columns/column.ts';
import { sliceBatch, takeBatch } from '../../core/columns/select.ts';
import { compareRows, type OrderKey, sortedRows } from '../keys/row-order.ts';
import { gatherBatches } from './gather.ts';
import { addToPile, closePile, emptyPile, fanOut as mostRuns, type Pile } from './pile.ts';
import type { Batches, Piece, Workspace } from './workspace.ts';

/** A sorted run: the batches that are loaded, then the pieces that are not. */
interface Run {
  loaded: Batch[];
  pieces: Piece[];
  /** The rows of the piece that was loaded last. */
  pieceRows: number;
}

export interface MergeState {
  runs: Run[];
  /** With too many runs to merge at once, `count` neighbours from `at` on are first merged into one. */
  partial?: { at: number; count: number; into: Pile };
  nextPartial: number;
  fanOut: number;
}

const runOf = ({ pieces }: Pile): Run => ({ loaded: [], pieces, pieceRows: 1 });

export const startMerge = (piles: Pile[]): MergeState => ({
  runs: piles.filter(({ rowCount }) => rowCount > 0).map(runOf),
  nextPartial: 0,
  fanOut: piles.reduce((least, pile) => Math.min(least, pile.fanOut), mostRuns),
});

// Topping up before a run is empty keeps the rounds large: each can then take half a piece from every run.
async function topUp(run: Run, workspace: Workspace) {
  const rowCount = run.loaded.reduce((sum, batch) => sum + batch.rowCount, 0);
  if (rowCount * 2 >= run.pieceRows || run.pieces.length === 0) return;
  const pieces = run.pieces.splice(0, 1);
  workspace.release(pieces);
  const batch = await workspace.load(pieces[0]!);
  run.loaded.push(batch);
  run.pieceRows = batch.rowCount;
}

function countWhile(rowCount: number, holds: (row: number) => boolean): number {
  let [low, high] = [0, rowCount];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Takes the loaded rows that no row still to be loaded can precede. Ties go to the earlier run. */
function takeSafeRows(runs: Run[], keys: OrderKey[]): Batch[] {
  let bound: { batch: Batch; at: number } | undefined;
  const against = (batch: Batch, row: number) => compareRows(batch, row, bound!.batch, bound!.batch.rowCount - 1, keys);
  for (const [at, run] of runs.entries()) {
    const batch = run.loaded.at(-1)!;
    if (run.pieces.length > 0 && (!bound || against(batch, batch.rowCount - 1) < 0)) bound = { batch, at };
  }
  return runs.flatMap((run, at) =>
    run.loaded.splice(0).flatMap((batch) => {
      const isSafe = (row: number) =>
        !bound || against(batch, row) < 0 || (at <= bound.at && against(batch, row) === 0);
      const count = countWhile(batch.rowCount, isSafe);
      if (count < batch.rowCount) run.loaded.push(sliceBatch(batch, count));
      return count > 0 ? [sliceBatch(batch, 0, count)] : [];
    }),
  );
}

// Sorting a round's rows again, column by column, is several times faster than a heap that compares row by row.
async function* mergeOnce(runs: Run[], keys: OrderKey[], workspace: Workspace): Batches {
  while (runs.some(({ loaded, pieces }) => loaded.length + pieces.length > 0)) {
    await workspace.pausePoint();
    await Promise.all(runs.map((run) => topUp(run, workspace)));
    yield sorted(takeSafeRows(runs, keys), keys);
  }
}

function sorted(batches: Batch[], keys: OrderKey[]): Batch {
  if (batches.length === 1) return batches[0]!;
  const joined = gatherBatches(batches);
  return takeBatch(joined, sortedRows(joined, keys));
}

/** Merges sorted piles into one sorted stream. Rows that tie come in the order of their piles. */
export async function* merge(state: MergeState, keys: OrderKey[], workspace: Workspace): Batches {
  const { runs, fanOut } = state;
  while (runs.length > fanOut) {
    if (!state.partial) {
      const at = state.nextPartial + 2 > runs.length ? 0 : state.nextPartial;
      state.partial = { at, count: Math.min(fanOut, runs.length - fanOut + 1), into: emptyPile() };
    }
    const { at, count, into } = state.partial;
    for await (const batch of mergeOnce(runs.slice(at, at + count), keys, workspace)) {
      await addToPile(into, batch, workspace);
    }
    await closePile(into, workspace);
    runs.splice(at, count, runOf(into));
    state.partial = undefined;
    state.nextPartial = at + 1;
  }
  yield* mergeOnce(runs, keys, workspace);
}
