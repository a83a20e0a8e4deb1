import { type Cells, cellExcerpt, holdsAt, isBlank, isMissing } from './cells.ts';
import type { DateStyle } from './date-spelling.ts';
import { asDate, type ColumnLesson } from './lessons.ts';
import { kindOf, kindOfSpan } from './spelling.ts';

const dateName = /date|datum|fecha|(^|[ _])(day|at|time|timestamp)$/i;
/** From 1982 to 2064. */
const serialShape = /^[345]\d{4}([.,]\d+)?$/;
const quantityShape = /^[-+]?[\d.,]+( ?%| \p{Ll}{1,3}| [A-Z]{3})$|^[-−－]?[０-９][０-９.,．，]*$/u;

/** A column's first value says whether the rest are tried as numbers, dates or booleans. */
export function learnKind(lesson: ColumnLesson, cells: Cells, rowCount: number, style: DateStyle): void {
  const { bytes, starts, ends, only, keepsEmpty } = cells;
  for (let row = 0; row < rowCount; row++) {
    const start = starts[row]!;
    const end = ends[row]!;
    if (isMissing(bytes, start, end)) {
      if (start >= 0 && (end > start || keepsEmpty)) lesson.spaced = true;
      if (!isBlank(bytes, start, end)) lesson.missingWord ??= cellExcerpt(cells, row).trim();
      continue;
    }
    lesson.filled = true;
    if (lesson.forced || lesson.held) return;
    const kind = kindOfSpan(bytes, start, end, style);
    lesson.readings &= kind;
    const cell = cellExcerpt(cells, row);
    if (only !== 'strings' && serialShape.test(cell) && dateName.test(lesson.name)) lesson.serial = cell;
    else if (only && only !== 'literals') return;
    else if (kind === 0 && (kindOf(cell) === asDate || quantityShape.test(cell))) lesson.spoiler = cell;
    else if (kind === 0) lesson.opener = cell;
    return;
  }
}

export function learnPastOpener(lesson: ColumnLesson, cells: Cells, rowCount: number): void {
  const { bytes, starts, ends } = cells;
  const opener = new TextEncoder().encode(lesson.opener);
  for (let row = 0; row < rowCount; row++) {
    const start = starts[row]!;
    const end = ends[row]!;
    if (isMissing(bytes, start, end) || (end - start === opener.length && holdsAt(bytes, start, opener))) continue;
    if (kindOfSpan(bytes, start, end, {}) !== 0) lesson.spoiler = lesson.opener;
    lesson.opener = undefined;
    return;
  }
}
