import { textColumn } from '../../../core/columns/build.ts';
import type { Column, NumericColumn } from '../../../core/columns/column.ts';
import { exactColumn, fitsType, maxDecimalDigits, parseUnits, powerOfTen } from '../../../core/columns/exact.ts';
import { readText as codeText } from '../../../engine/typing/text-column.ts';
import type { TypedBatch } from '../connector.ts';
import type { CellBlock } from './cell-block.ts';

/** Turns one column of a block into ours. */
export type CellReader = (block: CellBlock, column: number) => Column;

export function typedBatch(block: CellBlock, names: string[], readers: CellReader[]): TypedBatch {
  const columns = readers.map((read, at) => read(block, at));
  const schema = columns.map((column, at) => ({
    name: names[at]!,
    type: column.type,
    ...(column.type === 'decimal' && { scale: column.scale }),
  }));
  return { schema, batch: { rowCount: block.rowCount, columns } };
}

export const numericReader =
  (type: NumericColumn['type'], value: (block: CellBlock, start: number, end: number) => number) =>
  (block: CellBlock, column: number): NumericColumn => {
    const { starts, ends } = block.cells(column);
    const values = new Float64Array(starts.length);
    for (let row = 0; row < starts.length; row++) {
      values[row] = starts[row]! < 0 ? Number.NaN : value(block, starts[row]!, ends[row]!);
    }
    return { type, scale: 0, values };
  };

/** For slow paths. */
export function mapCells<Cell>(block: CellBlock, column: number, read: (start: number, end: number) => Cell) {
  const { starts, ends } = block.cells(column);
  return Array.from(starts, (start, row) => (start < 0 ? null : read(start, ends[row]!)));
}

export const readText = (block: CellBlock, column: number) => codeText(block.cells(column), block.rowCount);

/** Adds microseconds to milliseconds. Far from our time a double cannot hold them, and they must not carry over. */
export function withMicros(ms: number, micros: number) {
  const sum = ms + micros / 1000;
  return sum < ms + 1 ? sum : ms;
}

const [zero, point, minus, letterN] = [48, 46, 45, 78];

/**
 * Reads numerals such as `-12.50` exactly. The column takes the largest scale seen so far, and widens (an integer to a
 * decimal, a decimal to text) when a value does not fit. NaN is null.
 */
export function numeralReader(declared: 'integer' | 'decimal', declaredScale = 0): CellReader {
  let type: Column['type'] = declared;
  // A scale such as 30 is a default that nobody chose, and would leave no room for the whole part.
  const dropsZeros = declaredScale > 18;
  let scale = dropsZeros ? 0 : declaredScale;
  let wholeDigits = 0;

  return (block, column) => {
    const { bytes, rowCount } = block;
    const { starts, ends } = block.cells(column);
    const values = new Float64Array(rowCount);
    const places = new Uint16Array(rowCount);
    for (let row = 0; row < rowCount; row++) {
      let at = starts[row]!;
      let end = ends[row]!;
      if (at < 0 || bytes[at] === letterN) {
        values[row] = Number.NaN;
        continue;
      }
      if (dropsZeros) while (bytes[end - 1] === zero) end--;
      const isNegative = bytes[at] === minus;
      if (isNegative) at++;
      if (bytes[at]! > zero + 9) type = 'text';
      const first = at;
      let units = 0;
      for (; at < end && bytes[at] !== point; at++) units = units * 10 + (bytes[at]! - zero);
      if (units > 0 && at - first > wholeDigits) wholeDigits = at - first;
      if (at < end) places[row] = end - ++at;
      for (; at < end; at++) units = units * 10 + (bytes[at]! - zero);
      if (places[row]! > scale) scale = places[row]!;
      values[row] = isNegative ? 0 - units : units;
    }

    const numerals = () => mapCells(block, column, (start, end) => bytes.toString('latin1', start, end));
    if (wholeDigits + scale > maxDecimalDigits) type = 'text';
    if (type === 'text') return textColumn(numerals().map((numeral) => (numeral === 'NaN' ? null : numeral)));
    let isLong = false;
    for (let row = 0; row < rowCount; row++) {
      if (places[row] !== scale) values[row]! *= powerOfTen(scale - places[row]!);
      if (Math.abs(values[row]!) > Number.MAX_SAFE_INTEGER) isLong = true;
    }
    if (!isLong) return { type, scale, values };
    const units = numerals().map((numeral) => parseUnits(numeral ?? '', scale) ?? null);
    if (units.some((cell) => cell !== null && !fitsType(cell, 'integer'))) type = 'decimal';
    return exactColumn(type, scale, units);
  };
}
