import { isNullAt } from '../../../core/columns/cell.ts';
import type { Batch, Column } from '../../../core/columns/column.ts';
import { sliceBatch, takeBatch } from '../../../core/columns/select.ts';
import { firstRows, type Groups, groupRows } from '../../keys/key-index.ts';
import { ascendingRows } from '../../keys/radix-sort.ts';
import { rowsWhere } from '../../library/row-days.ts';
import { integerColumn } from '../../spill/ordinals.ts';
import { counts } from './reductions.ts';

const sampleRows = 4096;

/** Keys, values that are not null, and how often each pair came up. A pair may be listed more than once. */
export function tally(keys: Column[], { ids }: Groups, values: Column): Batch {
  const rowCount = ids.length;
  const columns = [integerColumn(new Float64Array(ids)), values];
  const sample = sliceBatch({ rowCount, columns }, 0, sampleRows);
  const seldomRepeats = groupRows(sample.columns, sample.rowCount).count > 0.97 * sampleRows;
  const pairs = seldomRepeats ? { ids: ascendingRows(rowCount), count: rowCount } : groupRows(columns, rowCount);
  const firsts = firstRows(pairs);
  const given = { rowCount, columns: [...keys, values] };
  const listed = seldomRepeats ? given : takeBatch(given, firsts);
  const all = { rowCount: pairs.count, columns: [...listed.columns, counts(undefined, pairs)] };
  const filled = rowsWhere(pairs.count, (pair) => !isNullAt(values, firsts[pair]!));
  return filled.length === pairs.count ? all : takeBatch(all, filled);
}
