import { isNullAt } from '../../../core/columns/cell.ts';
import type { Batch, Column } from '../../../core/columns/column.ts';
import { nullCount } from '../../../core/columns/range.ts';
import { slice, takeBatch } from '../../../core/columns/select.ts';
import { firstRows, type Groups, groupRows } from '../../keys/key-index.ts';
import { rowsWhere } from '../../library/row-days.ts';
import { integerColumn } from '../../spill/ordinals.ts';
import { counts } from './reductions.ts';

const sampleRows = 4096;

/** Keys, values that are not null, and how often each pair came up. A pair may be listed more than once. */
export function tally(keys: Column[], { ids }: Groups, values: Column): Batch {
  const rowCount = ids.length;
  const pairsIn = (count: number) =>
    groupRows([integerColumn(new Float64Array(ids.subarray(0, count))), slice(values, 0, count)], count);
  const given = { rowCount, columns: [...keys, values] };
  const seldomRepeats = pairsIn(Math.min(sampleRows, rowCount)).count > 0.97 * sampleRows;
  const pairs = seldomRepeats ? undefined : pairsIn(rowCount);
  const listed = pairs ? takeBatch(given, firstRows(pairs)) : given;
  const times = pairs ? counts(undefined, pairs) : integerColumn(new Float64Array(rowCount).fill(1));
  const all = { rowCount: listed.rowCount, columns: [...listed.columns, times] };
  const value = listed.columns.at(-1)!;
  if (nullCount(value) === 0) return all;
  return takeBatch(
    all,
    rowsWhere(all.rowCount, (row) => !isNullAt(value, row)),
  );
}
