import { isNumberType } from '../../core/columns/cast.ts';
import type { Batch, Column, Field } from '../../core/columns/column.ts';
import { nullCount } from '../../core/columns/range.ts';
import { castInZone } from '../../core/columns/zoned-cast.ts';
import { type CellFailures, type CompiledExpression, maxExamples } from '../../core/expression/expression.ts';
import { quoted } from '../../core/expression/failure.ts';
import { parseNumber } from '../../core/expression/functions/number-format.ts';
import { castError } from '../../core/expression/scalar.ts';
import { quoteName } from '../../core/expression/tree.ts';
import { Fault } from '../../core/fault.ts';
import { addCount, addExample, describeUnconverted, type StepReport } from '../../core/recipe/step-report.ts';
import type { RecipeStep } from '../../core/recipe/step-rules.ts';
import type { Remedy } from '../../core/remedy.ts';

const noFailures = (): CellFailures => ({ count: 0, examples: [] });

function describeExample({ cause, cells }: CellFailures['examples'][number]) {
  const shown = cells.filter(([name]) => !name.startsWith('\u0000'));
  const where = shown.map(([name, cell]) => `${quoteName(name)} = ${JSON.stringify(cell)}`).join(', ');
  return where ? `${cause} (${where})` : cause;
}

/** Finds the text cell that a formula's failure message quotes, among the cells that the formula read. */
function failedText({ cause, cells }: CellFailures['examples'][number]) {
  const found = cells.find(([, cell]) => typeof cell === 'string' && cause.includes(quoted(cell)));
  return found ? [{ column: found[0], text: found[1] as string }] : [];
}

/** Suggests a decimal mark for a `retype` step, which needs one to read amounts such as $1,000.00. */
function amountRemedies(step: RecipeStep, texts: { text: string }[]): Remedy[] {
  if (step.type !== 'retype' || step.decimalMark || !isNumberType(step.to) || texts.length === 0) return [];
  const example = texts[0]!.text;
  return ['.', ',']
    .filter((mark) => texts.every(({ text }) => parseNumber(text, mark) !== undefined))
    .map((decimalMark) => ({
      label: `Read ${quoted(example)} as ${parseNumber(example, decimalMark)}, and other amounts likewise`,
      change: { decimalMark },
    }));
}

/**
 * Handles the cells that fail in one step. A value that cannot be converted stops the run at once, so no cache, segment
 * or partition ever holds a result with a lost value. A preview lists such values instead.
 */
export function trackFailures(step: RecipeStep, at: number, report: StepReport, timeZone: string, isPreview = false) {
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
    const texts = failures.examples.flatMap(failedText);
    const leaveEmpty = { label: 'Leave values that cannot be converted empty', change: { onError: 'empty' } };
    const remedies = [...amountRemedies(step, texts), leaveEmpty].map((remedy) => ({ ...remedy, projectStep: at }));
    throw new Fault(
      'conversion-failed',
      `At least ${describeUnconverted(report.unconverted)}. Correct the data, or set this step to leave such cells empty (\`onError: empty\`).`,
      { remedies, unconverted: texts[0] },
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
        unconverted.examples.push({
          row,
          cause: `${castError(column, row, to)} It goes into "${to.name}".`,
          cells: [],
        });
      });
      addUnconverted(unconverted);
      return converted;
    },
  };
}
