import type { JsonCell } from '../../../core/columns/cell.ts';

type Change = { before: JsonCell[]; after: JsonCell[] };

/**
 * The positions of the columns in the order in which to show changed rows: the column that tells which row it is, the
 * columns in which a cell changed, and the rest. In a wide table the changes would otherwise be out of sight.
 */
export function changedFirst(names: string[], changes: Change[], identifier = names[0]): number[] {
  const rank = (at: number) =>
    names[at] === identifier ? 0 : changes.some(({ before, after }) => before[at] !== after[at]) ? 1 : 2;
  const ranks = names.map((_, at) => rank(at));
  return [...names.keys()].sort((one, other) => ranks[one]! - ranks[other]!);
}
