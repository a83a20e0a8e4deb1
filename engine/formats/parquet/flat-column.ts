import { columnLength } from '../../../core/columns/cell.ts';
import type { Column } from '../../../core/columns/column.ts';
import { compact } from '../../../core/columns/compact.ts';
import { concatColumns } from '../../../core/columns/concat.ts';
import { slice, take } from '../../../core/columns/select.ts';
import { columnBytes } from '../../../core/columns/size.ts';
import type { ColumnPages, Page, PagePlace } from './column-pages.ts';

/** Gives the rows of one column of a row group, in rising ranges. */
export interface ColumnReader {
  read(start: number, end: number): Promise<Column>;
  /** What a row takes in memory, as of the row `start`. */
  rowBytes(start: number): Promise<number>;
}

/** For each row from `start` to `end`, its place in the page's values, or -1. */
function placesOf({ definitionLevels: levels, picks, values }: Page, start: number, end: number): Int32Array {
  const places = new Int32Array(end - start);
  const isRequired = levels.length === 0;
  let next = isRequired ? start : 0;
  if (!isRequired) for (let row = 0; row < start; row++) next += levels[row]!;
  for (let row = start; row < end; row++) {
    if (!isRequired && levels[row] === 0) places[row - start] = -1;
    else places[row - start] = picks ? picks[next++]! : next++;
  }
  if (next > (picks?.length ?? columnLength(values))) throw new Error('a page is short of values');
  return places;
}

/**
 * Keeps as much of the current page as its share of memory holds. In a very wide file a page is then decoded more
 * than once, which is slower but never runs out of memory.
 */
export class FlatColumn implements ColumnReader {
  readonly #pages: ColumnPages;
  readonly #shareBytes: number;
  #place: PagePlace | undefined;
  #pageStart = 0;
  #kept: { start: number; end: number; column: Column; rowBytes: number } | undefined;

  constructor(pages: ColumnPages, shareBytes: number) {
    this.#pages = pages;
    this.#shareBytes = shareBytes;
  }

  async rowBytes(start: number): Promise<number> {
    return (await this.#keep(start)).rowBytes;
  }

  async read(start: number, end: number): Promise<Column> {
    const pieces: Column[] = [];
    for (let row = start; row < end; ) {
      const kept = await this.#keep(row);
      const stop = Math.min(end, kept.end);
      pieces.push(slice(kept.column, row - kept.start, stop - kept.start));
      row = stop;
    }
    return concatColumns(pieces);
  }

  async #keep(row: number) {
    if (this.#kept && row < this.#kept.end) return this.#kept;
    while (!this.#place || row >= this.#pageStart + this.#place.valueCount) {
      this.#pageStart += this.#place?.valueCount ?? 0;
      this.#place = await this.#pages.next();
      if (!this.#place) throw new Error('a column is short of rows');
    }
    const page = await this.#pages.read(this.#place);
    const { values } = page;
    const { valueCount } = this.#place;
    const valueBytes = columnBytes(values);
    const rowBytes = 8 + (values.type === 'text' || values.exact ? valueBytes / valueCount : 0);
    const first = row - this.#pageStart;
    const count = Math.min(valueCount - first, Math.ceil(this.#shareBytes / rowBytes));
    const column = take(values, placesOf(page, first, first + count));
    const kept = valueBytes > this.#shareBytes ? compact(column) : column;
    this.#kept = { start: row, end: row + count, column: kept, rowBytes };
    return this.#kept;
  }
}
