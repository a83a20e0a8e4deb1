import { z } from 'zod';
import { commonCellType } from '../../columns/cast.ts';
import type { CellType, Field, Schema } from '../../columns/column.ts';
import { mapFields } from '../column-mapper.ts';
import { allOrNone, constantFor } from '../derived-columns.ts';
import {
  byColumn,
  cellValue,
  columnName,
  columnNames,
  expressionText,
  onError,
  stepRule,
  stepSchema,
} from '../step-rule.ts';
import type { StepScope } from '../step-scope.ts';
import { groupLayout } from './group.ts';

const definition = stepSchema('pivot', {
  by: columnNames.optional(),
  /** Each distinct value of this column becomes one output column per aggregate. */
  column: columnName,
  aggregates: byColumn(expressionText),
  /** The values that become columns. If set, the output columns do not depend on the data. */
  values: z.array(cellValue.nullable()).min(1).max(2000).optional(),
  onError,
});
type Pivot = z.infer<typeof definition>;

/** The group step that a pivot runs before it spreads the values into columns. */
export const pivotGrouping = ({ by = [], column, aggregates }: Pivot) => ({
  type: 'group' as const,
  by: [...by, column],
  aggregates,
});

const maxLabelLength = 200;

/** The output columns: the keys, and then one column for each value and aggregate. */
export function pivotSchema(keys: Schema, aggregates: Schema, values: (string | null)[]): Schema {
  const taken = new Set(keys.map(({ name }) => name));
  const made = values.flatMap((value) => {
    const label =
      value === null ? '(null)' : [...value.replace(/\p{Cc}+/gu, ' ').trim()].slice(0, maxLabelLength).join('');
    return aggregates.map((field) => {
      const preferred = (label || '(empty)') + (aggregates.length > 1 ? `_${field.name}` : '');
      let name = preferred;
      for (let copy = 2; taken.has(name); copy++) name = `${preferred}_${copy}`;
      taken.add(name);
      return { ...field, name };
    });
  });
  return [...keys, ...made];
}

/** The listed values as text, and the type in which they are compared with the column. */
function listedValues(values: NonNullable<Pivot['values']>, field: Field, scope: StepScope) {
  const constants = allOrNone(
    values.map((value, at) =>
      value === null ? { type: field as CellType, text: null } : constantFor(field, value, scope, ['values', at]),
    ),
  );
  return (
    constants && {
      texts: constants.map(({ text }) => text),
      type: constants.reduce<CellType>((common, { type }) => commonCellType(common, type)!, field),
    }
  );
}

export function pivotLayout(step: Pivot, scope: StepScope) {
  const { by = [], column, values } = step;
  if (Object.keys(step.aggregates).length === 0) return scope.issue(['aggregates'], 'Name at least one aggregate.');
  if (by.includes(column))
    return scope.issue(['column'], `"${column}" is already among the columns that make the rows (\`by\`).`);
  const field = scope.column(column, ['column']);
  const grouped = groupLayout({ ...pivotGrouping(step), ...(!field && { by }) }, scope);
  const listed = field && values && listedValues(values, field, scope);
  if (!field || !grouped || scope.issues.length > 0) return undefined;
  const { schema, formulas } = grouped;
  return { keys: schema.slice(0, by.length), field, aggregates: schema.slice(by.length + 1), formulas, listed };
}

export const pivot = stepRule({
  definition,
  output(step, scope) {
    const layout = pivotLayout(step, scope);
    return layout?.listed && pivotSchema(layout.keys, layout.aggregates, layout.listed.texts);
  },
  mapColumns: (step, { read, list, aggregates }) => mapFields(step, { by: list, column: read, aggregates }),
});
