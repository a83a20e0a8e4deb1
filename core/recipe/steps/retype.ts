import { z } from 'zod';
import { canCast, isNumberType, isTemporalType } from '../../columns/cast.ts';
import { columnTypes, type Field } from '../../columns/column.ts';
import { maxDecimalDigits } from '../../columns/exact.ts';
import type { Node } from '../../expression/tree.ts';
import { mapColumnList } from '../column-mapper.ts';
import { allOrNone, call, type Deriver, derive, derivedOutput, literal, reference } from '../derived-columns.ts';
import { columnNames, onError, stepRule, stepSchema } from '../step-rule.ts';
import type { StepScope } from '../step-scope.ts';

const format = z.string().min(1).max(200);

const definition = stepSchema('retype', {
  columns: columnNames.min(1),
  to: z.enum(columnTypes),
  /** Digits after the point of a decimal. */
  scale: z.int().min(0).max(maxDecimalDigits).optional(),
  /** From text: date formats, of which the first that fits is used. To text: the date or number format to write. */
  format: z.union([format, z.array(format).min(1).max(20)]).optional(),
  /** Reads numbers as people write them, with groups of digits, currency signs and percentages. */
  decimalMark: z.enum(['.', ',']).optional(),
  onError,
});
type Retype = z.infer<typeof definition>;

const digitsInDouble = 15;

const cast = ({ to, scale }: Retype, value: Node) =>
  to === 'decimal' ? call('to_decimal', value, literal(scale!)) : call(`to_${to}`, value);

/** `parse_number` returns a double, so it only validates a longer numeral, whose digits are then cast exactly. */
function parseFormattedNumber(step: Retype, text: Node): Node {
  const parsed = call('parse_number', text, literal(step.decimalMark!));
  if (step.to === 'number') return parsed;
  const extras = `[\\p{Sc}\\p{Z}'’${step.decimalMark === '.' ? ',' : '.'}]`;
  const numeral = call(
    'replace',
    call('regex_replace', text, literal(extras), literal('')),
    literal(','),
    literal('.'),
  );
  const isShort = call('<=', call('length', call('digits', text)), literal(digitsInDouble));
  return call('if', call('or', isShort, call('is_error', parsed)), cast(step, parsed), cast(step, numeral));
}

/** A column that is not text is cast, not parsed, so the step still works if the source starts to supply types. */
function conversion(step: Retype, field: Field): Node {
  const value = reference(field.name);
  const formats = [step.format ?? []].flat().map(literal);
  if (field.type !== 'text') {
    if (step.to !== 'text' || formats.length === 0) return cast(step, value);
    return call(isTemporalType(field.type) ? 'format_date' : 'format_number', value, formats[0]!);
  }
  if (step.decimalMark) return parseFormattedNumber(step, value);
  return formats.length > 0 && step.to !== 'text' ? call(`parse_${step.to}`, value, ...formats) : cast(step, value);
}

function checkOptions({ to, scale, format, decimalMark }: Retype, scope: StepScope) {
  if ((to === 'decimal') !== (scale !== undefined)) {
    scope.issue(['scale'], to === 'decimal' ? 'Say how many digits follow the point.' : 'Only a decimal has a scale.');
  }
  if (decimalMark && !isNumberType(to)) scope.issue(['decimalMark'], 'This goes only with a type of number.');
  if (format && to !== 'text' && !isTemporalType(to)) {
    scope.issue(
      ['format'],
      'A format goes with date, timestamp or text. To read numbers, say how they are written (`decimalMark`).',
    );
  }
  if (to === 'text' && Array.isArray(format) && format.length > 1) scope.issue(['format'], 'Text takes one format.');
}

export const retypeColumns: Deriver<Retype> = (step, scope) => {
  checkOptions(step, scope);
  const fields = scope.columns(step.columns, ['columns']);
  if (scope.issues.length > 0) return undefined;
  return allOrNone(
    fields?.map((field, at) =>
      canCast(field, { type: step.to })
        ? derive(field.name, conversion(step, field), scope, step.format ? ['format'] : ['columns', at])
        : scope.issue(
            ['columns', at],
            `"${field.name}" is of type ${field.type}, which does not convert to ${step.to}. Retype it to text first.`,
          ),
    ),
  );
};

export const retype = stepRule({
  definition,
  rowWise: () => true,
  output: derivedOutput(retypeColumns),
  mapColumns: mapColumnList,
});
