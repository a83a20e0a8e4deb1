import { zoneNamed } from '../calendar/zone.ts';
import { castColumn } from './cast.ts';
import { type CellType, type Column, type NumericColumn, numericColumn, type TextColumn } from './column.ts';
import { hasOffset, shiftTime } from './temporal-text.ts';

export const instantType: CellType = { type: 'timestamp', timeKind: 'instant' };
export const clockType: CellType = { type: 'timestamp', timeKind: 'clock' };

export const isOfUnknownKind = (type?: CellType) => type?.type === 'timestamp' && !type.timeKind;

/** Dates and clock times: what a calendar and a clock on the wall show. */
export const isLocalType = ({ type, timeKind }: CellType) => type === 'date' || timeKind === 'clock';

/** Whether the result of a cast depends on a time zone. */
export const crossesZone = (from: CellType, to: CellType) =>
  from.timeKind === 'instant' ? isLocalType(to) : isLocalType(from) && to.timeKind === 'instant';

/** What a zone's clocks show at an instant. */
export const clockTimeIn = (timeZone: string) => {
  const zone = zoneNamed(timeZone);
  return (instant: number) => shiftTime(instant, zone.offsetAt(instant));
};

/** The instant of a clock time. One that is skipped moves on by the gap, and one that repeats is its first. */
export const instantIn = (timeZone: string) => {
  const zone = zoneNamed(timeZone);
  return (wall: number) => shiftTime(wall, -zone.offsetOfWallTime(wall));
};

/**
 * Text without an offset becomes an instant in the zone. Text with one is refused as a clock time: on the zone's clocks
 * it would mislead `to_zone`, and on those of UTC it would have the wrong day.
 */
function readInZone(
  { codes, dictionary }: TextColumn,
  times: NumericColumn,
  timeZone: string,
  onFailure?: (row: number) => void,
): NumericColumn {
  const instantOf = instantIn(timeZone);
  const values = times.values.map((time, row) => {
    if (Number.isNaN(time)) return time;
    const isInstant = hasOffset(dictionary.strings[codes[row]!]!);
    if (times.timeKind === 'instant') return isInstant ? time : instantOf(time);
    if (isInstant) onFailure?.(row);
    return isInstant ? Number.NaN : time;
  });
  return numericColumn(times, values);
}

/** As `castColumn`, but an instant's day and clock time are those of a zone, and so is a clock time's instant. */
export function castInZone(column: Column, to: CellType, timeZone: string, onFailure?: (row: number) => void): Column {
  if (timeZone !== 'UTC' && column.type === 'text' && to.timeKind) {
    const times = castColumn(column, to, onFailure) as NumericColumn;
    return readInZone(column, times, timeZone, onFailure);
  }
  if (timeZone === 'UTC' || !crossesZone(column, to)) return castColumn(column, to, onFailure);
  const isInstant = (column as NumericColumn).timeKind === 'instant';
  const move = isInstant ? clockTimeIn(timeZone) : instantIn(timeZone);
  const { values } = castColumn(column, clockType) as NumericColumn;
  const moved = values.map((time) => (Number.isNaN(time) ? time : move(time)));
  return castColumn(numericColumn(clockType, moved), to);
}

/** The zones that a load knows. */
export interface Zones {
  workspace: string;
  /** The zone of clock times, by the parse option `timeZone`. */
  declared?: string;
}
