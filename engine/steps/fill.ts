import { nullColumn } from '../../core/columns/build.ts';
import { columnLength, isNullAt } from '../../core/columns/cell.ts';
import type { Batch, Column } from '../../core/columns/column.ts';
import { compact } from '../../core/columns/compact.ts';
import { concatColumns } from '../../core/columns/concat.ts';
import { slice, sliceBatch, take } from '../../core/columns/select.ts';
import { constantFills } from '../../core/recipe/steps/fill.ts';
import { groupRows } from '../keys/key-index.ts';
import { compareCells } from '../keys/row-order.ts';
import { columnsAt, positionOf, type Rows } from '../plan/rows.ts';
import type { StepContext, StepRunner } from '../plan/step-runner.ts';
import { withOrdinals, withoutOrdinals } from '../spill/ordinals.ts';
import { addToPile, closePile, drainPile, emptyPile } from '../spill/pile.ts';
import { Sorter } from '../spill/sorter.ts';
import { type Batches, stateOf } from '../spill/workspace.ts';
import { deriving } from './derive.ts';

/** One cell that does not keep its batch's memory alive. */
const cellAt = (column: Column, row: number) => compact(take(column, Int32Array.of(row)));

/** Each null takes the value before it, going by `step`, unless that has another id. */
function filled(column: Column, step: 1 | -1, ids?: Int32Array): Column {
  const count = columnLength(column);
  const sources = new Int32Array(count);
  const codes = column.type === 'text' ? column.codes : undefined;
  const values = column.type === 'text' ? undefined : column.values;
  for (let row = step > 0 ? 0 : count - 1, last = -1; row >= 0 && row < count; row += step) {
    if (codes ? codes[row]! >= 0 : !Number.isNaN(values![row])) last = row;
    else if (ids && ids[row] !== ids[last]) last = -1;
    sources[row] = last;
  }
  return take(column, sources);
}

/** Puts a cell into the nulls among rows `start` up to `end`. */
function patched(column: Column, cell: Column, start: number, end: number): Column {
  const count = columnLength(column);
  const sources = new Int32Array(count);
  for (let row = 0; row < count; row++) sources[row] = row >= start && row < end && isNullAt(column, row) ? count : row;
  return take(concatColumns([column, cell]), sources);
}

/** The rows must be in order of `keys`. */
async function* fillDown(batches: Batches, targets: number[], keys: number[], slot: object): Batches {
  const state: { lastKeys?: Column[]; lastCells?: Column[] } = slot;
  for await (const batch of batches) {
    const { rowCount, columns } = batch;
    const keyColumns = columnsAt(batch, keys).columns;
    const ids = keys.length > 0 ? groupRows(keyColumns, rowCount).ids : undefined;
    const goesOn = state.lastKeys?.every((key, at) => compareCells(key, 0, keyColumns[at]!, 0) === 0);
    const firstKeyEnd = ids ? ids.lastIndexOf(0) + 1 : rowCount;
    const made = [...columns];
    for (const [at, target] of targets.entries()) {
      const column = filled(columns[target]!, 1, ids);
      const above = goesOn && isNullAt(column, 0) && state.lastCells![at];
      made[target] = above ? patched(column, above, 0, firstKeyEnd) : column;
    }
    state.lastKeys = keyColumns.map((key) => cellAt(key, rowCount - 1));
    state.lastCells = targets.map((target) => cellAt(made[target]!, rowCount - 1));
    yield { rowCount, columns: made };
  }
}

/** Nulls among the rows before `end` that earlier marks left are to get `cell`. */
interface Mark {
  end: number;
  cell: Column;
}

/**
 * Rows wait until every column has a value below them. Once too many wait, so do all that follow, since a pile can
 * only be read in several invocations after the input has ended.
 */
async function* fillUp(input: Rows, targets: number[], { state: slot, workspace }: StepContext): Batches {
  const state = stateOf(slot, { waiting: emptyPile(), marks: targets.map((): Mark[] => []), given: 0, ended: false });

  const completed = ({ rowCount, columns }: Batch): Batch => {
    const made = [...columns];
    const { given } = state;
    for (const [at, target] of targets.entries()) {
      const marks = state.marks[at]!;
      const pieces: Column[] = [];
      for (let start = 0; start < rowCount; ) {
        while (marks[0] && marks[0].end <= given + start) marks.shift();
        const { end, cell } = marks[0] ?? { end: Number.POSITIVE_INFINITY, cell: nullColumn(columns[target]!, 1) };
        const stop = Math.min(rowCount, end - given);
        const piece = slice(columns[target]!, start, stop);
        pieces.push(isNullAt(piece, stop - start - 1) ? patched(piece, cell, 0, stop - start) : piece);
        start = stop;
      }
      made[target] = concatColumns(pieces);
    }
    state.given += rowCount;
    return { rowCount, columns: made };
  };

  if (!state.ended) {
    for await (const { rowCount, columns } of input.batches()) {
      const batch = {
        rowCount,
        columns: columns.map((column, at) => (targets.includes(at) ? filled(column, -1) : column)),
      };
      const { waiting } = state;
      let ready = rowCount;
      for (const [at, target] of targets.entries()) {
        const column = batch.columns[target]!;
        if (!isNullAt(column, 0)) state.marks[at]!.push({ end: waiting.rowCount, cell: cellAt(column, 0) });
        while (ready > 0 && isNullAt(column, ready - 1)) ready--;
      }
      if (ready === 0 || waiting.pieces.length > 0) {
        await addToPile(waiting, batch, workspace);
        continue;
      }
      yield* waiting.held.batches.map(completed);
      Object.assign(state, { waiting: emptyPile(), marks: targets.map(() => []), given: 0 });
      await addToPile(state.waiting, sliceBatch(batch, ready), workspace);
      yield sliceBatch(batch, 0, ready);
    }
    await closePile(state.waiting, workspace);
    state.ended = true;
  }
  for await (const batch of drainPile(state.waiting, workspace)) yield completed(batch);
}

/** Sorts each key's rows together, backwards to fill up, and afterwards back into their places. */
async function* fillByKey(input: Rows, targets: number[], keys: number[], up: boolean, context: StepContext): Batches {
  const state = stateOf(context.state, { nextOrdinal: 0, byKey: {}, down: {}, byOrdinal: {} });
  const ordinal = input.schema.length;
  async function* numbered() {
    for await (const batch of input.batches()) yield withOrdinals(batch, state);
  }
  const order = [...keys.map((index) => ({ index })), ...(up ? [{ index: ordinal, descending: true }] : [])];
  const sorted = new Sorter(order, state.byKey, context.workspace).sorted(numbered());
  const back = new Sorter([{ index: ordinal }], state.byOrdinal, context.workspace);
  for await (const batch of back.sorted(fillDown(sorted, targets, keys, state.down))) yield withoutOrdinals(batch);
}

export const fill: StepRunner<'fill'> = (step, input, context) => {
  if (!step.direction) return deriving(constantFills)(step, input, context);
  const { schema } = input;
  const targets = step.columns.map((name) => positionOf(schema, name));
  const keys = step.by?.map((name) => positionOf(schema, name)) ?? [];
  const up = step.direction === 'up';
  if (keys.length > 0) return { schema, batches: () => fillByKey(input, targets, keys, up, context) };
  return {
    schema,
    batches: () => (up ? fillUp(input, targets, context) : fillDown(input.batches(), targets, [], context.state)),
  };
};
