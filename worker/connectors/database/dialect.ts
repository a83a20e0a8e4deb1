import type { Batch, ColumnType, Field } from '../../../core/columns/column.ts';
import type { TypedBatch } from '../connector.ts';

export interface TargetColumn {
  name: string;
  /** Set where the database would round or cut what it is given without a word. */
  keeps?: { scale: number } | 'days';
  /** MySQL indexes only the start of such a column. */
  isLong?: boolean;
}

/** Proof, kept on our side, of a transaction that may have committed. */
export interface Receipt {
  /** Unique to the export, in hexadecimal. */
  id: string;
  load(): Promise<string | undefined>;
  save(transaction: string): Promise<void>;
}

/** One connection. Every method throws faults alone; table and column names come quoted. */
export interface Session {
  /** Cells come as text. */
  query(sql: string): Promise<(string | null)[][]>;
  beginReading(): Promise<void>;
  /** Must be the last use of the session. */
  read(select: string, limit?: number): AsyncIterable<TypedBatch>;

  /** Waits until no other export is writing to the table. */
  beginWriting(table: string): Promise<void>;
  /** Settles the transaction of an earlier attempt, and tells whether it has committed. */
  recover(receipt: Receipt): Promise<boolean>;
  /** Undefined if there is no such table. */
  columnsOf(table: string): Promise<TargetColumn[] | undefined>;
  createTable(table: string, fields: Field[], identifiers: string[]): Promise<void>;
  /** Comes after all changes to the table's shape. */
  beginRows(receipt?: Receipt): Promise<void>;
  load(table: string, columns: string[], batches: AsyncIterable<Batch>): Promise<void>;
  commit(receipt?: Receipt): Promise<void>;
  /** Rolls back what has not been committed. */
  close(): void;
}

export interface Dialect {
  name: string;
  open(): Promise<Session>;
  /** Whether rolling back also undoes CREATE TABLE. */
  undoesDefinitions: boolean;
  longestName: { bytes: number } | { characters: number };
  quote(name: string): string;
  literal(value: string | number | boolean): string;
  columnType(field: Field): string;
  /** Gives `folder`, `name` and `kind` for every table and view. */
  tablesQuery: string;
  merging: {
    /** Makes a temporary table of some columns of a table, and a column that numbers its rows as they come. */
    createStaging(staging: string, position: string, table: string, columns: string): string[];
    /** Makes a temporary table from a query, ready for joins on its keys. */
    createKeyed(name: string, select: string, position: string, keys: TargetColumn[]): string[];
    equal(left: string, right: string, hasNulls: boolean): string;
    update(table: string, incoming: string, on: string, columns: string[]): string;
    deleteMatched(table: string, incoming: string, on: string): string;
  };
}

export type ColumnTypeNames = Record<ColumnType, string>;
