import type { Batch, ColumnType, Field, Schema } from '../../core/columns/column.ts';
import { takeBatch } from '../../core/columns/select.ts';
import type { ParseOptions } from '../../core/model/parse-options.ts';
import { draftBooleans } from './boolean-column.ts';
import { type Cells, cellExcerpt, type Draft, nullify } from './cells.ts';
import { draftDates } from './date-column.ts';
import type { DateStyle } from './date-spelling.ts';
import { learnKind, learnPastOpener } from './first-values.ts';
import {
  anyReading,
  asBoolean,
  asDate,
  asNumber,
  type ColumnLesson,
  dayFirst,
  foldedName,
  type Lessons,
  monthFirst,
  withComma,
  withPoint,
} from './lessons.ts';
import { draftNumbers } from './number-column.ts';
import { readText } from './text-column.ts';
import { provedMarks, verdictOf, widens } from './verdict.ts';

export interface Misfit {
  row: number;
  cause: string;
}

export interface TypedRows {
  schema: Schema;
  batch: Batch;
  /** Rows, in order, with a cell that is not of the type that the options ask for. They are not in the batch. */
  misfits: Misfit[];
  /** The row of the cells that a row of the batch came from. */
  sourceRow(row: number): number;
}

const readingsOfType: Record<ColumnType, number> = {
  text: 0,
  integer: asNumber,
  decimal: asNumber,
  number: asNumber,
  boolean: asBoolean,
  date: asDate,
  timestamp: asDate,
};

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
  readonly #forced: Map<string, ColumnType>;
  readonly #nullWords: Uint8Array[];
  readonly #dateStyle: DateStyle;
  /** The readings that the options leave. */
  readonly #allowed: number;
  readonly #separator: string | undefined;
  #stale: boolean;

  constructor({ options, lessons }: { options: ParseOptions; lessons: Lessons }, separator?: string) {
    this.#columns = new Map(lessons.columns.map((lesson) => [lesson.name, { ...lesson }]));
    this.#stale = lessons.stale;
    this.#forced = new Map(Object.entries(options.columnTypes ?? {}));
    this.#nullWords = (options.nullWords ?? []).map((word) => new TextEncoder().encode(word.trim()));
    const { order = asDate, ...style } = dateStyleOf(options.dateFormat);
    this.#dateStyle = style;
    const mark = options.decimalMark === undefined ? asNumber : options.decimalMark === '.' ? withPoint : withComma;
    this.#allowed = asBoolean | order | mark;
    this.#separator = separator;
  }

  get lessons(): Lessons {
    return { columns: [...this.#columns.values()].map((lesson) => ({ ...lesson })), stale: this.#stale };
  }

  /** The starts of cells that hold null words are overwritten. */
  type(names: string[], cells: Cells[], rowCount: number): TypedRows {
    const causes = new Map<number, string>();
    this.#followRespelling(names);
    const lessons = names.map((name) => this.#lessonOf(name));
    const drafts = lessons.map((lesson, column) => this.#draft(lesson, cells[column]!, rowCount, causes));
    const marks = provedMarks(this.#columns.values());
    const schema: Schema = [];
    const columns = lessons.map((lesson, column) => {
      const verdict = verdictOf(lesson, marks);
      if (lesson.given && !widens(lesson.given, verdict)) this.#stale = true;
      if (lesson.filled || lesson.spaced) lesson.given = verdict;
      const field: Field = { name: lesson.name, type: verdict.type };
      schema.push(verdict.type === 'decimal' ? { ...field, scale: verdict.scale ?? 0 } : field);
      return verdict.type === 'text' ? readText(cells[column]!, rowCount) : drafts[column]!(verdict);
    });
    if (causes.size === 0) return { schema, batch: { rowCount, columns }, misfits: [], sourceRow: (row) => row };
    const kept = new Int32Array(rowCount).map((_, row) => row).filter((row) => !causes.has(row));
    const misfits = [...causes].map(([row, cause]) => ({ row, cause })).sort((a, b) => a.row - b.row);
    return { schema, batch: takeBatch({ rowCount, columns }, kept), misfits, sourceRow: (row) => kept[row]! };
  }

  /** A heading in another letter case is loaded into the same column, so it takes over that column's lesson. */
  #followRespelling(names: string[]): void {
    const unknown = names.filter((name) => !this.#columns.has(name) && !this.#forced.has(name));
    if (unknown.length === 0) return;
    const present = new Set(names);
    const absent = [...this.#columns.values()].filter(({ name, forced }) => !present.has(name) && !forced);
    const twins = new Map(absent.map((lesson) => [foldedName(lesson.name), lesson]));
    for (const name of unknown) {
      const twin = twins.get(foldedName(name));
      if (twin && this.#columns.delete(twin.name)) this.#columns.set(name, { ...twin, name });
    }
  }

  #lessonOf(name: string): ColumnLesson {
    let lesson = this.#columns.get(name);
    const forced = this.#forced.get(name);
    if (!lesson || lesson.forced !== forced) {
      lesson = { name, readings: forced ? readingsOfType[forced] : anyReading, forced, habit: lesson?.habit };
      this.#columns.set(name, lesson);
    }
    lesson.filled ??= false;
    return lesson;
  }

  #draft(lesson: ColumnLesson, cells: Cells, rowCount: number, causes: Map<number, string>): Draft | undefined {
    if (this.#nullWords.length > 0) nullify(cells, rowCount, this.#nullWords);
    const { forced } = lesson;
    // A program's numerals have a point, whatever the options say of what people typed.
    lesson.readings &= cells.only === 'literals' ? (this.#allowed & ~asNumber) | withPoint : this.#allowed;
    if (!lesson.filled) learnKind(lesson, cells, rowCount, this.#dateStyle, this.#separator);
    if (lesson.opener) learnPastOpener(lesson, cells, rowCount);
    if (cells.only === 'strings' && !forced && lesson.filled) lesson.readings &= asDate;
    if (lesson.readings === 0 || !(lesson.filled || forced)) return undefined;

    const misfit = (row: number) => {
      const cell = cellExcerpt(cells, row);
      if (!forced) Object.assign(lesson, { readings: 0, spoiler: cell });
      else if (!causes.has(row)) causes.set(row, `"${cell}" in the column "${lesson.name}" is not a valid ${forced}.`);
      return forced !== undefined;
    };
    if (lesson.readings & asNumber) return draftNumbers(cells, rowCount, lesson, misfit);
    if (lesson.readings === asBoolean) return draftBooleans(cells, rowCount, lesson, misfit);
    const { compact = 'ymd' } = this.#dateStyle;
    const style = forced ? { ...this.#dateStyle, compact, serials: true } : this.#dateStyle;
    return draftDates(cells, rowCount, lesson, misfit, style);
  }
}
