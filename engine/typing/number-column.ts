import type { NumericColumn } from '../../core/columns/column.ts';
import {
  bigPowerOfTen,
  exactColumn,
  fitsType,
  maxDecimalDigits,
  powerOfTen,
  rescaleUnits,
} from '../../core/columns/exact.ts';
import { type Cells, cellExcerpt, type Draft, isBlank, type OnMisfit } from './cells.ts';
import { asNumber, type ColumnLesson, type Verdict, withComma, withPoint } from './lessons.ts';
import { nearestDouble } from './nearest-double.ts';
import { comma, minus, Numeral, point, safeDigits } from './numeral.ts';

// A parsed cell is its digits as an integer and its own scale, or one of these in place of the scale.
const dottedCell = 253;
const commaedCell = 254;
/** Too long to be an integer in a double, or with an exponent: it is held as the nearest double. */
const longCell = 255;

/** The most digits in a numeral that reads either way, as 123.456 does. */
const mostOpenDigits = 6;
/** The most digits that it takes to spell a double. */
const doubleDigits = 17;

const numeral = new Numeral();

class Numbers {
  readonly values: Float64Array;
  readonly scales: Uint8Array;
  readonly #cells: Cells;
  readonly #lesson: ColumnLesson;

  constructor(cells: Cells, rowCount: number, lesson: ColumnLesson) {
    this.values = new Float64Array(rowCount);
    this.scales = new Uint8Array(rowCount);
    this.#cells = cells;
    this.#lesson = lesson;
  }

  /** Parses short numerals of digits and the proved mark, from `first` on. Gives the first row that is not one. */
  readPlain(first: number): number {
    const { values, scales } = this;
    const { bytes, starts, ends } = this.#cells;
    const lesson = this.#lesson;
    const isOpen = lesson.readings === asNumber || lesson.forced === 'integer';
    const mark = isOpen ? -1 : lesson.readings === withPoint ? point : comma;
    // Once 1.234 has been met, more cells of that shape teach nothing new.
    const openMark = isOpen && lesson.dotted ? point : -1;
    let mostWhole = 0;
    let mostScale = 0;
    let row = first;
    for (; row < values.length; row++) {
      let at = starts[row]!;
      const end = ends[row]!;
      if (at === end || at < 0) {
        values[row] = Number.NaN;
        continue;
      }
      const negative = bytes[at] === minus;
      if (negative) at++;
      if (end - at > safeDigits) {
        if (this.#readFloat(row, at, mark)) continue;
        break;
      }
      const start = at;
      let units = 0;
      for (; at < end; at++) {
        const digit = bytes[at]! - 0x30;
        if (digit >>> 0 >= 10) break;
        units = units * 10 + digit;
      }
      const whole = at - start;
      if (whole === 0 || (bytes[start] === 0x30 && whole > 1)) break;
      if (at < end) {
        const scale = end - at - 1;
        const isDotted = bytes[at] === openMark && scale === 3 && whole <= 3 && units > 0;
        if (!isDotted && (bytes[at] !== mark || scale === 0)) break;
        for (at++; at < end; at++) {
          const digit = bytes[at]! - 0x30;
          if (digit >>> 0 >= 10) break;
          units = units * 10 + digit;
        }
        if (at < end) break;
        scales[row] = isDotted ? dottedCell : scale;
        if (!isDotted && scale > mostScale) mostScale = scale;
      }
      if (whole > mostWhole) mostWhole = whole;
      values[row] = negative ? 0 - units : units;
    }
    if (mostWhole > 0) this.#learn(mostWhole, mostScale, true);
    return row;
  }

  /** Parses a fraction of up to 17 digits, as programs print floats, and says whether the cell is one. */
  #readFloat(row: number, start: number, mark: number): boolean {
    const { bytes, starts, ends } = this.#cells;
    const end = ends[row]!;
    let markAt = -1;
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    for (let at = start; at < end; at++) {
      const digit = bytes[at]! - 0x30;
      if (digit >>> 0 >= 10) {
        if (markAt >= 0 || digit !== mark - 0x30) return false;
        markAt = at;
      } else if (head < 1e14) head = head * 10 + digit;
      else {
        tail = (tail * 10 + digit) | 0;
        tailDigits++;
      }
    }
    const whole = markAt - start;
    const scale = end - markAt - 1;
    if (whole < 1 || scale < 1 || (bytes[start] === 0x30 && whole > 1)) return false;
    if (tailDigits > doubleDigits - safeDigits || scale > 22 || this.#lesson.forced === 'decimal') return false;
    const size = tailDigits === 0 ? head : nearestDouble(head, tail, tailDigits, scale);
    if (Number.isNaN(size)) return false;
    this.values[row] = start > starts[row]! ? 0 - size : size;
    this.scales[row] = tailDigits === 0 ? scale : longCell;
    this.#learn(whole, scale, true);
    return true;
  }

  /** Parses any cell, and says whether it fits. */
  readAny(row: number): boolean {
    const { bytes, starts, ends, only } = this.#cells;
    const lesson = this.#lesson;
    this.values[row] = Number.NaN;
    if (!numeral.read(bytes, starts[row]!, ends[row]!)) return isBlank(bytes, starts[row]!, ends[row]!);
    if (!lesson.forced && (numeral.isCode || numeral.hasCurrency)) return false;
    let readings = lesson.readings & numeral.readings;
    if (lesson.forced === 'integer' && numeral.doubt === comma && readings === asNumber && lesson.separator !== ';')
      readings = withPoint;
    if (readings === 0) return false;

    const isOpen = numeral.doubt !== 0 && readings === asNumber;
    if (numeral.doubt !== 0 && !isOpen && (numeral.doubt === point) !== (readings === withPoint)) {
      numeral.whole += numeral.scale;
      numeral.scale = 0;
    }
    const { digits, whole, scale, hasExponent } = numeral;
    const isLong = digits > safeDigits || scale > 22 || hasExponent || (lesson.forced === 'integer' && scale > 0);
    const value = isLong ? numeral.toDouble() : numeral.negative ? 0 - numeral.head : numeral.head;
    if (!this.#canHold(value, isOpen)) return false;

    lesson.readings = readings;
    this.values[row] = value;
    const isSure = !numeral.mayBeCode || only === 'literals';
    if (isOpen) {
      lesson[numeral.doubt === point ? 'dotted' : 'commaed'] ??= cellExcerpt(this.#cells, row);
      this.scales[row] = numeral.doubt === point ? dottedCell : commaedCell;
      this.#learn(mostOpenDigits, 0, isSure);
      return true;
    }
    this.scales[row] = isLong ? longCell : scale;
    this.#learn(whole, scale, isSure);
    if (hasExponent) lesson.exponent = true;
    else if (scale === 0 && digits > safeDigits && !Number.isSafeInteger(value)) lesson.longInteger = true;
    else if (digits > doubleDigits) lesson.longFraction = true;
    return true;
  }

  #canHold(value: number, isOpen: boolean): boolean {
    const { forced, whole = 0, scale = 0 } = this.#lesson;
    if (!Number.isFinite(value) || (value === 0 && numeral.digits > 0)) return false;
    if (forced === 'number') return true;
    if (forced === 'decimal')
      return Math.max(whole, numeral.whole) + Math.max(scale, numeral.scale) <= maxDecimalDigits;
    if (forced === 'integer') {
      if (isOpen || (numeral.scale > 0 && numeral.units() % bigPowerOfTen(numeral.scale) !== 0n)) return false;
    } else if (numeral.scale > 0 || numeral.hasExponent) return true;
    return Math.abs(value) < 9e18 || fitsType(rescaleUnits(numeral.units(), numeral.scale, 0), 'integer');
  }

  #learn(whole: number, scale: number, isSure: boolean): void {
    const lesson = this.#lesson;
    lesson.whole = Math.max(lesson.whole ?? 0, whole);
    lesson.scale = Math.max(lesson.scale ?? 0, scale);
    if (isSure) lesson.sure = true;
  }

  finish({ type, scale = 0, reading }: Verdict): NumericColumn {
    const { values, scales } = this;
    const { whole = 0, scale: mostScale = 0 } = this.#lesson;
    if (reading) {
      for (let row = 0; row < scales.length; row++) {
        if (scales[row] === dottedCell) scales[row] = reading === withPoint ? 3 : 0;
        else if (scales[row] === commaedCell) scales[row] = reading === withComma ? 3 : 0;
      }
    }
    if (type === 'number') {
      for (let row = 0; row < values.length; row++)
        if (scales[row] !== longCell) values[row] = values[row]! / powerOfTen(scales[row]!);
      return { type, scale, values };
    }
    const exactType = type === 'integer' ? type : 'decimal';
    const mayBeLong = whole + Math.max(scale, mostScale) > safeDigits || this.#lesson.forced !== undefined;
    if (mayBeLong && !this.#fitsDoubles(scale)) return this.#exactly(exactType, scale);
    for (let row = 0; scale > 0 && row < values.length; row++)
      if (scales[row] !== scale) values[row] = values[row]! * powerOfTen(scale - scales[row]!);
    return { type: exactType, scale, values };
  }

  #fitsDoubles(scale: number): boolean {
    const { values, scales } = this;
    for (let row = 0; row < values.length; row++) {
      if (scales[row] === longCell) return false;
      if (Math.abs(values[row]!) * powerOfTen(scale - scales[row]!) > Number.MAX_SAFE_INTEGER) return false;
    }
    return true;
  }

  #exactly(type: 'integer' | 'decimal', scale: number): NumericColumn {
    const { values, scales } = this;
    const { bytes, starts, ends } = this.#cells;
    const units = new Array<bigint | null>(values.length).fill(null);
    for (let row = 0; row < values.length; row++) {
      if (Number.isNaN(values[row])) continue;
      const isLong = scales[row] === longCell && numeral.read(bytes, starts[row]!, ends[row]!);
      const own = isLong ? numeral.units() : BigInt(values[row]!);
      const ownScale = isLong ? numeral.scale : scales[row]!;
      units[row] = ownScale === scale ? own : rescaleUnits(own, ownScale, scale);
    }
    return exactColumn(type, scale, units);
  }
}

export function draftNumbers(
  cells: Cells,
  rowCount: number,
  lesson: ColumnLesson,
  misfit: OnMisfit,
): Draft | undefined {
  const numbers = new Numbers(cells, rowCount, lesson);
  for (let row = numbers.readPlain(0); row < rowCount; row = numbers.readPlain(row + 1))
    if (!numbers.readAny(row) && !misfit(row)) return undefined;
  return (verdict) => numbers.finish(verdict);
}
