import { type Batch, type ColumnType, cellTypeFrom, type Schema } from '../../core/columns/column.ts';
import { takeBatch } from '../../core/columns/select.ts';
import type { Zones } from '../../core/columns/zoned-cast.ts';
import type { ParseOptions } from '../../core/model/parse-options.ts';
import { draftBooleans } from './boolean-column.ts';
import { type Cells, cellExcerpt, type Draft, isMissing, nullify } from './cells.ts';
import { draftDates } from './date-column.ts';
import type { DateStyle } from './date-spelling.ts';
import { marksOfTable, switchSeparator } from './decimal-marks.ts';
import { learnKind, learnPastOpener } from './first-values.ts';
import { matchHeadings } from './headings.ts';
import {
  anyReading,
  asBoolean,
  asDate,
  asNumber,
  breaksHabit,
  type ColumnLesson,
  dayFirst,
  type Lessons,
  monthFirst,
  readingsOfType,
  withComma,
  withPoint,
} from './lessons.ts';
import { mixedTimesAdvice } from './messages.ts';
import { nullWordsOf } from './null-words.ts';
import { draftNumbers } from './number-column.ts';
import { readingsOfSpan } from './spelling.ts';
import { readText } from './text-column.ts';
import { verdictOf, widens } from './verdict.ts';

export interface Misfit {
  row: number;
  cause: string;
  cell: { column: string; value: string };
}

/** Thrown when more rows do not fit than the caller has room for. The typist's lessons are then of no use. */
export class TooManyMisfits extends Error {}

export interface TypedRows {
  schema: Schema;
  batch: Batch;
  /** Rows, in order, with a cell that is not of the type that the dataset has or the options ask for. They are not in the batch. */
  misfits: Misfit[];
  /** The row of the cells that a row of the batch came from. */
  sourceRow(row: number): number;
}

function dateStyleOf(dateFormat: string | undefined): DateStyle & { order?: number } {
  if (dateFormat === undefined) return {};
  const pattern = dateFormat.toLowerCase().replace(/[ t]*h.*$/, '');
  const first = /[dmy]/.exec(pattern)?.[0];
  const parts = first === 'y' ? 'ymd' : first === 'm' ? 'mdy' : 'dmy';
  return {
    order: { ymd: asDate, dmy: dayFirst, mdy: monthFirst }[parts],
    shortYear: first !== 'y' ? 'last' : pattern.includes('yyyy') ? undefined : 'first',
    compact: /^[dmy]+$/.test(pattern) ? parts : undefined,
  };
}

/** Turns spelled cells into typed columns, chunk after chunk, and keeps the lessons that they teach. */
export class Typist {
  readonly #columns: Map<string, ColumnLesson>;
  readonly #start: Lessons;
  readonly #declared: Map<string, ColumnType>;
  readonly #options: ParseOptions;
  readonly #dateStyle: DateStyle;
  /** The readings that the options leave. */
  readonly #allowed: number;
  /** The day order of a date format that this load or an earlier one was given. */
  readonly #usualOrder: number | undefined;
  readonly #separator: string | undefined;
  readonly #zones: Zones;
  readonly #maxMisfits: number;
  #stale: boolean;

  constructor(
    { options, lessons, timeZone = 'UTC' }: { options: ParseOptions; lessons: Lessons; timeZone?: string },
    separator?: string,
    maxMisfits = Number.POSITIVE_INFINITY,
  ) {
    this.#columns = new Map(lessons.columns.map((lesson) => [lesson.name, { ...lesson }]));
    switchSeparator([...this.#columns.values()], separator);
    this.#start = lessons;
    this.#stale = lessons.stale;
    this.#declared = new Map(Object.entries(options.columnTypes ?? {}));
    this.#options = options;
    const { order = asDate, ...style } = dateStyleOf(options.dateFormat ?? lessons.memory?.options.dateFormat);
    this.#usualOrder = order === asDate ? undefined : order;
    this.#dateStyle = style;
    const mark = options.decimalMark === undefined ? asNumber : options.decimalMark === '.' ? withPoint : withComma;
    this.#allowed = asBoolean | (options.dateFormat === undefined ? asDate : order) | mark;
    this.#separator = separator;
    this.#maxMisfits = maxMisfits;
    this.#zones = { workspace: timeZone, declared: options.timeZone };
  }

  get lessons(): Lessons {
    return {
      ...this.#start,
      columns: [...this.#columns.values()].map((lesson) => ({ ...lesson })),
      stale: this.#stale,
    };
  }

  /** Whether a row can be rejected for a cell's type. */
  get mayReject(): boolean {
    const { columns, departed = [] } = this.#start;
    return this.#declared.size > 0 || [...columns, ...departed].some(({ held }) => held && held.type !== 'text');
  }

  /** For each heading, the lesson of the column that it names, if the dataset or the options know of one. */
  expectationsOf(headings: string[]): (ColumnLesson | undefined)[] {
    this.#recall(headings);
    const known = matchHeadings(headings, this.#columns.keys());
    const names = headings.map((heading, at) => known[at] ?? heading);
    const declared = [...this.#declared];
    const all = new Set([...names, ...this.#columns.keys()]);
    for (const [at, name] of matchHeadings([...this.#declared.keys()], all).entries())
      if (name !== undefined) this.#declare(name, declared[at]![1]);
    return names.map((name, at) => {
      const lesson = this.#columns.get(name);
      if (lesson && name !== headings[at]) lesson.heading ??= headings[at];
      return lesson;
    });
  }

  /** The starts of cells that hold null words are overwritten. */
  type(headings: string[], cells: Cells[], rowCount: number): TypedRows {
    const lessons = this.expectationsOf(headings).map((lesson, at) => lesson ?? this.#add({ name: headings[at]! }));
    return this.typeColumns(lessons, cells, rowCount);
  }

  /** As `type`, for lessons that `expectationsOf` has given. */
  typeColumns(lessons: ColumnLesson[], cells: Cells[], rowCount: number): TypedRows {
    const causes = new Map<number, Misfit>();
    const drafts = lessons.map((lesson, column) => this.#draft(lesson, cells[column]!, rowCount, causes));
    const marks = marksOfTable(this.#columns.values());
    const schema: Schema = [];
    const columns = lessons.map((lesson, column) => {
      const verdict = verdictOf(lesson, marks);
      if (lesson.given && !widens(lesson.given, verdict)) this.#stale = true;
      if (lesson.filled || lesson.spaced) lesson.given = verdict;
      schema.push({ name: lesson.name, ...cellTypeFrom({ scale: 0, ...verdict }) });
      return verdict.type === 'text' ? readText(cells[column]!, rowCount) : drafts[column]!(verdict);
    });
    if (causes.size === 0) return { schema, batch: { rowCount, columns }, misfits: [], sourceRow: (row) => row };
    const kept = new Int32Array(rowCount).map((_, row) => row).filter((row) => !causes.has(row));
    const misfits = [...causes.values()].sort((a, b) => a.row - b.row);
    return { schema, batch: takeBatch({ rowCount, columns }, kept), misfits, sourceRow: (row) => kept[row]! };
  }

  #add(given: Pick<ColumnLesson, 'name'> & Partial<ColumnLesson>): ColumnLesson {
    const lesson = { readings: anyReading, filled: false, separator: this.#separator, ...given };
    this.#columns.set(lesson.name, lesson);
    return lesson;
  }

  /** A column that comes back is read as it was before it left. */
  #recall(headings: string[]): void {
    const { departed } = this.#start;
    if (!departed) return;
    const names = matchHeadings(headings, [...this.#columns.keys(), ...departed.map(({ name }) => name)]);
    for (const lesson of departed)
      if (names.includes(lesson.name) && !this.#columns.has(lesson.name))
        switchSeparator([this.#add(lesson)], this.#separator);
  }

  /** A declared type replaces the dataset's. */
  #declare(name: string, forced: ColumnType): void {
    const { held, habit, bySeparator, ...before } = this.#columns.get(name) ?? ({} as Partial<ColumnLesson>);
    if (before.forced === forced) return;
    const readings = readingsOfType[forced];
    this.#add({ name, readings, forced, habit, bySeparator, held: held?.type === forced ? held : undefined });
  }

  /** A load proves another decimal mark or day order only if all its cells agree. Otherwise the odd ones are wrong. */
  #returnToHabit(lesson: ColumnLesson, { bytes, starts, ends }: Cells, row: number, allowed: number): void {
    if (!breaksHabit(lesson) || !(allowed & lesson.habit!)) return;
    const readings = readingsOfSpan(bytes, starts[row]!, ends[row]!, this.#dateStyle);
    if (readings !== lesson.habit) return;
    lesson.readings = readings;
    this.#stale = true;
  }

  #draft(lesson: ColumnLesson, cells: Cells, rowCount: number, causes: Map<number, Misfit>): Draft | undefined {
    const { name, forced } = lesson;
    const nullWords = nullWordsOf(this.#options, name, (other) => this.#columns.has(other));
    if (nullWords.length > 0) nullify(cells, rowCount, nullWords);
    const expected = forced ?? lesson.held?.type;
    // A program's numerals have a point, whatever the options say of what people typed.
    const allowed = cells.only && cells.only !== 'strings' ? (this.#allowed & ~asNumber) | withPoint : this.#allowed;
    lesson.readings &= allowed;
    if (!lesson.filled) learnKind(lesson, cells, rowCount, this.#dateStyle);
    if (lesson.opener) learnPastOpener(lesson, cells, rowCount);
    if (cells.only === 'strings' && !expected && lesson.filled) lesson.readings &= asDate;
    if (lesson.readings === 0 || !(lesson.filled || expected)) return undefined;

    const misfit = (row: number, needsZone?: boolean) => {
      if (isMissing(cells.bytes, cells.starts[row]!, cells.ends[row]!)) {
        lesson.missingWord ??= cellExcerpt(cells, row).trim();
        lesson.missingCount = (lesson.missingCount ?? 0) + 1;
        return true;
      }
      if (expected) this.#returnToHabit(lesson, cells, row, allowed);
      const value = cellExcerpt(cells, row);
      const why = needsZone
        ? `is of another kind than its other times: ${mixedTimesAdvice}`
        : `is not a valid ${expected}.`;
      const cause = `"${value}" in the column "${name}" ${why}`;
      const cell = { column: name, value, ...(needsZone && { timeZone: this.#zones.workspace }) };
      if (!expected) Object.assign(lesson, { readings: 0, spoiler: value, needsZone });
      else if (!causes.has(row)) causes.set(row, { row, cause, cell });
      if (causes.size > this.#maxMisfits) throw new TooManyMisfits();
      return expected !== undefined;
    };
    if (lesson.readings & asNumber) return draftNumbers(cells, rowCount, lesson, misfit);
    if (lesson.readings === asBoolean) return draftBooleans(cells, rowCount, lesson, misfit);
    lesson.habit ??= this.#usualOrder;
    const { compact = 'ymd' } = this.#dateStyle;
    const style = forced ? { ...this.#dateStyle, compact, serials: true } : this.#dateStyle;
    return draftDates(cells, rowCount, lesson, misfit, style, this.#zones);
  }
}
