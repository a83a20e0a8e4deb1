import type { Batch, NumericColumn } from '../../core/columns/column.ts';
import { sliceBatch, takeBatch } from '../../core/columns/select.ts';
import { mix } from '../keys/hash-rows.ts';
import type { Rows } from '../plan/rows.ts';
import type { StepContext, StepRunner } from '../plan/step-runner.ts';
import { integerColumn, withoutOrdinals } from '../spill/ordinals.ts';
import { addToPile, closePile, drainPile, emptyPile } from '../spill/pile.ts';
import { type Batches, stateOf } from '../spill/workspace.ts';

/** A number below 2^32 that depends only on the seed and a row's place, and so on no budget or batch size. */
const drawAt = (key: number, place: number) => mix(mix(key, place), key) >>> 0;

function rowsWhere({ rowCount }: Batch, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(rowCount);
  let count = 0;
  for (let row = 0; row < rowCount; row++) if (test(row)) rows[count++] = row;
  return rows.subarray(0, count);
}

async function* firstRows(input: Rows, count: number, { state, earlier }: StepContext): Batches {
  const progress = stateOf(state, { left: count });
  // An earlier check is owed every row.
  const readsAll = earlier.some(({ type }) => type === 'checks');
  for await (const batch of input.batches()) {
    const kept = sliceBatch(batch, 0, progress.left);
    progress.left -= kept.rowCount;
    yield kept;
    if (progress.left === 0 && !readsAll) return;
  }
}

async function* shareOfRows(input: Rows, share: number, key: number, { state }: StepContext): Batches {
  const progress = stateOf(state, { seen: 0 });
  const bound = share * 2 ** 32;
  for await (const batch of input.batches()) {
    const { seen } = progress;
    progress.seen += batch.rowCount;
    yield takeBatch(
      batch,
      rowsWhere(batch, (row) => drawAt(key, seen + row) < bound),
    );
  }
}

const lotBits = 12;

/**
 * Each row draws a lot, and the lowest lots win. Only rows whose lot can still win are set aside. The last winning lot
 * has more rows than are needed, and a second draw picks among them.
 */
async function* countOfRows(input: Rows, count: number, key: number, { state: slot, workspace }: StepContext): Batches {
  const state = stateOf(slot, {
    seen: 0,
    holders: new Float64Array(2 ** lotBits),
    lastLot: 2 ** lotBits - 1,
    /** How many rows hold a lot up to the last. */
    inPlay: 0,
    candidates: emptyPile(),
    filled: false,
  });
  const { holders, candidates } = state;
  if (!state.filled) {
    for await (const batch of input.batches()) {
      const { seen, lastLot } = state;
      const lotAt = (row: number) => drawAt(key, seen + row) >>> (32 - lotBits);
      const rows = rowsWhere(batch, (row) => lotAt(row) <= lastLot);
      const lots = new Float64Array(rows).map(lotAt);
      for (let at = 0; at < lots.length; at++) holders[lots[at]!]!++;
      state.seen += batch.rowCount;
      state.inPlay += rows.length;
      while (state.inPlay - holders[state.lastLot]! >= count) state.inPlay -= holders[state.lastLot--]!;
      const { rowCount, columns } = takeBatch(batch, rows);
      await addToPile(candidates, { rowCount, columns: [...columns, integerColumn(lots)] }, workspace);
    }
    await closePile(candidates, workspace);
    state.filled = true;
  }
  const { lastLot } = state;
  const staysInDraw = () => {
    const left = holders[lastLot]!--;
    const stays = (drawAt(~key, left) / 2 ** 32) * left >= state.inPlay - count;
    if (!stays) state.inPlay--;
    return stays;
  };
  for await (const batch of drainPile(candidates, workspace)) {
    const lots = (batch.columns.at(-1) as NumericColumn).values;
    const rows = rowsWhere(batch, (row) => lots[row]! < lastLot || (lots[row] === lastLot && staysInDraw()));
    yield takeBatch(withoutOrdinals(batch), rows);
  }
}

export const sample: StepRunner<'sample'> = ({ first, rows, share, seed = 0 }, input, context) => ({
  schema: input.schema,
  batches() {
    if (first) return firstRows(input, first, context);
    const key = mix(0x2545f491, seed);
    return rows ? countOfRows(input, rows, key, context) : shareOfRows(input, share!, key, context);
  },
});
