import type { Batch, Column, Field } from '../../core/columns/column.ts';
import { nullCount } from '../../core/columns/range.ts';
import { castInZone } from '../../core/columns/zoned-cast.ts';
import { type CellFailures, type CompiledExpression, maxExamples } from '../../core/expression/expression.ts';
import { notValid } from '../../core/expression/scalar.ts';
import { spellName } from '../../core/expression/tree.ts';
import { Fault } from '../../core/fault.ts';
import { addCount, addExample, describeUnconverted, type StepReport } from '../../core/recipe/step-report.ts';
import type { RecipeStep } from '../../core/recipe/step-rules.ts';

const noFailures = (): CellFailures => ({ count: 0, examples: [] });

function describeExample({ cause, cells }: CellFailures['examples'][number]) {
  const shown = cells.filter(([name]) => !name.startsWith('\u0000'));
  const where = shown.map(([name, cell]) => `${spellName(name)} = ${JSON.stringify(cell)}`).join(', ');
  return where ? `${cause} (${where})` : cause;
}

/**
 * What becomes of the cells that fail in one step. A value that cannot be converted stops the run at once, so no cache,
 * segment or partition ever holds a result that has lost one. A preview lists such values instead.
 */
export function failedCellsOf(step: RecipeStep, at: number, report: StepReport, timeZone: string, isPreview = false) {
  function addNulled({ count, examples }: CellFailures) {
    if (count === 0) return;
    addCount(report, 'failedCells', count);
    for (const example of examples) addExample(report, describeExample(example));
  }

  function addUnconverted(failures: CellFailures) {
    addNulled(failures);
    if (failures.count === 0 || ('onError' in step && step.onError === 'empty')) return;
    report.unconverted ??= { count: 0, examples: [] };
    report.unconverted.count += failures.count;
    for (const example of failures.examples) addExample(report.unconverted, describeExample(example));
    if (isPreview) return;
    throw new Fault(
      'conversion-failed',
      `At least ${describeUnconverted(report.unconverted)}. Correct the data, or set "onError: empty" on this step to leave such cells empty.`,
      {
        remedies: [
          { label: 'Leave values that cannot be converted empty', change: { onError: 'empty' }, projectStep: at },
        ],
      },
    );
  }

  return {
    evaluate({ evaluate }: CompiledExpression, batch: Batch): Column {
      const [others, unconverted] = [noFailures(), noFailures()];
      const column = evaluate(batch, others, unconverted);
      addUnconverted(unconverted);
      addNulled(others);
      return column;
    },
    convert(column: Column, to: Field): Column {
      if (to.type === 'text' && column.type !== 'text') {
        addCount(report, 'turnedToText', column.values.length - nullCount(column));
      }
      const unconverted = noFailures();
      const converted = castInZone(column, to, timeZone, (row) => {
        if (unconverted.count++ >= maxExamples) return;
        unconverted.examples.push({ row, cause: `${notValid(column, row, to)} It goes into "${to.name}".`, cells: [] });
      });
      addUnconverted(unconverted);
      return converted;
    },
  };
}
