import type { Column, TextColumn } from '../../core/columns/column.ts';
import { compact } from '../../core/columns/compact.ts';
import type { Groups } from './key-index.ts';
import { ascendingRows } from './radix-sort.ts';

/** Appends a column to each row's cell, as a digit in base `range`. */
interface Digit {
  range: number;
  append(cells: Int32Array): void;
}

function textDigit(column: TextColumn): Digit {
  const { codes, dictionary } = column.dictionary.size > column.codes.length ? compact(column) : column;
  // A dictionary may hold one text twice.
  const distinct = compact({ type: 'text', codes: ascendingRows(dictionary.size), dictionary });
  const digits = distinct.codes;
  const range = distinct.dictionary.size + 1;
  return {
    range,
    append(cells) {
      for (let row = 0; row < cells.length; row++) {
        cells[row] = cells[row]! * range + (codes[row]! < 0 ? 0 : digits[codes[row]!]! + 1);
      }
    },
  };
}

function numberDigit(values: Float64Array): Digit | undefined {
  let least = 0x7fffffff;
  let most = -0x7fffffff;
  for (let row = 0; row < values.length; row++) {
    const whole = values[row]! | 0;
    if (whole === values[row]) {
      if (whole < least) least = whole;
      if (whole > most) most = whole;
    } else if (!Number.isNaN(values[row])) return undefined;
  }
  const range = Math.max(0, most - least + 1) + 1;
  return {
    range,
    append(cells) {
      for (let row = 0; row < cells.length; row++) cells[row] = cells[row]! * range + ((values[row]! - least + 1) | 0);
    },
  };
}

/** Groups without hashing, if the keys can take so few values together that a table can have a cell for each. */
export function denseGroups(keys: Column[], rowCount: number): Groups | undefined {
  const mostCells = Math.min(16 * rowCount, 2 ** 20);
  const digits: Digit[] = [];
  let cellCount = 1;
  for (const key of keys) {
    const isTooVaried = key.type === 'text' && key.dictionary.size * 2 > rowCount && keys.length > 1;
    const digit = key.type === 'text' ? !isTooVaried && textDigit(key) : numberDigit(key.values);
    if (!digit || cellCount * digit.range > mostCells) return undefined;
    cellCount *= digit.range;
    digits.push(digit);
  }
  const ids = new Int32Array(rowCount);
  for (const { append } of digits) append(ids);
  const groupOfCell = new Int32Array(cellCount);
  let count = 0;
  for (let row = 0; row < rowCount; row++) {
    const cell = ids[row]!;
    if (groupOfCell[cell] === 0) groupOfCell[cell] = ++count;
    ids[row] = groupOfCell[cell]! - 1;
  }
  return { ids, count };
}
