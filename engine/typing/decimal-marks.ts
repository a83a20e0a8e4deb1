import { asNumber, type ColumnLesson, withComma, withPoint } from './lessons.ts';

/** What the columns of a table say about its decimal mark, each as a set of readings. */
export interface TableMarks {
  /** Proved by the cells of some column. */
  proved: number;
  /** Proved by a column that had the other mark in earlier versions. */
  changed: number;
  /** Proved by earlier versions. */
  earlier: number;
}

const isOneMark = (marks: number) => marks === withPoint || marks === withComma;

export function marksOfTable(columns: Iterable<ColumnLesson>): TableMarks {
  const marks = { proved: 0, changed: 0, earlier: 0 };
  for (const { filled, readings, habit = 0 } of columns) {
    marks.earlier |= habit & asNumber;
    if (!filled || !isOneMark(readings)) continue;
    marks.proved |= readings;
    if (habit & asNumber && habit !== readings) marks.changed |= readings;
  }
  return marks;
}

/** The mark for a column whose own cells leave it open; zero when nothing speaks for either. */
function likelyMark({ habit = 0, separator, dotted, commaed }: ColumnLesson, marks: TableMarks): number {
  const mark = [marks.changed, habit, marks.proved || marks.earlier].find(isOneMark);
  if (mark) return mark;
  // Spreadsheets separate by semicolons where the comma is the decimal mark, but programs do so anywhere.
  if (separator === ';') return dotted || marks.proved !== 0 ? 0 : withComma;
  return !commaed || separator === ',' ? withPoint : 0;
}

/**
 * How cells such as 1.234 are read, and the scale that they then have. `reading` is undefined if the column has no
 * such cell, and zero if nothing settles it.
 */
export function chosenMark(lesson: ColumnLesson, marks: TableMarks): { reading?: number; scale: number } {
  const { dotted, commaed, readings } = lesson;
  if (!dotted && !commaed) return { scale: 0 };
  const reading = readings === asNumber ? likelyMark(lesson, marks) : readings;
  return { reading, scale: (reading === withPoint ? dotted : commaed) ? 3 : 0 };
}

/**
 * A file with another separator comes from another program, so it starts with an open decimal mark. What was learnt
 * under the last separator is put aside until a file has that one again.
 */
export function switchSeparator(columns: ColumnLesson[], separator: string | undefined): void {
  const marks = marksOfTable(columns);
  for (const lesson of columns) {
    if (lesson.separator === separator) continue;
    if (lesson.readings & asNumber && !((lesson.habit ?? 0) & ~asNumber)) {
      const { [separator ?? '']: next, ...others } = lesson.bySeparator ?? {};
      const { readings, habit, dotted, commaed, given } = lesson;
      const { reading, scale } = chosenMark(lesson, marks);
      const doubt = reading === 0 ? (commaed ?? dotted) : undefined;
      if (habit || dotted || commaed || isOneMark(readings))
        others[lesson.separator ?? ''] = { readings, habit, dotted, commaed, given: given?.reading, scale, doubt };
      lesson.bySeparator = Object.keys(others).length > 0 ? others : undefined;
      lesson.readings = (readings & ~asNumber) | ((next?.readings ?? asNumber) & asNumber);
      Object.assign(lesson, { habit: next?.habit, dotted: next?.dotted, commaed: next?.commaed });
      if (given) lesson.given = { ...given, reading: next?.given };
    }
    lesson.separator = separator;
  }
}

/** A cell such as 1.234 for which nothing settles the mark, in any of the files read. */
export function unsettledNumeral(lesson: ColumnLesson, marks: TableMarks): string | undefined {
  if (chosenMark(lesson, marks).reading === 0) return lesson.commaed ?? lesson.dotted;
  return Object.values(lesson.bySeparator ?? {}).find(({ doubt }) => doubt)?.doubt;
}
