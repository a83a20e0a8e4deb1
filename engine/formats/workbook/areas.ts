import { workbookTooLarge } from './workbook.ts';

/** A rectangle of cells with its edges included. Rows count from 1 and columns from 0. */
export type Area = { top: number; left: number; bottom: number; right: number };

export const wholeSheet: Area = { top: 1, left: 0, bottom: 2 ** 31 - 1, right: 16_383 };
const maxMerges = 500_000;

export const columnLetters = (column: number): string =>
  (column < 26 ? '' : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

const columnOf = (letters: string) =>
  [...letters].reduce((column, letter) => column * 26 + (letter.charCodeAt(0) & 0x1f), 0) - 1;

/** Parses a reference such as `B3:F90`. */
export function parseArea(text: string): Area | undefined {
  const match = /^([a-z]{1,3})(\d{1,9}):([a-z]{1,3})(\d{1,9})$/i.exec(text.replace(/[$\s]/g, ''));
  if (!match) return undefined;
  const [, left, top, right, bottom] = match;
  const area = { top: Number(top), left: columnOf(left!), bottom: Number(bottom), right: columnOf(right!) };
  return area.top <= area.bottom && area.left <= area.right ? area : undefined;
}

export const areaText = ({ top, left, bottom, right }: Area) =>
  `${columnLetters(left)}${top}:${columnLetters(right)}${bottom}`;

export const contains = ({ top, left, bottom, right }: Area, row: number, column: number) =>
  row >= top && row <= bottom && column >= left && column <= right;

/** A sheet's merged areas, packed into 16 bytes each, since a report may have several on every row. */
export class MergedAreas {
  #edges = new Int32Array(4);
  #count = 0;
  #order: Int32Array | undefined;
  readonly #fileName: string;
  readonly #budget: { left: number };

  /** How many more areas may be added. Sheets whose areas are in memory together share one. */
  static budget = () => ({ left: maxMerges });

  constructor(fileName: string, budget = MergedAreas.budget()) {
    this.#fileName = fileName;
    this.#budget = budget;
  }

  add({ top, left, bottom, right }: Area): void {
    if (bottom < top || right < left || (bottom === top && right === left)) return;
    if (this.#budget.left-- === 0) throw workbookTooLarge(this.#fileName, 'over 500,000 merged areas');
    if (4 * this.#count === this.#edges.length) {
      const edges = new Int32Array(2 * this.#edges.length);
      edges.set(this.#edges);
      this.#edges = edges;
    }
    this.#edges.set([top, left, bottom, Math.min(right, wholeSheet.right)], 4 * this.#count++);
  }

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  /** In the order of their first rows. */
  *[Symbol.iterator](): Generator<Area> {
    const edges = this.#edges;
    this.#order ??= Int32Array.from({ length: this.#count }, (_, index) => 4 * index).sort(
      (one, other) => edges[one]! - edges[other]!,
    );
    for (const at of this.#order)
      yield { top: edges[at]!, left: edges[at + 1]!, bottom: edges[at + 2]!, right: edges[at + 3]! };
  }
}
