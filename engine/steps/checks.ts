import { cellToJson, isNullAt } from '../../core/columns/cell.ts';
import type { Batch, Column, NumericColumn } from '../../core/columns/column.ts';
import { checkExpression } from '../../core/expression/expression.ts';
import { spellName } from '../../core/expression/tree.ts';
import { Fault } from '../../core/fault.ts';
import { addExample, addFailedRows } from '../../core/recipe/step-report.ts';
import type { Check } from '../../core/recipe/steps/checks.ts';
import { columnsAt, mapRows, positionOf, type Rows } from '../plan/rows.ts';
import type { StepContext, StepRunner } from '../plan/step-runner.ts';
import { stateOf } from '../spill/workspace.ts';
import { Grouper } from './grouping/grouper.ts';

/** Blocks, or counts the failed rows. */
type Failing = (check: Check, rule: string, count: number, example?: string) => void;

const shownCells = (names: string[], columns: Column[], row: number) =>
  names
    .map((name, at) => `${spellName(name)} = ${JSON.stringify(cellToJson(columns[at]!, row)).slice(0, 200)}`)
    .join(', ');

const listed = (names: string[]) => names.map((name) => `"${name}"`).join(', ');

function nullCount(column: Column): number {
  let count = 0;
  if (column.type === 'text') for (let row = 0; row < column.codes.length; row++) count += column.codes[row]! >>> 31;
  else for (let row = 0; row < column.values.length; row++) if (Number.isNaN(column.values[row])) count++;
  return count;
}

/** The checks that a row passes or fails by itself. */
function rowTests(check: Check, { schema }: Rows, { compile }: StepContext, fail: Failing): ((batch: Batch) => void)[] {
  if ('notNull' in check) {
    return check.notNull.map((name) => {
      const position = positionOf(schema, name);
      return ({ columns }) => fail(check, `"${name}" is never null`, nullCount(columns[position]!));
    });
  }
  if (!('expression' in check)) return [];
  const holds = compile(check.expression, schema, { isCondition: true });
  const names = checkExpression(check.expression, { schema, variableType: () => 'any' }).columns;
  const positions = names.map((name) => positionOf(schema, name));
  return [
    (batch) => {
      const { values } = holds(batch) as NumericColumn;
      let count = 0;
      for (let row = 0; row < values.length; row++) if (values[row] === 0) count++;
      if (count === 0) return;
      fail(check, check.expression, count, shownCells(names, columnsAt(batch, positions).columns, values.indexOf(0)));
    },
  ];
}

/** As in SQL, a key with a null in it repeats nothing. */
async function findRepeats(check: Check & { unique: string[] }, grouper: Grouper, fail: Failing) {
  for await (const { rowCount, columns } of grouper.results()) {
    const counts = (columns.at(-1) as NumericColumn).values;
    let repeats = 0;
    let first = -1;
    for (let row = 0; row < rowCount; row++) {
      if (counts[row] === 1 || columns.some((column) => isNullAt(column, row))) continue;
      repeats += counts[row]! - 1;
      if (first < 0) first = row;
    }
    if (repeats > 0)
      fail(check, `${listed(check.unique)} is unique`, repeats, shownCells(check.unique, columns, first));
  }
}

function compareRowCount(check: Check & { rowCountWithin: number }, rowCount: number, context: StepContext) {
  const { lastRowCount, later, report } = context;
  // On the way to a later lens, the last version is that of another dataset.
  if (lastRowCount === undefined || later.filter(({ type }) => type === 'lens').length > 1) return;
  if (Math.abs(rowCount - lastRowCount) <= check.rowCountWithin * lastRowCount * (1 + 1e-12)) return;
  const share = check.rowCountWithin.toLocaleString('en', { style: 'percent', maximumFractionDigits: 4 });
  const [now, last] = [rowCount, lastRowCount].map((count) => count.toLocaleString('en'));
  const message = `The row count of ${now} is not within ${share} of the last version's ${last}.`;
  if (check.onFailure !== 'warn') throw new Fault('check-failed', message);
  report.warnings.push(message);
}

export const checks: StepRunner<'checks'> = (step, input, context) => {
  const { report, workspace } = context;
  const { schema } = input;
  const fail: Failing = ({ onFailure }, rule, count, example) => {
    if (count === 0) return;
    if (onFailure !== 'warn') {
      throw new Fault('check-failed', `A row failed the check that ${rule}${example ? ` (${example})` : ''}.`);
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

  const state = stateOf(context.state, { rowCount: 0, ended: false, finished: 0, groupers: uniques.map(() => ({})) });
  const tallies = uniques.map((check, at) => {
    const grouping = { keyCount: check.unique.length, argumentTypes: [], aggregations: [{ name: 'count' as const }] };
    const positions = check.unique.map((name) => positionOf(schema, name));
    return { check, positions, grouper: new Grouper(grouping, state.groupers[at]!, workspace, report) };
  });
  return {
    schema,
    async *batches() {
      if (!state.ended) {
        for await (const batch of tested.batches()) {
          state.rowCount += batch.rowCount;
          for (const { grouper, positions } of tallies)
            await grouper.add(grouper.partials(columnsAt(batch, positions))[0]!);
          yield batch;
        }
        state.ended = true;
      }
      for (const { check, grouper } of tallies.slice(state.finished)) {
        await findRepeats(check, grouper, fail);
        state.finished++;
      }
      for (const check of rowCounts) compareRowCount(check, state.rowCount, context);
    },
  };
};
