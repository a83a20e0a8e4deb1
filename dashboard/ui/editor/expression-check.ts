import { batchFromRows } from '../../../core/columns/build.ts';
import { canCast } from '../../../core/columns/cast.ts';
import { cellToText, type JsonCell } from '../../../core/columns/cell.ts';
import type { Schema } from '../../../core/columns/column.ts';
import { type CellFailures, checkExpression, compileExpression } from '../../../core/expression/expression.ts';
import { checkFormula, evaluateFormula } from '../../../core/expression/formula.ts';
import { cellTypeOf, isScalarType, scalarTypeOf } from '../../../core/expression/scalar.ts';
import { checkTemplate, renderTemplate } from '../../../core/expression/template.ts';
import type { ExpressionIssue } from '../../../core/expression/tree.ts';
import { typeName, type Value, type ValueType, valueToText } from '../../../core/expression/value.ts';
import { Fault } from '../../../core/fault.ts';

/** The names that an expression may use. If `columns` is set, the expression is evaluated once for each row. */
export interface Scope {
  columns?: Schema;
  variables?: Record<string, ValueType>;
  /** If true, unknown names are accepted as variables. A preceding script step may have set any variable. */
  isOpen?: boolean;
  /** Extra functions that are valid only in this field, such as aggregates. */
  functions?: { group: string; usage: string; summary: string }[];
}

/** Example data on which to evaluate the expression. No result is shown if a variable that it reads is missing here. */
export interface Sample {
  /** Cells in the order of the scope's columns. */
  rows?: JsonCell[][];
  values?: Record<string, Value>;
  timeZone?: string;
}

export interface CheckOptions {
  scope: Scope;
  expected?: ValueType;
  /** The source is a template: plain text with `${…}` placeholders. */
  template?: boolean;
  sample?: Sample;
}

export interface CheckResult {
  errors: ExpressionIssue[];
  type: ValueType;
  /** The expression's value on each sample row, or its one value if there are no columns. */
  results?: (string | null)[];
  /** The message of an error that occurred while evaluating the sample. */
  failure?: string;
}

const lookUpIn =
  <Member>(record: Record<string, Member> = {}) =>
  (name: string) =>
    Object.hasOwn(record, name) ? record[name] : undefined;

function isAssignable(type: ValueType, expected: ValueType): boolean {
  if (type === 'any' || type === 'null' || expected === 'any' || expected === 'text') return true;
  if (expected === 'boolean' || !isScalarType(type) || !isScalarType(expected))
    return typeName(type) === typeName(expected);
  return canCast(cellTypeOf(type), cellTypeOf(expected));
}

function check(source: string, { scope: { columns, variables, isOpen }, expected, template }: CheckOptions) {
  const typeOf = (name: string) => lookUpIn(variables)(name) ?? (isOpen ? 'any' : undefined);
  if (columns && !template) {
    const found = checkExpression(source, {
      schema: columns,
      variableType: typeOf,
      isCondition: expected === 'boolean',
    });
    return { issues: found.issues, type: scalarTypeOf(found.type), reads: found.variables };
  }
  const found = (template ? checkTemplate : checkFormula)(source, typeOf, Object.keys(variables ?? {}));
  if (!expected || isAssignable(found.type, expected)) return found;
  const expectedText = expected === 'boolean' ? 'true or false' : `of type ${typeName(expected)}`;
  const message = `The result must be ${expectedText}, and this is of type ${typeName(found.type)}.`;
  return { ...found, issues: [{ message, start: 0, end: source.length }] };
}

function evaluateSample(
  source: string,
  { scope: { columns }, expected, template, sample = {} }: CheckOptions,
): Partial<CheckResult> {
  const variable = lookUpIn(sample.values);
  const clock = { now: Date.now(), timeZone: sample.timeZone ?? 'UTC' };
  if (template) return { results: [renderTemplate(source, 'text', variable, clock)] };
  if (!columns) {
    const value = evaluateFormula(source, variable, clock);
    return { results: [value === null ? null : valueToText(value)] };
  }
  const rows = sample.rows ?? [];
  const failures: CellFailures = { count: 0, examples: [] };
  const compiled = compileExpression(source, {
    schema: columns,
    variable,
    isCondition: expected === 'boolean',
    ...clock,
  });
  const column = compiled.evaluate(batchFromRows(columns, rows), failures);
  return { results: rows.map((_, row) => cellToText(column, row)), failure: failures.examples[0]?.cause };
}

/** Checks an expression and evaluates it on the sample, with the same code that the server runs. */
export function checkAndEvaluate(source: string, options: CheckOptions): CheckResult {
  if (source.trim() === '') return { errors: [], type: 'any' };
  const { issues: errors, type, reads } = check(source, options);
  if (errors.length > 0 || reads.some((name) => lookUpIn(options.sample?.values)(name) === undefined))
    return { errors, type };
  try {
    return { errors, type, ...evaluateSample(source, options) };
  } catch (thrown) {
    if (thrown instanceof Fault) return { errors, type, failure: thrown.message };
    throw thrown;
  }
}
