import type { Dictionary } from './dictionary.ts';

export const columnTypes = ['text', 'integer', 'decimal', 'number', 'boolean', 'date', 'timestamp'] as const;
export type ColumnType = (typeof columnTypes)[number];

/**
 * An instant is a moment, counted in UTC, whose day and hour depend on a time zone. A clock time is a date and a time
 * of day with no zone, counted as if it were in UTC.
 */
export const timeKinds = ['instant', 'clock'] as const;
export type TimeKind = (typeof timeKinds)[number];

export type Field = {
  name: string;
  type: ColumnType;
  /** Digits after the point; decimals only. */
  scale?: number;
  /**
   * Timestamps only. It is absent where rows were stored without it: those may be of either kind, so they are shown
   * and given their days in UTC, and are never moved by a zone's offset.
   */
  timeKind?: TimeKind;
  /** Text only: it holds times with an offset from UTC, so converting it to timestamps gives instants. */
  hasOffsets?: true;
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
  /** As in the column's field. */
  timeKind?: TimeKind;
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

/** A field without its name; a column is one too. */
export type CellType = Omit<Field, 'name'>;

/** Only the type of a field or column, with what qualifies it. */
export function cellTypeFrom({ type, scale, timeKind, hasOffsets }: CellType): CellType {
  if (type === 'text' && hasOffsets) return { type, hasOffsets };
  if (type === 'decimal') return { type, scale };
  return type === 'timestamp' && timeKind ? { type, timeKind } : { type };
}

/** Values as a column of a type that is not text. */
export function numericColumn({ type, scale = 0, timeKind }: CellType, values: Float64Array): NumericColumn {
  return (timeKind ? { type, scale, timeKind, values } : { type, scale, values }) as NumericColumn;
}
