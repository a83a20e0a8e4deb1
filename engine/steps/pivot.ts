import { columnFromCells, constantColumn, nullColumn } from '../../core/columns/build.ts';
import { castColumn } from '../../core/columns/cast.ts';
import { cellToText, columnLength } from '../../core/columns/cell.ts';
import type { Batch, Column } from '../../core/columns/column.ts';
import { compact } from '../../core/columns/compact.ts';
import { concatBatches, concatColumns } from '../../core/columns/concat.ts';
import { columnsAt, filterBatch, sliceBatch, take, takeBatch } from '../../core/columns/select.ts';
import { quoted } from '../../core/expression/failure.ts';
import { Fault } from '../../core/fault.ts';
import { maxColumns } from '../../core/recipe/check-recipe.ts';
import { addCount, addExample, type StepReport } from '../../core/recipe/step-report.ts';
import { pivotGrouping, pivotLayout, pivotSchema } from '../../core/recipe/steps/pivot.ts';
import { firstRows, groupRows } from '../keys/group-rows.ts';
import { KeyIndex } from '../keys/key-index.ts';
import { sortedRows } from '../keys/row-order.ts';
import { selectColumns } from '../rows/rows.ts';
import { rowsPerBatch } from '../rows/scan.ts';
import { initState } from '../spill/resources.ts';
import { Sorter } from '../spill/sorter.ts';
import { group } from './group.ts';
import type { StepRunner } from './step-runner.ts';

interface State {
  group: object;
  sorter: object;
  /** The distinct values of the pivoted column so far. */
  seen: Column;
  filled: boolean;
  /** The groups of the last key read, which may continue in the next batch. */
  open?: Batch;
}

function distinctValues(column: Column): Column {
  return compact(take(column, firstRows(groupRows([column], columnLength(column)))));
}

function inOrder(column: Column): Column {
  return take(column, sortedRows({ rowCount: columnLength(column), columns: [column] }, [{ index: 0 }]));
}

function reportUnlisted(column: Column, listed: Column, report: StepReport) {
  const index = new KeyIndex();
  index.add([listed], columnLength(listed));
  for (const [row, slot] of index.find([castColumn(column, listed)], columnLength(column)).entries()) {
    if (slot >= 0) continue;
    addCount(report, 'unlistedGroups', 1);
    addExample(report, quoted(cellToText(column, row) ?? '(null)'));
  }
}

/** Groups by the keys and the pivoted column, sorts the groups by key, and lays each key's groups side by side. */
export const pivot: StepRunner<'pivot'> = async (step, input, context) => {
  const { resources, report } = context;
  const { keys, field, aggregates, formulas, listed } = pivotLayout(step, context.scope)!;
  const seen = context.pivotValues ?? nullColumn(field, 0);
  const state = initState<State>(context.state, { group: {}, sorter: {}, seen, filled: false });
  const keyPositions = keys.map((_, at) => at);
  const byKey = keyPositions.map((index) => ({ index }));
  const sorter = new Sorter(byKey, state.sorter, resources);

  if (!state.filled) {
    const groups = await group(pivotGrouping(step), input, { ...context, state: state.group });
    const names = [...keys, field, ...aggregates].map(({ name }) => name);
    for await (const batch of selectColumns(groups, names).batches()) {
      await sorter.add(batch);
      if (listed) {
        reportUnlisted(batch.columns[keys.length]!, columnFromCells(listed.type, listed.texts), report);
        continue;
      }
      state.seen = distinctValues(concatColumns([state.seen, batch.columns[keys.length]!]));
      if (keys.length + columnLength(state.seen) * aggregates.length <= maxColumns) continue;
      throw new Fault(
        'too-many-columns',
        `"${field.name}" has so many different values that the pivot would pass the limit of ${maxColumns} columns. ` +
          'Filter the rows first, or list the values that you want.',
      );
    }
    state.filled = true;
  }

  const values = listed ? columnFromCells(listed.type, listed.texts) : inOrder(state.seen);
  const labels = listed?.texts ?? Array.from({ length: columnLength(values) }, (_, row) => cellToText(values, row));
  const schema = pivotSchema(keys, aggregates, labels);
  if (schema.length === 0)
    throw new Fault('no-columns', 'There are no rows to make columns from. List the values that you want.');
  const index = new KeyIndex();
  const slots = index.add([values], labels.length);
  // A key that has no rows for a pivoted value gets a count of zero, not null.
  const isCount = formulas.columns.map(({ tree }) =>
    formulas.calls.some(
      ({ name, field }) => tree.kind === 'name' && tree.name === field.name && name.startsWith('count'),
    ),
  );

  /** Builds one row for each key of `batch`. `ids` numbers the keys consecutively; `starts` has their first rows. */
  function toWideRows(batch: Batch, ids: Int32Array, starts: Int32Array): Batch {
    const count = starts.length;
    const found = index.find([castColumn(batch.columns[keys.length]!, values)], batch.rowCount);
    const sourceRows = new Int32Array(index.size * count).fill(batch.rowCount);
    for (let row = 0; row < found.length; row++) {
      if (found[row]! >= 0) sourceRows[found[row]! * count + ids[row]! - ids[0]!] = row;
    }
    const padded = aggregates.map((aggregate, at) =>
      concatColumns([batch.columns[keys.length + 1 + at]!, constantColumn(aggregate, isCount[at] ? 0 : null, 1)]),
    );
    const cells = [...slots].flatMap((slot) =>
      padded.map((column) => take(column, sourceRows.subarray(slot * count, (slot + 1) * count))),
    );
    return { rowCount: count, columns: [...takeBatch(columnsAt(batch, keyPositions), starts).columns, ...cells] };
  }

  function* wideRows(batch: Batch, isLast: boolean): Iterable<Batch> {
    const groups = groupRows(columnsAt(batch, keyPositions).columns, batch.rowCount);
    const starts = firstRows(groups);
    const complete = isLast ? groups.count : groups.count - 1;
    state.open = isLast ? undefined : sliceBatch(batch, starts[complete]!);
    const capacity = rowsPerBatch(schema, resources);
    for (let from = 0; from < complete; from += capacity) {
      const to = Math.min(complete, from + capacity);
      const [start, end] = [starts[from]!, starts[to] ?? batch.rowCount];
      const firsts = starts.slice(from, to).map((row) => row - start);
      yield toWideRows(sliceBatch(batch, start, end), groups.ids.subarray(start, end), firsts);
    }
  }

  /** Drops unlisted values, which could grow without limit, but keeps the first row so that the key survives. */
  function dropUnlisted(open: Batch): Batch {
    const found = index.find([castColumn(open.columns[keys.length]!, values)], open.rowCount);
    return filterBatch(open, (row) => found[row]! >= 0 || row === 0);
  }

  return {
    schema,
    async *batches() {
      for await (const batch of sorter.sorted()) {
        yield* wideRows(state.open ? concatBatches([dropUnlisted(state.open), batch]) : batch, false);
      }
      if (state.open) yield* wideRows(state.open, true);
    },
  };
};
