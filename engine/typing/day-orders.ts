import { asDate, type ColumnLesson, dayFirst, type Lessons, monthFirst } from './lessons.ts';

// In a column that the dataset holds as dates, each file of a load is read as it would be in a load of its own: in the
// order of day and month that it proves, and otherwise in that of the files before it.

/** From the file at that position on, a column has this order. The first for a column is the one that it began with. */
export type OrderChange = { column: string; file: number; order: number };

const isOrder = (readings?: number): readings is number => readings === dayFirst || readings === monthFirst;
const holdsDates = ({ held, readings }: ColumnLesson) => held !== undefined && (readings & asDate) !== 0;

/** The lessons with which a file is opened. `settled` has the changes of all files, once they have been read through. */
export function openingFile(lessons: Lessons, file: number, settled?: OrderChange[]): Lessons {
  const columns = lessons.columns.map((lesson) => {
    if (!holdsDates(lesson) || !isOrder(lesson.habit)) return lesson;
    const order = settled?.findLast((change) => change.column === lesson.name && change.file <= file)?.order;
    const given = lesson.given && { ...lesson.given, reading: undefined };
    return { ...lesson, given, readings: order ?? asDate, habit: order ?? lesson.habit };
  });
  return { ...lessons, columns };
}

/** Makes a habit of the orders that a file has proved, and adds those that are new to `changes`. */
export function closingFile(lessons: Lessons, file: number, changes: OrderChange[]): Lessons {
  const columns = lessons.columns.map((lesson) => {
    const { name: column, readings, habit } = lesson;
    const order = isOrder(readings) ? readings : habit;
    if (!holdsDates(lesson) || !isOrder(order)) return lesson;
    if (!changes.some((change) => change.column === column)) changes.push({ column, file: -1, order: habit ?? order });
    if (habit && habit !== order) changes.push({ column, file, order });
    return { ...lesson, habit: order };
  });
  return { ...lessons, columns };
}

export const orderMessages = (changes: OrderChange[], file: number) =>
  changes
    .filter((change) => change.file === file)
    .map(
      ({ column, order }) =>
        `The column "${column}" has dates with the ${order === dayFirst ? 'day' : 'month'} first, unlike the files before it. All its cells in this file were read that way.`,
    );
