import { dayMs } from '../../../core/calendar/day.ts';
import { isBlank } from '../../typing/cells.ts';
import { type CellTable, literal, typed } from '../cell-table.ts';
import { corruptFile } from '../containers/faults.ts';
import { putDate, putTimestamp } from '../delimited/spell-values.ts';
import { readSerial } from './serial-dates.ts';
import { type TagScanner, tagNamed } from './tag-scanner.ts';
import type { Workbook } from './workbook.ts';

export type SheetPosition = {
  offset: number;
  /** The number of the last row that was read. */
  row: number;
  errorCells: number;
  uncalculatedCells: number;
};

export const topOfSheet: SheetPosition = { offset: 0, row: 0, errorCells: 0, uncalculatedCells: 0 };

const [worksheet, sheetData, row, cell] = ['worksheet', 'sheetData', 'row', 'c'].map(tagNamed) as [
  number,
  number,
  number,
  number,
];
const [value, formula, inline] = ['v', 'f', 'is'].map(tagNamed) as [number, number, number];
const sheetColumns = 16_384;

/** Reads a sheet's rows into a table, leaving out the empty ones. */
export class SheetRows {
  /** The sheet's column, from 0, for each of the table's. A value in any other column adds it. */
  readonly sheetColumns: number[];
  readonly #tableColumns = new Int16Array(sheetColumns).fill(-1);
  readonly #scanner: TagScanner;
  readonly #workbook: Workbook;
  readonly #table: CellTable<SheetPosition>;
  readonly #skipRows: number;
  #position: SheetPosition;
  #hasValue = false;
  #errorCells = 0;
  #uncalculatedCells = 0;

  constructor(
    workbook: Workbook,
    scanner: TagScanner,
    table: CellTable<SheetPosition>,
    from: { position: SheetPosition; skipRows: number; columns: number[] },
  ) {
    this.#workbook = workbook;
    this.#scanner = scanner;
    this.#table = table;
    this.#position = from.position;
    this.#skipRows = from.skipRows;
    this.sheetColumns = [...from.columns];
    for (const [index, column] of from.columns.entries()) this.#tableColumns[column] = index;
  }

  /** Reads until the table is full, or else to the end; false once the sheet has ended. */
  fill(toEnd = false): Promise<boolean> {
    const scanner = this.#scanner;
    return scanner.scan(() => {
      for (; toEnd || !this.#table.isFull; scanner.commit()) {
        const tag = scanner.nextTag();
        if ((tag === sheetData || tag === worksheet) && (scanner.isClosing || scanner.isEmpty)) return false;
        if (tag === row && !scanner.isClosing) this.#readRow();
      }
      return true;
    });
  }

  #readRow(): void {
    const scanner = this.#scanner;
    const table = this.#table;
    const numbered = scanner.reference < 0 ? -1 : scanner.wholeNumberAt(scanner.reference);
    const rowNumber = numbered > 0 ? numbered : this.#position.row + 1;
    const isWanted = rowNumber > this.#skipRows;
    table.dropRow();
    table.line = rowNumber;
    this.#hasValue = false;
    this.#errorCells = this.#position.errorCells;
    this.#uncalculatedCells = this.#position.uncalculatedCells;
    if (!scanner.isEmpty) {
      for (let column = -1, tag = scanner.nextTag(); tag !== row; tag = scanner.nextTag()) {
        if (tag !== cell || scanner.isClosing || !isWanted) continue;
        column = scanner.reference < 0 ? column + 1 : columnAt(scanner.bytes, scanner.reference);
        if (!scanner.isEmpty) this.#readCell(column);
      }
      if (!scanner.isClosing) throw this.#damage('opens inside another');
    }
    this.#position = {
      offset: scanner.offset,
      row: rowNumber,
      errorCells: this.#errorCells,
      uncalculatedCells: this.#uncalculatedCells,
    };
    if (this.#hasValue) table.endRow(this.#position);
    else table.dropRow(this.#position);
  }

  #readCell(column: number): void {
    const scanner = this.#scanner;
    const table = this.#table;
    const { bytes, style } = scanner;
    // The types are s, str, inlineStr, b, e, d and n. A capital stands for str here.
    const first = scanner.type < 0 ? 0x6e : bytes[scanner.type]!;
    const type = first === 0x73 && bytes[scanner.type + 1] === 0x74 ? 0x53 : first;
    const start = table.length;
    let kind = typed;
    let awaitsValue = false;
    for (let tag = scanner.nextTag(); tag !== cell; tag = scanner.nextTag()) {
      if (scanner.isClosing) continue;
      if (tag === formula) awaitsValue = true;
      else if (tag === inline && table.length === start) scanner.copyRichText(inline, table);
      else if (tag === value) {
        scanner.passContent();
        if (scanner.contentStart === scanner.at && type !== 0x53) continue;
        awaitsValue = false;
        if (table.length === start) kind = this.#readValue(type, style);
      }
    }
    if (!scanner.isClosing) throw this.#damage('has a cell inside another');
    if (table.length === start) {
      if (awaitsValue) this.#uncalculatedCells++;
      return;
    }
    this.#hasValue ||= !isBlank(table.bytes, start, table.length);
    if (!(column >= 0 && column < sheetColumns)) throw this.#damage('has a cell outside the sheet');
    if (this.#tableColumns[column]! < 0) this.#tableColumns[column] = this.sheetColumns.push(column) - 1;
    table.assign(this.#tableColumns[column]!, kind);
  }

  #readValue(type: number, style: number): number {
    const scanner = this.#scanner;
    const table = this.#table;
    switch (type) {
      case 0x6e:
        return this.#readNumber(style < 0 ? 0 : scanner.wholeNumberAt(style));
      case 0x73: {
        const { bytes, offsets, count } = this.#workbook.strings;
        const plain = scanner.wholeNumberAt(scanner.contentStart);
        const index = plain < 0 ? Number(scanner.text(scanner.contentStart, scanner.at)) : plain;
        if (!(Number.isInteger(index) && index >= 0 && index < count)) throw this.#damage('refers to a missing text');
        table.append(bytes, offsets[index]!, offsets[index + 1]!);
        return typed;
      }
      case 0x62:
        table.appendText(/[1t]/i.test(String.fromCharCode(scanner.bytes[scanner.contentStart]!)) ? 'true' : 'false');
        return typed;
      case 0x65:
        this.#errorCells++;
        return typed;
      default:
        scanner.copyContent(table);
        return typed;
    }
  }

  #readNumber(style: number): number {
    const scanner = this.#scanner;
    const table = this.#table;
    const { bytes, contentStart: start, at: end } = scanner;
    const look = this.#workbook.looks[style] ?? 'number';
    let digits = 0;
    let point = -1;
    let at = bytes[start] === 0x2d ? start + 1 : start;
    for (; at < end; at++) {
      const byte = bytes[at]!;
      if (byte >= 0x30 && byte <= 0x39) digits = digits * 10 + byte - 0x30;
      else if (byte === 0x2e && point < 0) point = at;
      else break;
    }
    const isWhole = at === end && point < 0;
    if (look === 'number' && (isWhole || (at === end && isTidyFraction(bytes, start, point, end)))) {
      table.append(bytes, start, end);
      return literal;
    }
    const spelled = isWhole && bytes[start] !== 0x2d ? undefined : scanner.text(start, end);
    const number = spelled === undefined ? digits : Number(spelled);
    const date = look === 'number' ? undefined : readSerial(number, look, this.#workbook.epoch);
    // Excel writes 5.1 as 5.0999999999999996, and Google Sheets 73 as 73.0.
    if (typeof date !== 'number') table.appendText(date ?? (Number.isNaN(number) ? spelled! : String(number)));
    else {
      table.reserve(32);
      table.length =
        date % dayMs === 0
          ? putDate(table.bytes, table.length, date / dayMs)
          : putTimestamp(table.bytes, table.length, date);
    }
    return date === undefined ? literal : typed;
  }

  #damage(what: string) {
    return corruptFile(this.#workbook.name, `row ${this.#table.line} ${what}`);
  }
}

/**
 * Whether a fraction has no shorter spelling that matters. Doubles hold any 15 digits, and a short number that was
 * printed with 17 has a run of zeros or nines before its last two.
 */
function isTidyFraction(bytes: Uint8Array, start: number, point: number, end: number): boolean {
  if (bytes[end - 1] === 0x30) return false;
  if (end - start <= 15) return true;
  const digit = bytes[end - 3];
  return end - point > 9 && end - start < 24 && !((digit === 0x30 || digit === 0x39) && bytes[end - 4] === digit);
}

/** A is 0; the letters are those of a reference such as AB12. */
function columnAt(bytes: Uint8Array, start: number): number {
  let column = 0;
  for (let at = start; bytes[at]! >= 0x41 && column < sheetColumns; at++) column = column * 26 + (bytes[at]! & 0x1f);
  return column - 1;
}
