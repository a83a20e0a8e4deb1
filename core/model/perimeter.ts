import { z } from 'zod';
import { columnName, name } from './name.ts';

export const maxListedValues = 10_000;

export const listedValues = z
  .array(z.union([z.string().max(1000), z.number(), z.boolean(), z.null()]))
  .max(maxListedValues);
export type ListedValues = z.infer<typeof listedValues>;

/** The values in a column of another dataset. `datasetColumn` defaults to `column`. */
export const columnReference = z.strictObject({
  column: columnName,
  dataset: name,
  datasetColumn: columnName.optional(),
});
export type ColumnReference = z.infer<typeof columnReference>;

/** A perimeter is a filter on one column, which limits the rows that a step loads. */
export const perimeter = z.union(
  [
    z.strictObject({ column: columnName, values: listedValues }),
    columnReference,
    z.strictObject({ column: columnName, dateRange: z.literal(true) }),
    z.strictObject({ column: columnName, lastDays: z.int().min(1).max(36_600) }),
  ],
  'A perimeter has a column and one of: a list of values, a dataset, the date range (`dateRange: true`) or a number of days (`lastDays`).',
);
export type PerimeterPreference = z.infer<typeof perimeter>;

/** A resolved perimeter, which limits a load to the rows with these values or in this inclusive range of days. */
export type ColumnFilter = { column: string; values: ListedValues } | { column: string; from: string; to: string };

export const addNewOnlyPerimeterMessage =
  'The mode add-new-only would count a source as loaded though only its rows inside the perimeter are. ' +
  'Use add-new-and-replace-modified, which reads it again when the perimeter changes.';
