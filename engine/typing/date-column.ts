import { dayMs } from '../../core/calendar/day.ts';
import { viewOf } from '../../core/columns/bytes.ts';
import type { TimeKind } from '../../core/columns/column.ts';
import { timeOf } from '../../core/columns/temporal-text.ts';
import { instantIn, isOfUnknownKind, type Zones } from '../../core/columns/zoned-cast.ts';
import { type Cells, cellExcerpt, type Draft, isBlank, type OnMisfit } from './cells.ts';
import { DateSpelling, type DateStyle, dayNumber, noDay } from './date-spelling.ts';
import { asDate, type ColumnLesson, dayFirst, monthFirst } from './lessons.ts';

const spelling = new DateSpelling();

/** The time that was last read, on a day. */
const timeOn = (day: number) => timeOf(day * dayMs + spelling.time, spelling.micros);

/** Whether the bytes that `mask` picks from a word are all digits. */
const areDigits = (word: number, mask: number) =>
  (((word ^ 0x30303030) | (((word & mask) + 0x06060606) ^ 0x30303030)) & mask & 0xf0f0f0f0) === 0;

/** The two digits that start at a bit of a little-endian word. */
const pairAt = (word: number, bit: number) => ((word >> bit) & 15) * 10 + ((word >> (bit + 8)) & 15);

/** Reads yyyy-MM-dd as three words. */
function isoDay(view: DataView, at: number): number {
  const year = view.getInt32(at, true);
  const month = view.getInt32(at + 4, true);
  const day = view.getUint16(at + 8, true);
  if ((month & 0xff0000ff) !== 0x2d00002d || !areDigits(year, -1)) return noDay;
  if (!areDigits(month, 0xffff00) || !areDigits(day, 0xffff)) return noDay;
  return dayNumber(pairAt(year, 0) * 100 + pairAt(year, 16), pairAt(month, 8), pairAt(day, 0));
}

/** Milliseconds in what follows an ISO date: THH:mm:ss, then perhaps .SSS, then Z if it `isInstant`. Otherwise -1. */
function isoTime(view: DataView, at: number, cellEnd: number, isInstant: boolean): number {
  if (isInstant && view.getUint8(cellEnd - 1) !== 0x5a) return -1;
  const length = (isInstant ? cellEnd - 1 : cellEnd) - at;
  if (length !== 9 && length !== 13) return -1;
  const gap = view.getUint8(at);
  const front = view.getInt32(at + 1, true);
  const back = view.getInt32(at + 5, true);
  if ((gap !== 0x54 && gap !== 0x20) || (front & 0xff0000) !== 0x3a0000 || (back & 0xff00) !== 0x3a00) return -1;
  if (!areDigits(front, 0xff00ffff | 0) || !areDigits(back, 0xffff00ff | 0)) return -1;
  const hour = pairAt(front, 0);
  const minute = ((front >> 24) & 15) * 10 + (back & 15);
  const second = pairAt(back, 16);
  if (hour > 23 || minute > 59 || second > 59) return -1;
  const time = ((hour * 60 + minute) * 60 + second) * 1000;
  if (length === 9) return time;
  const fraction = view.getInt32(at + 9, true);
  if ((fraction & 0xff) !== 0x2e || !areDigits(fraction, 0xffffff00 | 0)) return -1;
  return time + pairAt(fraction, 8) * 10 + ((fraction >> 24) & 15);
}

/**
 * Parses cells in the commonest ISO forms into milliseconds, from `first` on: instants, or else dates and perhaps clock
 * times. Gives the first row that is not one.
 */
function readIso({ starts, ends }: Cells, view: DataView, values: Float64Array, first: number, kind?: TimeKind) {
  const isInstant = kind === 'instant';
  let row = first;
  for (; row < values.length; row++) {
    const start = starts[row]!;
    const length = ends[row]! - start;
    if (start < 0 || length === 0) {
      values[row] = Number.NaN;
      continue;
    }
    const day = length < 10 ? noDay : isoDay(view, start);
    if (day === noDay) break;
    const time = length === 10 && !isInstant ? 0 : kind ? isoTime(view, start + 10, start + length, isInstant) : -1;
    if (time < 0) break;
    values[row] = day * dayMs + time;
  }
  return row;
}

/** Whether a time is of a kind that the column cannot hold beside its earlier ones. */
const isOtherKind = ({ instant, clock, mixes }: ColumnLesson, { hasTime, hasOffset }: DateSpelling) =>
  hasTime && !mixes && (hasOffset ? clock : instant) !== undefined;

export function draftDates(
  cells: Cells,
  rowCount: number,
  lesson: ColumnLesson,
  misfit: OnMisfit,
  style: DateStyle,
  { workspace, declared }: Zones,
): Draft | undefined {
  const { bytes, starts, ends } = cells;
  const view = viewOf(bytes);
  const values = new Float64Array(rowCount);
  /** Pairs of a row that was taken as day first while the order was open, and its value if the month is first. */
  const swaps: number[] = [];
  const zone = declared ?? (isOfUnknownKind(lesson.held) ? 'UTC' : workspace);
  if (declared) lesson.zoned = true;
  if (declared || zone === 'UTC') lesson.mixes = true;
  /** One for each row without an offset, if such a row would have to move to become an instant. */
  const local = zone === 'UTC' ? undefined : new Uint8Array(rowCount);
  for (let row = 0; ; row++) {
    const first = row;
    row = readIso(cells, view, values, row, lesson.instant ? 'instant' : lesson.clock ? 'clock' : undefined);
    if (!lesson.instant) local?.fill(1, first, row);
    if (row === rowCount) break;
    const readings = spelling.read(bytes, starts[row]!, ends[row]!, style) ? spelling.readings & lesson.readings : 0;
    if (
      readings === 0 ||
      (lesson.forced === 'date' ? spelling.time + spelling.micros !== 0 : isOtherKind(lesson, spelling))
    ) {
      values[row] = Number.NaN;
      if (isBlank(bytes, starts[row]!, ends[row]!) || misfit(row, readings !== 0 && lesson.forced !== 'date')) continue;
      return undefined;
    }
    lesson.readings = readings;
    if (spelling.hasTime && lesson.forced !== 'date') {
      lesson.timed = true;
      lesson[spelling.hasOffset ? 'instant' : 'clock'] ??= cellExcerpt(cells, row);
    }
    if (local && !spelling.hasOffset) local[row] = 1;
    if (spelling.hasShortYear && !style.shortYear) lesson.shortYear ??= cellExcerpt(cells, row);
    values[row] = timeOn(readings & dayFirst ? spelling.ifDayFirst : spelling.ifMonthFirst);
    if (readings === asDate && spelling.ifDayFirst !== spelling.ifMonthFirst) {
      lesson.twoWayDate ??= cellExcerpt(cells, row);
      swaps.push(row, timeOn(spelling.ifMonthFirst));
    }
  }
  return ({ type, timeKind, reading }) => {
    for (let at = 0; reading === monthFirst && at < swaps.length; at += 2) values[swaps[at]!] = swaps[at + 1]!;
    if (local && timeKind === 'instant') {
      const instantOf = instantIn(zone);
      for (let row = 0; row < rowCount; row++)
        if (local[row] && !Number.isNaN(values[row])) values[row] = instantOf(values[row]!);
    }
    if (type !== 'date') return { type: 'timestamp', scale: 0, timeKind, values };
    for (let row = 0; row < rowCount; row++) values[row] = values[row]! / dayMs;
    return { type, scale: 0, values };
  };
}
