import { type Cells, isBlank } from '../../typing/cells.ts';
import type { Place, Row, Splitter } from './splitter.ts';

/** The spans of a chunk's cells, column by column: a cell's slot is `column * capacity + row`. */
export class RowTable {
  readonly width: number;
  readonly capacity: number;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly rowStarts: Int32Array;
  readonly lines: Float64Array;
  count = 0;
  /** The slots of cells that hold escapes. */
  readonly escaped: number[] = [];

  constructor(width: number, capacity: number) {
    this.width = width;
    // An odd stride keeps the columns from competing for the same lines of the processor's cache.
    this.capacity = capacity | 1;
    this.starts = new Int32Array(width * this.capacity);
    this.ends = new Int32Array(width * this.capacity);
    this.rowStarts = new Int32Array(this.capacity);
    this.lines = new Float64Array(this.capacity);
  }

  /** Takes a row's cells from `margin` on. Those that it lacks are null. */
  add(row: Row, margin: number, { at, line }: Place): void {
    for (let column = 0, slot = this.count; column < this.width; column++, slot += this.capacity) {
      const cell = margin + column;
      const isPresent = cell < row.count;
      this.starts[slot] = isPresent ? row.starts[cell]! : 0;
      this.ends[slot] = isPresent ? row.ends[cell]! : 0;
      if (isPresent && row.escaped[cell]) this.escaped.push(slot);
    }
    this.rowStarts[this.count] = at;
    this.lines[this.count++] = line;
  }

  /** The number of columns up to the last that holds a value, and at least `known`. */
  usedWidth(bytes: Uint8Array, known: number): number {
    for (let width = this.width; width > known; width--) {
      const first = (width - 1) * this.capacity;
      for (let slot = first; slot < first + this.count; slot++)
        if (!isBlank(bytes, this.starts[slot]!, this.ends[slot]!)) return width;
    }
    return known;
  }

  /** Removes escapes from the bytes, in place. The cells are good until rows are added again. */
  cells(bytes: Uint8Array, splitter: Splitter): Cells[] {
    const { starts, ends, capacity, count } = this;
    for (const slot of this.escaped) ends[slot] = splitter.unescape!(bytes, starts[slot]!, ends[slot]!);
    this.escaped.length = 0;
    return Array.from({ length: this.width }, (_, column) => ({
      bytes,
      starts: starts.subarray(column * capacity, column * capacity + count),
      ends: ends.subarray(column * capacity, column * capacity + count),
    }));
  }
}
