import type { Schema } from '../../core/columns/column.ts';

/** The ways to read a cell, as bits. A column keeps those that all its cells allow. */
export const asBoolean = 1;
export const withPoint = 2;
export const withComma = 4;
export const dayFirst = 8;
export const monthFirst = 16;
export const asNumber = withPoint | withComma;
export const asDate = dayFirst | monthFirst;
export const anyReading = asBoolean | asNumber | asDate;

export type ColumnLesson = {
  name: string;
  /** Whether any cell has held a value. */
  filled?: boolean;
  /** The reading that an earlier version proved. It only settles what this import leaves open. */
  habit?: number;
  readings: number;
};

/**
 * What the cells read so far prove about each column. It is JSON, and only ever narrows, so the types that an
 * import ends with do not depend on how its rows were cut into files and chunks.
 */
export type Lessons = {
  columns: ColumnLesson[];
  /**
   * Rows already given were typed in a way that has proved wrong. Drop them and all that follow, but read on to the
   * end of the last file, then read everything again with `forSecondPass`. That pass cannot go stale.
   */
  stale: boolean;
};

/**
 * What an import starts with. `previous` is what the dataset's last import ended with, and `kept` is the schema of
 * the rows that stay beside the new ones, whose text columns stay text.
 */
export function firstLessons(previous?: Lessons, kept: Schema = []): Lessons {
  const known = new Map(previous?.columns.map((column) => [column.name, column]));
  const columns = new Map<string, ColumnLesson>();
  for (const { name, readings, habit } of known.values()) {
    const proved = [withPoint, withComma, dayFirst, monthFirst].includes(readings) ? readings : habit;
    if (proved) columns.set(name, { name, readings: anyReading, habit: proved });
  }
  for (const { name, type } of kept) {
    if (type === 'text' && known.get(name)?.filled !== false) columns.set(name, { name, readings: 0 });
  }
  return { columns: [...columns.values()], stale: false };
}

export const forSecondPass = (lessons: Lessons): Lessons => ({ ...lessons, stale: false });
