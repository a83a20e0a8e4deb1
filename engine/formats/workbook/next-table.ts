import { filledCount, holdsLabels, isFilled } from '../../typing/row-shape.ts';
import { kindsOfColumns, meansNothing } from '../../typing/spelling.ts';
import type { Grid } from './sample.ts';

// An empty row inside a table is common, so only a header ends one: a row of labels where the table has values.

/** How many rows after a gap are looked at: a few titles, a header and some rows under it. */
export const rowsToJudge = 9;
const maxTitles = 3;

export const isLabel = (cell: string) =>
  /\p{L}{2}|^\p{L}$|%/u.test(cell) && !/^\s*[-+]?\d/.test(cell) && !meansNothing(cell);

/** Whether a row could be the first after a gap that ends a table. It is a cheap test, before `startsTable`. */
export const mayStartTable = (row: string[]) => filledCount(row) === 1 || holdsLabels(row);

/** Whether the rows after a gap begin another table than the one whose columns have these kinds. */
export function startsTable({ rows, numbers }: Grid, kinds: number[]): boolean {
  const at = rows.findIndex((row) => filledCount(row) > 1);
  const header = rows[at];
  if (!header || at > maxTitles || !holdsLabels(header) || numbers[at + 1] !== numbers[at]! + 1) return false;
  const end = numbers.findIndex((number, index) => index > at && number !== numbers[index - 1]! + 1);
  const below = kindsOfColumns(rows.slice(at + 1, end < 0 ? undefined : end), header.length);
  const columns = [...header.keys()].filter((column) => isFilled(header[column]!));
  const labelled = columns.filter((column) => isLabel(header[column]!));
  const overValues = labelled.filter((column) => kinds[column]);
  if (overValues.length > 0) {
    const hasSameShape = kinds.every((kind, column) => kind === (below[column] ?? 0));
    return !hasSameShape || kinds.every((kind, column) => !kind || labelled.includes(column));
  }
  return labelled.some((column) => below[column]) && !columns.some((column) => kinds[column]);
}
