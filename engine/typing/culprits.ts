import { cellToText } from '../../core/columns/cell.ts';
import type { Batch, Schema } from '../../core/columns/column.ts';
import { Fault } from '../../core/fault.ts';
import { withOption } from '../../core/remedy.ts';
import { marksOfTable, type TableMarks, unsettledNumeral } from './decimal-marks.ts';
import { asDate, asNumber, type ColumnLesson, type Lessons, withPoint } from './lessons.ts';
import { verdictOf } from './verdict.ts';

/** For a column that one cell has made text: that cell, and where it is, as in `line 3 of "b.csv"`. */
export type Culprit = { column: string; value: string; place: string };

const unsettledDate = ({ readings, twoWayDate }: ColumnLesson) => (readings === asDate ? twoWayDate : undefined);

const culpritOf = (lesson: ColumnLesson, marks: TableMarks) =>
  lesson.spoiler ??
  lesson.opener ??
  unsettledDate(lesson) ??
  (lesson.readings & asNumber ? unsettledNumeral(lesson, marks) : undefined);

/** Adds those that are in a chunk. The first that was found for a column stays, unless another has taken its part. */
export function withCulprits(
  known: Culprit[],
  chunk: { schema: Schema; batch: Batch; lessons: Lessons; lineOf(row: number): number },
  file: string,
): Culprit[] {
  const { schema, batch, lessons } = chunk;
  const marks = marksOfTable(lessons.columns);
  const culprits = new Map(known.map((culprit) => [culprit.column, culprit]));
  const texts = new Map(schema.flatMap(({ name, type }, at) => (type === 'text' ? [[name, batch.columns[at]!]] : [])));
  for (const lesson of lessons.columns) {
    const column = texts.get(lesson.name);
    const value = column && culpritOf(lesson, marks);
    if (!value || culprits.get(lesson.name)?.value === value) continue;
    const isIt = (text: string | null) => (value.endsWith('…') ? text?.startsWith(value.slice(0, -1)) : text === value);
    let row = 0;
    while (row < batch.rowCount && !isIt(cellToText(column, row))) row++;
    if (row < batch.rowCount)
      culprits.set(lesson.name, { column: lesson.name, value, place: `line ${chunk.lineOf(row)} of "${file}"` });
  }
  return [...culprits.values()];
}

function textFault(lesson: ColumnLesson, value: string | undefined, place: string | undefined, wanted: string): Fault {
  const { name, readings } = lesson;
  const cell = `${value === undefined ? 'A cell' : `"${value}"`} in the column "${name}"${place ? `, ${place},` : ''}`;
  if (unsettledDate(lesson))
    return new Fault('ambiguous-value', `${cell} could have the day or the month first. Set the dateFormat option.`, {
      remedies: [
        withOption('Read dates with the day first', { dateFormat: 'dd/MM/yyyy' }),
        withOption('Read dates with the month first', { dateFormat: 'MM/dd/yyyy' }),
      ],
    });
  if (readings & asNumber || ['integer', 'decimal', 'number'].includes(wanted))
    return new Fault('ambiguous-value', `${cell} could be read as more than one number. Set the decimalMark option.`, {
      remedies: [
        withOption('Read numbers with a decimal point', { decimalMark: '.' }),
        withOption('Read numbers with a decimal comma', { decimalMark: ',' }),
      ],
    });
  return new Fault(
    'not-a-date-column',
    `${cell} is not a date. Set the dateFormat option, or give the column the type date in columnTypes so that rows that do not fit are rejected.`,
    { remedies: [withOption(`Read "${name}" as dates`, { columnTypes: { [name]: 'date' } })] },
  );
}

/** Rows that stay were read by a guess that the new ones prove wrong, and their spelling is gone. */
function wrongGuess(lesson: ColumnLesson, marks: TableMarks): Fault | undefined {
  const { name, guess, readings, separator } = lesson;
  const proved = readings === asNumber ? marks.proved : readings;
  if (!guess || guess.separator !== separator || (proved ^ guess.reading) !== asNumber) return undefined;
  const [decimalMark, now, before] =
    proved === withPoint ? (['.', 'point', 'comma'] as const) : ([',', 'comma', 'point'] as const);
  const label = `Leave the earlier rows, and read the new ones with a decimal ${now}`;
  return new Fault(
    'ambiguous-value',
    `The new rows have a decimal ${now}, but earlier values in the column "${name}", such as "${guess.cell}", were read with a decimal ${before}. ` +
      'If that was wrong, load everything again with drop-and-replace. If it was right, give the decimalMark option to this one load.',
    // A lasting change of a step's options would have it read the earlier files again.
    { remedies: [{ ...withOption(label, { decimalMark }), once: true }] },
  );
}

/** Refuses a column that came out as text although the dataset, an option or `dateColumn` needs another type. */
export function checkTypes({ columns }: Lessons, culprits: Culprit[], dateColumn?: string): void {
  const marks = marksOfTable(columns);
  for (const lesson of columns) {
    const fault = wrongGuess(lesson, marks);
    if (fault) throw fault;
    const value = culpritOf(lesson, marks);
    const wanted = lesson.forced ?? lesson.held?.type ?? (lesson.name === dateColumn && value ? 'date' : 'text');
    if (wanted === 'text' || verdictOf(lesson, marks).type !== 'text') continue;
    const place = culprits.find((culprit) => culprit.column === lesson.name && culprit.value === value)?.place;
    throw textFault(lesson, value, place && `on ${place}`, wanted);
  }
}
