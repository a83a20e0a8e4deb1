import { z } from 'zod';
import { isBlank } from '../../columns/blank.ts';
import { commonCellType } from '../../columns/cast.ts';
import { type CellType, toCellType } from '../../columns/column.ts';
import { mapFields } from '../column-mapper.ts';
import { columnName, columnNames, onError, stepRule, stepSchema } from '../step-rule.ts';
import { checkDistinctNames, type StepScope } from '../step-scope.ts';

const definition = stepSchema('unpivot', {
  /** The columns that become rows. Or set `keep` to the columns that stay, and all other columns become rows. */
  columns: columnNames.min(1).optional(),
  keep: columnNames.optional(),
  nameColumn: columnName.optional(),
  valueColumn: columnName.optional(),
  keepNulls: z.boolean().optional(),
  onError,
});

const defaultNames = { nameColumn: 'name', valueColumn: 'value' };

export function unpivotLayout(step: z.infer<typeof definition>, scope: StepScope) {
  const { columns, keep, nameColumn = defaultNames.nameColumn, valueColumn = defaultNames.valueColumn } = step;
  if (!columns === !keep)
    return scope.issue([], 'Give the columns to turn into rows (`columns`), or those to keep (`keep`).');
  for (const [at, name] of keep?.entries() ?? []) scope.columnOf(scope.input, name, ['keep', at]);
  const names = columns ?? scope.input?.map(({ name }) => name).filter((name) => !keep!.includes(name));
  const folded = names && scope.columns(names, ['columns']);
  if (!folded || scope.issues.length > 0) return undefined;
  if (folded.length === 0) return scope.issue(['keep'], 'No column is left to turn into rows.');
  const nonBlank = folded.filter((field) => !isBlank(field));
  const type = nonBlank.reduce<CellType>(
    (common, field) => commonCellType(common, field) ?? { type: 'text' },
    toCellType(nonBlank[0] ?? folded[0]!),
  );
  if (type.type === 'text' && nonBlank.some((field) => field.type !== 'text')) {
    const cause =
      nonBlank.find((field) => field.type === 'text') ?? nonBlank.find((field) => !commonCellType(nonBlank[0]!, field));
    scope.textSources.set(valueColumn, `"${cause!.name}"`);
  }
  const kept = scope.input!.filter((field) => !folded.includes(field));
  const schema = checkDistinctNames(
    [...kept, { name: nameColumn, type: 'text' }, { name: valueColumn, ...type }],
    [
      [nameColumn, ['nameColumn']],
      [valueColumn, ['valueColumn']],
    ],
    scope,
  );
  return schema && { folded, schema };
}

export const unpivot = stepRule({
  definition,
  rowWise: () => true,
  output: (step, scope) => unpivotLayout(step, scope)?.schema,
  mapColumns(step, { list, add }) {
    const mapped = mapFields(step, { columns: list, keep: list });
    for (const [field, byDefault] of Object.entries(defaultNames) as ['nameColumn' | 'valueColumn', string][]) {
      const name = add(step[field] ?? byDefault);
      if (step[field] !== undefined || name !== byDefault) mapped[field] = name;
    }
    return mapped;
  },
});
