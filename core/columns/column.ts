import type { Dictionary } from './dictionary.ts';

export const columnTypes = ['text', 'integer', 'decimal', 'number', 'boolean', 'date', 'timestamp'] as const;
export type ColumnType = (typeof columnTypes)[number];

export type Field = {
  name: string;
  type: ColumnType;
  /** Digits after the point; decimals only. */
  scale?: number;
};
export type Schema = Field[];

/**
 * Every type but text is a run of doubles with NaN for null, so arithmetic carries nulls by itself.
 * A boolean is 0 or 1, a date counts days since 1970-01-01, a timestamp counts milliseconds since then
 * (a fraction holds microseconds), and a decimal counts units of 10^-scale.
 */
export interface NumericColumn {
  type: Exclude<ColumnType, 'text'>;
  /** Zero for all but decimals. */
  scale: number;
  values: Float64Array;
  /**
   * Present when some integer or decimal lies past 2^53. It then holds every row's exact value (anything
   * at a null), and `values` holds the nearest doubles, which still mark the nulls.
   */
  exact?: bigint[];
}

/** Codes index the dictionary; -1 is null. Columns may share a dictionary, and it may hold unused entries. */
export interface TextColumn {
  type: 'text';
  codes: Int32Array;
  dictionary: Dictionary;
}

export type Column = NumericColumn | TextColumn;

/** Rows as columns of equal length, in the order and with the types and scales of a schema. Never changed once made. */
export interface Batch {
  rowCount: number;
  columns: Column[];
}
