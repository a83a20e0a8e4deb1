import type { ColumnProfile } from '../../../../core/api/responses/datasets.ts';
import { columnFromCells } from '../../../../core/columns/build.ts';
import { isNumberType } from '../../../../core/columns/cast.ts';
import { cellToText, type JsonCell } from '../../../../core/columns/cell.ts';
import type { Field, NumericColumn } from '../../../../core/columns/column.ts';
import { parseExpression } from '../../../../core/expression/parse.ts';
import { quoteName } from '../../../../core/expression/tree.ts';
import { parseNumeral } from '../../../../core/expression/value.ts';

// Builds filter expressions from what the user clicks or chooses. A facet is a column with the values picked in it.

export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;

const toLiteral = ({ type }: Field, text: string) =>
  type === 'text'
    ? quoteText(text)
    : type === 'date' || type === 'timestamp'
      ? `${type} ${quoteText(text)}`
      : /^-?Inf/.test(text)
        ? `to_number(${quoteText(text)})`
        : text;

export function andConditions(first: string, second: string): string {
  if (first.trim() === '') return second;
  const { tree } = parseExpression(first);
  return `${tree?.kind === 'call' && tree.name === 'or' ? `(${first})` : first} and ${second}`;
}

/** A value or range of one column, with the expression (`test`) that matches its rows. */
export type FacetValue = { label: string; literal?: string; test: string };
export type Facet = { field: Field; selectedValues: FacetValue[] };

export function facetValue(field: Field, cell: JsonCell): FacetValue {
  const name = quoteName(field.name);
  if (cell === null) return { label: 'null', test: `${name} is null` };
  const literal = toLiteral(field, String(cell));
  return { label: cell === '' ? 'empty' : String(cell), literal, test: `${name} = ${literal}` };
}

/** The significant digits with which each of a histogram's edges is written to within a tenth of a bar's width. */
function digitsToTellApart(edges: number[]): number {
  const tolerance = (edges.at(-1)! - edges[0]!) / edges.length / 10;
  let digits = 4;
  while (digits < 17 && edges.some((edge) => Math.abs(Number(edge.toPrecision(digits)) - edge) > tolerance)) digits++;
  return digits;
}

/**
 * Returns one facet value for each histogram bar, which matches exactly the values that the bar counts. The first and
 * last ranges are open-ended, because the full data may go beyond the sample. Returns undefined if the column has few
 * enough values to list, or if its numbers are too large for exact bounds.
 */
export function histogramBins(profile: ColumnProfile): (FacetValue & { rows: number })[] | undefined {
  const { histogram, type, scale = 0, distinct, top } = profile;
  if (!histogram || distinct <= top.length) return undefined;
  const [min, max] = (columnFromCells(profile, [profile.min, profile.max]) as NumericColumn).values as unknown as [
    number,
    number,
  ];
  const isDiscrete = type !== 'number';
  if (isDiscrete && Math.max(-min, max) > Number.MAX_SAFE_INTEGER / 2) return undefined;
  const binsPerUnit = histogram.length / (max - min);
  const formatUnits = (units: number) =>
    cellToText({ type, scale, values: Float64Array.of(units) } as NumericColumn, 0)!;
  /** Finds the smallest value in a bin by bisection, using the same formula that assigned values to bins. */
  function binStart(bin: number) {
    const isIn = (value: number) => Math.floor((value - min) * binsPerUnit) >= bin;
    let [below, within] = [min, max];
    for (;;) {
      const middle = isDiscrete ? Math.floor((below + within) / 2) : below / 2 + within / 2;
      if (middle === below || middle === within) return within;
      if (isIn(middle)) within = middle;
      else below = middle;
    }
  }
  const starts = histogram.map((_, bin) => (bin === 0 ? min : binStart(bin)));
  const name = quoteName(profile.name);
  const digits = digitsToTellApart([...starts, max]);
  const formatShort = (units: number) => (isDiscrete ? formatUnits(units) : String(Number(units.toPrecision(digits))));
  return histogram.flatMap((rows, bin) => {
    const [start, next] = [starts[bin]!, starts[bin + 1]];
    if (next === start) return [];
    const end = next === undefined ? max : isDiscrete ? next - 1 : next;
    const bounds = [
      bin > 0 && `${name} >= ${toLiteral(profile, formatUnits(start))}`,
      next !== undefined && `${name} < ${toLiteral(profile, formatUnits(next))}`,
    ];
    return {
      rows,
      label: end === start ? formatShort(start) : `${formatShort(start)} to ${formatShort(end)}`,
      test: bounds.filter(Boolean).join(' and '),
    };
  });
}

function facetTests({ field, selectedValues }: Facet): string[] {
  const listed = selectedValues.flatMap(({ literal }) => literal ?? []);
  if (listed.length < 2) return selectedValues.map(({ test }) => test);
  return [
    `${quoteName(field.name)} in (${listed.join(', ')})`,
    ...selectedValues.flatMap(({ literal, test }) => (literal === undefined ? test : [])),
  ];
}

/** Combines the values of each facet with `or`, and the facets with `and`. */
export const facetsCondition = (facets: Facet[]) =>
  facets
    .map(facetTests)
    .map((tests) => (tests.length > 1 && facets.length > 1 ? `(${tests.join(' or ')})` : tests.join(' or ')))
    .join(' and ');

/** Unlike `not`, this negation keeps the rows for which the condition is null. */
export const negateCondition = (condition: string) => `(${condition}) is not true`;

export function toggleFacetValue(facets: Facet[], field: Field, value: FacetValue): Facet[] {
  const at = facets.findIndex((facet) => facet.field.name === field.name);
  if (at < 0) return [...facets, { field, selectedValues: [value] }];
  const others = facets[at]!.selectedValues.filter(({ test }) => test !== value.test);
  const selectedValues = others.length < facets[at]!.selectedValues.length ? others : [...others, value];
  return selectedValues.length > 0 ? facets.with(at, { field, selectedValues }) : facets.toSpliced(at, 1);
}

interface Operator {
  label: string;
  takesValue: boolean;
  /** Returns the condition, or undefined if `text` is not a valid value of the column's type. */
  write(name: string, text: string): string | undefined;
}

function typedLiteral(field: Field, text: string): string | undefined {
  if (field.type === 'text') return quoteText(text);
  const trimmed = text.trim();
  if (isNumberType(field.type)) return parseNumeral(trimmed) === undefined ? undefined : trimmed;
  const read = cellToText(
    columnFromCells(field, [trimmed], () => undefined),
    0,
  );
  return read === null ? undefined : toLiteral(field, read);
}

export function operatorsFor(field: Field): Operator[] {
  const withValue = (label: string, write: (name: string, literal: string) => string): Operator => ({
    label,
    takesValue: true,
    write(name, text) {
      // A date without a time matches that whole day, not only its midnight.
      const byDay = field.type === 'timestamp' && !/:|\dT\d/.test(text);
      const literal = typedLiteral(byDay ? { ...field, type: 'date' } : field, text);
      return literal && write(byDay ? `to_date(${name})` : name, literal);
    },
  });
  const comparisons = (table: Record<string, string>) =>
    Object.entries(table).map(([label, operator]) =>
      withValue(label, (name, literal) => `${name} ${operator} ${literal}`),
    );
  const withoutValue = (...labels: string[]) =>
    labels.map((label): Operator => ({ label, takesValue: false, write: (name) => `${name} ${label}` }));
  const calls = ['contains', 'starts_with', 'ends_with'].map((call) =>
    withValue(call.replace('_', ' '), (name, literal) => `${call}(${name}, ${literal})`),
  );
  const equality = comparisons({ is: '=', 'is not': 'is distinct from' });
  const order = comparisons(
    isNumberType(field.type)
      ? { 'is more than': '>', 'is at least': '>=', 'is less than': '<', 'is at most': '<=' }
      : { 'is after': '>', 'is on or after': '>=', 'is before': '<', 'is on or before': '<=' },
  );
  const typeOperators =
    field.type === 'boolean'
      ? withoutValue('is true', 'is false')
      : [...equality, ...(field.type === 'text' ? calls : order)];
  return [...typeOperators, ...withoutValue('is null', 'is not null')];
}
