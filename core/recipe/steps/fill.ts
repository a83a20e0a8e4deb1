import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { allOrNone, call, constantFor, type Deriver, derive, derivedOutput, reference } from '../derived-columns.ts';
import { cellValue, columnNames, onError, stepRule, stepSchema } from '../step-rule.ts';

const definition = stepSchema('fill', {
  columns: columnNames.min(1),
  /** Nulls take the nearest value above them (`down`) or below them (`up`), among the rows with the same `by`. */
  direction: z.enum(['down', 'up']).optional(),
  by: columnNames.optional(),
  value: cellValue.optional(),
  onError,
});

export const constantFills: Deriver<z.infer<typeof definition>> = ({ columns, value }, scope) =>
  allOrNone(
    scope.columns(columns, ['columns'])?.map((field) => {
      const constant = constantFor(field, value!, scope, ['value']);
      return constant && derive(field.name, call('coalesce', reference(field.name), constant.tree), scope, ['value']);
    }),
  );

export const fill = stepRule({
  definition,
  rowWise: ({ value }) => value !== undefined,
  output(step, scope) {
    const { columns, direction, by = [], value } = step;
    if ((direction === undefined) === (value === undefined)) return scope.issue([], 'Give a direction or a value.');
    if (!direction) {
      return by.length > 0
        ? scope.issue(['by'], 'This goes only with a direction.')
        : derivedOutput(constantFills)(step, scope);
    }
    scope.columns(columns, ['columns']);
    scope.columns(by, ['by']);
    const both = by.findIndex((name) => columns.includes(name));
    return both < 0 ? scope.input : scope.issue(['by', both], `"${by[both]}" is one of the columns to fill.`);
  },
  mapColumns: (step, { list }) => mapFields(step, { columns: list, by: list }),
});
