import { cellToJson, isNullAt } from '../../core/columns/cell.ts';
import type { Batch, Column, NumericColumn } from '../../core/columns/column.ts';
import { nullCount } from '../../core/columns/range.ts';
import { columnsAt } from '../../core/columns/select.ts';
import { checkExpression } from '../../core/expression/expression.ts';
import { quoteName } from '../../core/expression/tree.ts';
import { Fault } from '../../core/fault.ts';
import { pluralize } from '../../core/pluralize.ts';
import { addExample, addFailedRows } from '../../core/recipe/step-report.ts';
import { type Check, isBesideLastLens } from '../../core/recipe/steps/checks.ts';
import { KeyIndex, type KeyIndexState } from '../keys/key-index.ts';
import { mapRows, positionOf, type Rows } from '../rows/rows.ts';
import {
  addToSplit,
  flushSplit,
  forEachPartition,
  type HashSplit,
  type Partitions,
  startPartitions,
  startSplit,
} from '../spill/hash-partitions.ts';
import { initState, type Resources } from '../spill/resources.ts';
import { readSpill } from '../spill/spill-buffer.ts';
import type { StepContext, StepRunner } from './step-runner.ts';

/** Throws for a blocking check, and otherwise counts the failed rows in the report. */
type OnFail = (check: Check, rule: string, count: number, example?: string) => void;

const describeCells = (names: string[], columns: Column[], row: number) =>
  names
    .map((name, at) => `${quoteName(name)} = ${JSON.stringify(cellToJson(columns[at]!, row)).slice(0, 200)}`)
    .join(', ');

const quoteNames = (names: string[]) => names.map((name) => `"${name}"`).join(', ');

/** Builds the checks that each row passes or fails independently of the others. */
function rowTests(check: Check, { schema }: Rows, { compile }: StepContext, fail: OnFail): ((batch: Batch) => void)[] {
  if ('notNull' in check) {
    return check.notNull.map((name) => {
      const position = positionOf(schema, name);
      return ({ columns }) => fail(check, `"${name}" is never null`, nullCount(columns[position]!));
    });
  }
  if (!('expression' in check)) return [];
  const evaluate = compile(check.expression, schema, { isCondition: true });
  const names = checkExpression(check.expression, { schema, variableType: () => 'any' }).columns;
  const positions = names.map((name) => positionOf(schema, name));
  return [
    (batch) => {
      const { values } = evaluate(batch) as NumericColumn;
      let count = 0;
      for (let row = 0; row < values.length; row++) if (values[row] === 0) count++;
      if (count === 0) return;
      fail(
        check,
        check.expression,
        count,
        describeCells(names, columnsAt(batch, positions).columns, values.indexOf(0)),
      );
    },
  ];
}

/** The keys of one uniqueness check, which are split into partitions that are each small enough to index. */
interface Keys {
  split: HashSplit;
  partitions?: Partitions;
  /** For a blocking check, the duplicates so far. They are all counted before the check fails. */
  repeats?: { count: number; example: string };
  /** The progress within the current partition. */
  reading?: { index: KeyIndexState; next: number };
}

/** Reports duplicate keys. As in SQL, a key that contains a null is never a duplicate. */
async function reportRepeats(check: Check & { unique: string[] }, keys: Keys, resources: Resources, fail: OnFail) {
  if (!keys.partitions) {
    await flushSplit(keys.split, resources);
    keys.partitions = startPartitions([keys.split]);
    keys.split.piles = [];
  }
  const rule = `${quoteNames(check.unique)} is unique`;
  await forEachPartition(keys.partitions, resources, async ([spill]) => {
    keys.reading ??= { index: KeyIndex.emptyState(), next: 0 };
    const index = new KeyIndex(keys.reading.index);
    for await (const { rowCount, columns } of readSpill(spill!, resources, keys.reading)) {
      let known = index.size;
      let repeats = 0;
      let example = -1;
      const ids = index.add(columns, rowCount);
      for (let row = 0; row < rowCount; row++) {
        if (ids[row] === known) known++;
        else if (!columns.some((column) => isNullAt(column, row)) && repeats++ === 0) example = row;
      }
      if (repeats === 0) continue;
      const cells = describeCells(check.unique, columns, example);
      if (check.onFailure === 'warn') fail(check, rule, repeats, cells);
      else keys.repeats = { example: cells, ...keys.repeats, count: (keys.repeats?.count ?? 0) + repeats };
    }
    resources.release(spill!.pieces);
    keys.reading = undefined;
  });
  if (keys.repeats) fail(check, rule, keys.repeats.count, keys.repeats.example);
}

function compareRowCount(check: Check & { rowCountWithin: number }, rowCount: number, context: StepContext) {
  const { lastRowCount, later, report } = context;
  // When the plan continues to a later lens (project output), `lastRowCount` is that of the later lens's dataset.
  if (lastRowCount === undefined || !isBesideLastLens(later)) return;
  if (Math.abs(rowCount - lastRowCount) <= check.rowCountWithin * lastRowCount * (1 + 1e-12)) return;
  const share = check.rowCountWithin.toLocaleString('en', { style: 'percent', maximumFractionDigits: 4 });
  const [now, last] = [rowCount, lastRowCount].map((count) => count.toLocaleString('en'));
  const message = `The row count of ${now} is not within ${share} of the last version's ${last}.`;
  if (check.onFailure !== 'warn') throw new Fault('check-failed', message);
  report.warnings.push(message);
}

export const checks: StepRunner<'checks'> = (step, input, context) => {
  const { report, resources } = context;
  const { schema } = input;
  const fail: OnFail = (check, rule, count, example) => {
    if (count === 0) return;
    if (check.onFailure !== 'warn') {
      // A check of single rows stops the run at once, so rows that were not read may fail too.
      const rows = `${'unique' in check ? '' : 'At least '}${pluralize(count, 'row')}`;
      throw new Fault('check-failed', `${rows} failed the check that ${rule}${example ? ` (${example})` : ''}.`);
    }
    addFailedRows(report, rule, count);
    if (example) addExample(report, example);
  };
  const tests = step.checks.flatMap((check) => rowTests(check, input, context, fail));
  const tested = mapRows(input, schema, (batch) => {
    for (const test of tests) test(batch);
    return batch;
  });
  const uniques = step.checks.filter((check) => 'unique' in check);
  const rowCounts = step.checks.filter((check) => 'rowCountWithin' in check);
  if (uniques.length + rowCounts.length === 0) return tested;

  const state = initState(context.state, {
    rowCount: 0,
    ended: false,
    keys: uniques.map(({ unique }): Keys => ({ split: startSplit([...unique.keys()]) })),
  });
  const positions = uniques.map(({ unique }) => unique.map((name) => positionOf(schema, name)));
  return {
    schema,
    async *batches() {
      if (!state.ended) {
        for await (const batch of tested.batches()) {
          state.rowCount += batch.rowCount;
          for (const [at, { split }] of state.keys.entries()) {
            await addToSplit(split, columnsAt(batch, positions[at]!), resources);
            // The checks share one step's memory.
            if (split.held.bytes > resources.memoryBytes / uniques.length) await flushSplit(split, resources);
          }
          yield batch;
        }
        state.ended = true;
      }
      for (const [at, check] of uniques.entries()) await reportRepeats(check, state.keys[at]!, resources, fail);
      for (const check of rowCounts) compareRowCount(check, state.rowCount, context);
    },
  };
};
