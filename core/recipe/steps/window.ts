import { z } from 'zod';
import { type AggregateName, functionKey } from '../aggregates.ts';
import { mapFields, mapPairs } from '../column-mapper.ts';
import { type CallMatcher, formulaFields, literalValue, matchAggregate, splitFormulas } from '../formulas.ts';
import {
  byColumn,
  columnNames,
  expressionText,
  normalizeSortKeys,
  onError,
  sortKeys,
  stepRule,
  stepSchema,
} from '../step-rule.ts';
import { type StepScope, withField } from '../step-scope.ts';

const maxOffset = 10_000;
const offset = z.int().min(0).max(maxOffset).optional();

const definition = stepSchema('window', {
  by: columnNames.optional(),
  order: sortKeys.optional(),
  /** The rows that aggregates cover. By default `running` when there is an order, and else `all`. */
  over: z.union([z.enum(['running', 'all']), z.strictObject({ before: offset, after: offset })]).optional(),
  columns: byColumn(expressionText),
  onError,
});
type WindowStep = z.infer<typeof definition>;

const rankings = ['row_number', 'rank', 'dense_rank'] as const;
const framedAggregates = ['count', 'sum', 'average', 'min', 'max'] as const;
export type WindowFunctionName = (typeof rankings)[number] | (typeof framedAggregates)[number] | 'lag' | 'lead';

export const windowFrame = ({ over, order }: WindowStep) => over ?? (order?.length ? 'running' : 'all');

const windowMatcher =
  (step: WindowStep): CallMatcher<AggregateName | WindowFunctionName> =>
  (call) => {
    const { name, args } = call;
    const ranking = rankings.find((known) => functionKey(known) === functionKey(name));
    if (ranking) {
      if (args.length > 0) return `${name}() takes no arguments; it follows the step's order.`;
      if (ranking !== 'row_number' && !step.order?.length) return `${name}() needs an order to rank by.`;
      return { name: ranking, returns: () => ({ type: 'integer' }) };
    }
    if (name === 'lag' || name === 'lead') {
      const distance = args.length === 1 ? 1 : args.length === 2 ? literalValue(args[1]) : undefined;
      return typeof distance === 'number' && Number.isInteger(distance) && distance <= maxOffset
        ? { name, distance, returns: (argument) => argument }
        : `Write ${name}(column) or ${name}(column, rows), with a whole number of rows up to 10,000.`;
    }
    const match = matchAggregate(call);
    if (typeof match !== 'object' || windowFrame(step) === 'all') return match;
    return framedAggregates.some((framed) => framed === match.name)
      ? match
      : `${name}() works only over the whole group (\`over: all\`). Running and sliding windows have ${framedAggregates.join(', ')}.`;
  };

export function windowLayout(step: WindowStep, scope: StepScope) {
  const keys = scope.columns(step.by ?? [], ['by']);
  const order = normalizeSortKeys(step.order);
  const sorted = scope.sortColumns(order, ['order']);
  const formulas = splitFormulas(step.columns, 'columns', windowMatcher(step), scope);
  if (Object.keys(step.columns).length === 0) scope.issue(['columns'], 'Name at least one column to work out.');
  const fields = formulaFields(formulas, scope.input, 'columns', scope);
  return keys && sorted && fields && { keys, order, formulas, fields };
}

export const window = stepRule({
  definition,
  output: (step, scope) => windowLayout(step, scope)?.fields.reduce(withField, scope.input!),
  mapColumns: (step, { write, list, order, formula }) =>
    mapFields(step, { by: list, order, columns: (pairs) => mapPairs(pairs, write, formula) }),
});
