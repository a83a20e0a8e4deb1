import type { Batch, CellType, ColumnType, Field } from '../../../core/columns/column.ts';
import type { Value } from '../../../core/expression/value.ts';
import type { TypedBatch } from '../connector.ts';

/** SQL, and the values of its parameters in order. */
export interface Statement {
  text: string;
  values: Value[];
}

export interface TargetColumn {
  name: string;
  /** As the database spells it. */
  sqlType: string;
  /** The nearest of our types, where there is one. */
  holds?: CellType;
  /** Digits after the point, of a number or of a second, past which the database would round without a word. */
  places?: number;
  /** For a floating-point column, the bits of a whole number that it keeps. */
  floatBits?: number;
  /** Set where our text stands for something else: hexadecimal for bytes, JSON for an array or a record. */
  form?: 'bytes' | 'array' | 'record';
  /** An enum or a set, in which MySQL takes a number for a position. */
  hasLabels?: boolean;
  /** The database works out a `computed` column itself, and takes an `identity` only in a new row. */
  generated?: 'computed' | 'identity';
  /** MySQL indexes only the start of such a column. */
  isLong?: boolean;
}

export interface TargetTable {
  columns: TargetColumn[];
  comment: string;
}

/** A column to add, or one to convert `from` another type. */
export interface ColumnChange {
  field: Field;
  from?: CellType;
  /** It has no value that stays, so it can take any type. */
  isEmpty?: boolean;
}

/** Proof, kept on our side, of a transaction that may have committed. */
export interface Receipt {
  /** Unique to the export, in hexadecimal. */
  id: string;
  load(): Promise<string | undefined>;
  save(transaction: string): Promise<void>;
}

/** One connection. Every method throws faults alone; table names come quoted. */
export interface Session {
  /** Cells come as text. */
  query(sql: string): Promise<(string | null)[][]>;
  /** Leaves the time zone as the database has it for this user. */
  beginReading(): Promise<void>;
  /** The names of a query's columns that hold instants. */
  instantColumns(select: Statement): Promise<string[]>;
  /** Must be the last use of the session. */
  read(select: Statement, limit?: number): AsyncIterable<TypedBatch>;

  /** Waits until no other export is writing to the table. */
  beginWriting(table: string): Promise<void>;
  /** Settles the transaction of an earlier attempt, and tells whether it has committed. */
  recover(receipt: Receipt): Promise<boolean>;
  /** Undefined if there is no such table. */
  describeTable(table: string): Promise<TargetTable | undefined>;
  createTable(table: string, fields: Field[], identifiers: string[], comment: string): Promise<void>;
  /** A date that becomes an instant is the start of that day in `timeZone`. */
  alterTable(table: string, changes: ColumnChange[], timeZone: string): Promise<void>;
  /** Comes after all changes to the table's shape. */
  beginRows(receipt?: Receipt): Promise<void>;
  load(table: string, columns: TargetColumn[], batches: AsyncIterable<Batch>): Promise<void>;
  commit(receipt?: Receipt): Promise<void>;
  /** Rolls back what has not been committed. */
  close(): void;
}

export interface Dialect {
  name: string;
  open(): Promise<Session>;
  /** Whether rolling back also undoes CREATE TABLE. */
  undoesDefinitions: boolean;
  /** Whether text can hold the character U+0000. */
  storesNul: boolean;
  /** What comes before the hexadecimal digits of bytes that are handed to `load`. */
  bytesPrefix: string;
  longestName: { bytes: number } | { characters: number };
  quote(name: string): string;
  literal(value: string | number | boolean): string;
  columnType(type: CellType): string;
  /** Gives `folder`, `name` and `kind` for every table and view. */
  tablesQuery: string;
  /** Two sides of a comparison of instants that does not depend on the session's zone. */
  instants: { column(quoted: string): string; literal(instant: number): string };
  binding: {
    /**
     * Matches NUL, and all in which a NUL is not plain SQL: a `comment`, a quoted `name`, and a string, which is
     * `plain`, `escaping` with backslashes, or between two `dollars` tags.
     */
    tokens: RegExp;
    /** Adds a value to `values`, and gives the SQL that stands for it. */
    parameter(value: Value, values: Value[]): string;
    /** Whether that SQL may stand in several places. */
    repeatsParameters: boolean;
    /** The same for a list, in place of `IN (` or `NOT IN (` and its items. */
    openList(items: Value[], isNegated: boolean, values: Value[]): string;
    /** The type to cast a parameter to where this word comes before a string, if it needs one. */
    castType(word: string): string | undefined;
  };
  merging: {
    /** Makes a temporary table of some columns of a table, and a column that numbers its rows as they come. */
    createStaging(staging: string, position: string, table: string, columns: string): string[];
    /** Makes a temporary table from a query, ready for joins on its keys. */
    createKeyed(name: string, select: string, position: string, keys: TargetColumn[]): string[];
    equal(left: string, right: string, hasNulls: boolean): string;
    update(table: string, incoming: string, on: string, columns: string[]): string;
    deleteMatched(table: string, incoming: string, on: string): string;
    insert(table: string, columns: string, select: string): string;
    /** A text column's exact spelling, where the database may take different texts for equal. */
    spelling?(column: string): string;
  };
}

export type ColumnTypeNames = Record<ColumnType, string>;
