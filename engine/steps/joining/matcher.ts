import { nullColumn } from '../../../core/columns/build.ts';
import type { Batch } from '../../../core/columns/column.ts';
import { columnsAt, rowsWhere, sliceBatch, take, takeBatch } from '../../../core/columns/select.ts';
import { Fault } from '../../../core/fault.ts';
import { addCount, type StepReport } from '../../../core/recipe/step-report.ts';
import { maxBatchRows } from '../../library/parts/fetched-rows.ts';
import type { JoinSides, Side } from './join-sides.ts';
import { JoinTable, type KeyForm, type RightRows } from './join-table.ts';

export interface JoinOptions {
  sides: JoinSides;
  /** A lookup takes only each key's first row. */
  firstOnly: boolean;
  keepsLeft: boolean;
  keepsRight: boolean;
  maxRows: number;
  batchBytes: number;
  report: StepReport;
  /** Whether each side's batches end in a column of ordinals, which the output then carries as its last column. */
  numbered: boolean;
}

function rowsWithId(ids: Int32Array) {
  const left = new Int32Array(ids.length);
  const right = new Int32Array(ids.length);
  let count = 0;
  for (let row = 0; row < ids.length; row++) {
    left[count] = row;
    right[count] = ids[row]!;
    count += ~ids[row]! >>> 31;
  }
  return { left: left.subarray(0, count), right: right.subarray(0, count) };
}

/** Matches prepared left batches with the right rows that are in memory. */
export class Matcher {
  readonly table: JoinTable;
  #right!: RightRows;

  constructor(private readonly options: JoinOptions) {
    const { sides, firstOnly } = options;
    const stricter = sides.stricterForms.map(
      (form): KeyForm =>
        (batch, side) =>
          form(columnsAt(batch, sides[side].originalKeys).columns),
    );
    this.table = new JoinTable([...stricter, (batch, side) => columnsAt(batch, sides[side].keys).columns], firstOnly);
  }

  /** If `keepsRows` is false, the keys are only counted, and their rows are matched in a later pass. */
  addRight(batch: Batch, keepsRows = true) {
    const { right } = this.options.sides;
    this.table.add(batch, keepsRows ? this.#outputColumns(right, batch) : undefined);
  }

  seal() {
    const columns = this.options.sides.right.outputFields.map((field) => nullColumn(field, 0));
    this.#right = this.table.seal({ rowCount: 0, columns });
  }

  /**
   * Marks in `matchedKeys` the keys that some left row had. When the right rows come in several passes, only the first
   * pass updates the report and yields the unmatched left rows.
   */
  *match(batch: Batch, matchedKeys: Uint8Array, isFirstPass = true): Iterable<Batch> {
    const { sides, keepsLeft, keepsRight, batchBytes } = this.options;
    const ids = this.table.find(batch);
    if (isFirstPass) this.#count(ids);
    if (keepsRight) for (let row = 0; row < ids.length; row++) if (ids[row]! >= 0) matchedKeys[ids[row]!] = 1;
    const left = this.#outputColumns(sides.left, batch);
    const bytesPerRow = 8 * sides.schema.length + 8;
    const capacity = Math.max(1, Math.min(maxBatchRows, Math.floor(batchBytes / bytesPerRow)));
    if (this.#right.hasUniqueKeys) {
      for (let start = 0; start < ids.length; start += capacity) {
        const slice = sliceBatch(left, start, start + capacity);
        const found = ids.subarray(start, start + capacity);
        const rows = (keepsLeft && isFirstPass) || !found.includes(-1) ? undefined : rowsWithId(found);
        if (!rows) yield this.#withRightColumns(slice, found);
        else if (rows.left.length > 0) yield this.#withRightColumns(takeBatch(slice, rows.left), rows.right);
      }
      return;
    }
    const cursor = { row: 0, match: 0 };
    while (cursor.row < ids.length) {
      const [leftRows, rightRows] = this.#pair(ids, cursor, capacity, keepsLeft && isFirstPass);
      if (leftRows.length > 0) yield this.#joinRows(left, leftRows, rightRows);
    }
  }

  /** The right rows that no left row matched. */
  *unmatchedRight(matchedKeys: Uint8Array): Iterable<Batch> {
    const { sides, numbered, report } = this.options;
    const { batch, ids } = this.#right;
    const rows = rowsWhere(batch.rowCount, (row) => !ids.some((form) => matchedKeys[form[row]!] === 1));
    addCount(report, 'unmatchedRight', rows.length);
    for (let start = 0; start < rows.length; start += maxBatchRows / 8) {
      const slice = takeBatch(batch, rows.subarray(start, start + maxBatchRows / 8));
      const { rowCount, columns } = sides.unmatchedRows(slice);
      yield { rowCount, columns: numbered ? [...columns, slice.columns.at(-1)!] : columns };
    }
  }

  #outputColumns({ outputFields }: Side, { rowCount, columns }: Batch): Batch {
    return {
      rowCount,
      columns: [...columns.slice(0, outputFields.length), ...(this.options.numbered ? columns.slice(-1) : [])],
    };
  }

  #count(ids: Int32Array) {
    const { report, firstOnly, keepsLeft, maxRows } = this.options;
    const { counts } = this.table;
    let matched = 0;
    let pairs = 0;
    for (let row = 0; row < ids.length; row++) {
      const count = ids[row]! < 0 ? 0 : counts[ids[row]!]!;
      if (count > 0) matched++;
      pairs += count;
    }
    addCount(report, 'matched', matched);
    addCount(report, 'unmatched', ids.length - matched);
    if (firstOnly) return;
    addCount(report, 'pairs', pairs);
    if (report.counts.pairs! + (keepsLeft ? report.counts.unmatched! : 0) <= maxRows) return;
    throw new Fault(
      'join-too-large',
      `The join would give more than ${maxRows.toLocaleString('en-US')} rows, because rows on one side match many ` +
        'on the other. Add a key column, deduplicate a side, use a lookup, or raise maxRows.',
    );
  }

  /** Returns up to `capacity` pairs of a left and a right row (-1 for none), and advances `cursor`. */
  #pair(ids: Int32Array, cursor: { row: number; match: number }, capacity: number, keepsLeft: boolean) {
    const { starts, order } = this.#right;
    const { counts } = this.table;
    const maxMatches = this.options.firstOnly ? 1 : order.length;
    const leftRows = new Int32Array(capacity);
    const rightRows = new Int32Array(capacity);
    let { row, match } = cursor;
    let count = 0;
    for (; row < ids.length && count < capacity; row++, match = 0) {
      const id = ids[row]!;
      if (id < 0 || counts[id] === 0) {
        leftRows[count] = row;
        rightRows[count] = -1;
        if (keepsLeft) count++;
        continue;
      }
      const start = starts[id]!;
      const matches = Math.min(starts[id + 1]! - start, maxMatches);
      for (; match < matches && count < capacity; match++, count++) {
        leftRows[count] = row;
        rightRows[count] = order[start + match]!;
      }
      if (match < matches) break;
    }
    Object.assign(cursor, { row, match });
    return [leftRows.subarray(0, count), rightRows.subarray(0, count)] as const;
  }

  #joinRows(left: Batch, leftRows: Int32Array, rightRows: Int32Array): Batch {
    const first = leftRows[0]!;
    let run = 0;
    while (run < leftRows.length && leftRows[run] === first + run) run++;
    const rows = run === leftRows.length ? sliceBatch(left, first, first + run) : takeBatch(left, leftRows);
    return this.#withRightColumns(rows, rightRows);
  }

  #withRightColumns({ rowCount, columns }: Batch, rightRows: Int32Array): Batch {
    const { sides } = this.options;
    const brought = this.#right.batch.columns.slice(0, sides.broughtCount).map((column) => take(column, rightRows));
    return { rowCount, columns: columns.toSpliced(sides.left.outputFields.length, 0, ...brought) };
  }
}
