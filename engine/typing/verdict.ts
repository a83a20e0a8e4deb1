import { maxDecimalDigits } from '../../core/columns/exact.ts';
import { asBoolean, asDate, asNumber, type ColumnLesson, type Verdict, withComma, withPoint } from './lessons.ts';
import { safeDigits } from './numeral.ts';

/** With more places than this, and more digits than a double counts exactly, numerals are a program's floats. */
const mostPlacesOfAmounts = 9;

/** The decimal marks that some column of a table has proved. */
export const provedMarks = (columns: Iterable<ColumnLesson>) =>
  [...columns].reduce(
    (marks, { filled, readings }) =>
      filled && (readings === withPoint || readings === withComma) ? marks | readings : marks,
    0,
  );

/** The mark for a column whose own cells leave it open; zero when nothing speaks for either. */
function likelyMark({ habit = 0, separator, dotted, commaed }: ColumnLesson, marks: number): number {
  if (habit & asNumber) return habit;
  if (marks === withPoint || marks === withComma) return marks;
  // Spreadsheets separate by semicolons where the comma is the decimal mark, but programs do so anywhere.
  if (separator === ';') return dotted || marks !== 0 ? 0 : withComma;
  return !commaed || separator === ',' ? withPoint : 0;
}

function numberVerdict(lesson: ColumnLesson, marks: number): Verdict {
  const { forced, whole = 0, dotted, commaed, longInteger, longFraction } = lesson;
  let reading: number | undefined;
  if (dotted || commaed) reading = lesson.readings === asNumber ? likelyMark(lesson, marks) : lesson.readings;
  if (reading === 0 || !(lesson.sure || forced)) return { type: 'text' };
  const scale = Math.max(lesson.scale ?? 0, (reading === withPoint ? dotted : commaed) ? 3 : 0);
  const decimal: Verdict = { type: 'decimal', scale, reading };
  if (forced) return forced === 'decimal' ? decimal : { type: forced, reading };
  if (lesson.exponent) return longInteger ? { type: 'text' } : { type: 'number', reading };
  if (scale === 0) return { type: 'integer', reading };
  if (scale <= mostPlacesOfAmounts || whole + scale <= safeDigits || longInteger || longFraction)
    return whole + scale <= maxDecimalDigits ? decimal : { type: 'text' };
  return { type: 'number', reading };
}

function dateVerdict({ readings, habit = 0, twoWayDate, timed, forced }: ColumnLesson): Verdict {
  const type = forced ?? (timed ? 'timestamp' : 'date');
  if (!twoWayDate) return { type };
  const reading = readings === asDate ? habit & asDate : readings;
  return reading === 0 ? { type: 'text' } : { type, reading };
}

/** The type that a column's cells call for, so far. `marks` comes from `provedMarks`. */
export function verdictOf(lesson: ColumnLesson, marks: number): Verdict {
  const { readings, filled, forced } = lesson;
  if (readings === 0 || !(filled || forced)) return { type: 'text' };
  if (readings === asBoolean) return { type: 'boolean' };
  return readings & asNumber ? numberVerdict(lesson, marks) : dateVerdict(lesson);
}

/** Whether rows read one way can be cast to what reading them the other way would have given. */
export function widens(from: Verdict, to: Verdict): boolean {
  if (from.reading && from.reading !== to.reading) return false;
  if (from.type === 'integer') return to.type === 'integer' || to.type === 'decimal' || to.type === 'number';
  return from.type === to.type || (from.type === 'date' && to.type === 'timestamp');
}
