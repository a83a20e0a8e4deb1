import type { ColumnType, Schema } from '../../core/columns/column.ts';

/** The ways to read a cell, as bits. A column keeps those that all its cells allow. */
export const asBoolean = 1;
export const withPoint = 2;
export const withComma = 4;
export const dayFirst = 8;
export const monthFirst = 16;
export const asNumber = withPoint | withComma;
export const asDate = dayFirst | monthFirst;
export const anyReading = asBoolean | asNumber | asDate;

/** How a column is read. `reading` is set only where a choice was made between two that give different values. */
export type Verdict = { type: ColumnType; scale?: number; reading?: number };

export type ColumnLesson = {
  name: string;
  readings: number;
  /** Whether any cell has held a value. */
  filled?: boolean;
  /** Whether a cell before the first value held spaces or empty text, which only a text column keeps. */
  spaced?: boolean;
  /** The type that the options ask for. */
  forced?: ColumnType;
  /** The reading that an earlier version proved. It only settles what this import leaves open. */
  habit?: number;
  /** The separator of the file that first filled it, which hints at the decimal mark. */
  separator?: string;
  /** The cell that made it text, where a user may have expected otherwise. */
  spoiler?: string;
  /** The first text, while it is all that the column has held. It is the spoiler if a number or date follows. */
  opener?: string;
  /** A first value that could be a spreadsheet's count of days, under a name that speaks of dates. */
  serial?: string;
  /** How the rows given so far were read. */
  given?: Verdict;

  /** The most digits before and after the decimal mark. */
  whole?: number;
  scale?: number;
  /** Whether some numeral could not as well be a code, as 12E3 and 612 345 678 could. */
  sure?: boolean;
  exponent?: boolean;
  /** Whether a double would lose digits of some integer, or of some fraction. */
  longInteger?: boolean;
  longFraction?: boolean;
  /** Cells such as 1.234 and 1,234 that came while the decimal mark was open. */
  dotted?: string;
  commaed?: string;

  timed?: boolean;
  /** A cell such as 03/04/2027 that came while the day order was open. */
  twoWayDate?: string;
  /** A cell with a year of two digits. */
  shortYear?: string;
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
    if (type === 'text' && known.get(name)?.filled !== false) columns.set(name, { name, readings: 0, filled: true });
  }
  return { columns: [...columns.values()], stale: false };
}

export const forSecondPass = ({ columns }: Lessons): Lessons => ({
  columns: columns.map(({ given: _given, ...column }) => column),
  stale: false,
});

/** Headings that are equal in this form name one column. */
export const foldedName = (name: string) => name.trim().toLowerCase();
