import { absent, type CellTable, declaredString, literal } from '../cell-table.ts';
import { closeArray, closeObject, colon, type JsonScanner, openArray, openObject, quote } from './json-scanner.ts';

export type Shape = 'object' | 'array' | 'value';

export const shapeOf = (firstByte: number): Shape =>
  firstByte === openObject ? 'object' : firstByte === openArray ? 'array' : 'value';

/** Reads one JSON record into a row. Each new member name is a new column. */
export class RecordParser {
  /** In the order of first sight. */
  readonly names: string[];
  readonly #scanner: JsonScanner;
  readonly #table: CellTable<unknown>;
  readonly #columns: Map<string, number>;
  /** Each column's name as it was last spelled, and the column that followed it, which is nearly always next again. */
  readonly #spellings: Uint8Array[] = [];
  readonly #successors: number[] = [];
  #settledCount: number;

  constructor(scanner: JsonScanner, table: CellTable<unknown>, names: string[]) {
    this.#scanner = scanner;
    this.#table = table;
    this.names = [...names];
    this.#columns = new Map(names.map((name, column) => [name, column]));
    this.#settledCount = names.length;
  }

  read(shape: Shape): void {
    const scanner = this.#scanner;
    if (shape === 'value') this.#readCell(0);
    else if (shape === 'array') {
      scanner.at++;
      for (let column = 0; scanner.hasItem(closeArray, column === 0); column++) this.#readCell(column);
    } else {
      scanner.at++;
      for (let column = -1; scanner.hasItem(closeObject, column < 0); ) {
        column = this.#readName(column);
        scanner.take(colon);
        this.#readCell(column);
      }
    }
  }

  /** Keeps the columns that the last record added. */
  settle(): void {
    this.#settledCount = this.names.length;
  }

  /** Forgets a record that was cut short or is bad, with the columns that it added. */
  undo(): void {
    this.#table.dropRow();
    if (this.names.length === this.#settledCount) return;
    for (const name of this.names.splice(this.#settledCount)) this.#columns.delete(name);
    this.#successors.length = 0;
  }

  #readName(previous: number): number {
    const scanner = this.#scanner;
    const { bytes, at: first } = scanner;
    const expected = this.#successors[previous + 1];
    if (expected !== undefined) {
      const spelling = this.#spellings[expected]!;
      let at = 0;
      if (first + spelling.length <= bytes.length)
        while (at < spelling.length && bytes[first + at] === spelling[at]) at++;
      if (at === spelling.length) {
        scanner.at += at;
        return expected;
      }
    }
    const name = scanner.stringFrom(scanner.passString());
    let column = this.#columns.get(name);
    if (column === undefined) {
      column = this.names.push(name) - 1;
      this.#columns.set(name, column);
    }
    this.#spellings[column] = bytes.slice(first, scanner.at);
    this.#successors[previous + 1] = column;
    return column;
  }

  #readCell(column: number): void {
    const scanner = this.#scanner;
    const table = this.#table;
    const first = scanner.peek();
    if (first === quote) {
      const start = scanner.passString();
      if (scanner.escaped) table.appendText(scanner.stringFrom(start));
      else table.append(scanner.bytes, start, scanner.at - 1);
      table.assign(column, declaredString);
    } else if (first === openObject || first === openArray) {
      scanner.passValue(table);
      table.assign(column, declaredString);
    } else {
      const start = scanner.at;
      const hasValue = scanner.passWord();
      if (hasValue) table.append(scanner.bytes, start, scanner.at);
      table.assign(column, hasValue ? literal : absent);
    }
  }
}
