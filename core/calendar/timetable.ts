import { dayMs, dayNumberOf } from './day.ts';
import type { Zone } from './zone.ts';

/** What every kind of schedule compiles to: the days that have ticks, and the ticks of each. Days are day numbers. */
export interface Timetable {
  /** The first day with ticks, from this one on; Infinity if there is none. */
  firstDay(from: number): number;
  /**
   * The first tick of `day` later than `after`; Infinity if there is none. The day takes its clock times from `source`,
   * which has ticks, and is another day only when it is a day off whose ticks were moved.
   */
  tickOn(day: number, after: number, source: number): number;
}

/** Repeating schedules end with this year, and so does the search for a tick that never comes. */
export const lastYear = 2199;
const lastDay = dayNumberOf(lastYear, 12, 31);

export function nextTick(timetable: Timetable, zone: Zone, after: number): number {
  for (let day = timetable.firstDay(zone.dayNumberAt(after)); day < Infinity; day = timetable.firstDay(day + 1)) {
    const tick = timetable.tickOn(day, after, day);
    if (tick < Infinity) return tick;
  }
  return Infinity;
}

/** Ticks at `first` and, unless `period` is Infinity, after each period of elapsed time. */
export function elapsedTimetable(first: number, period: number, zone: Zone): Timetable {
  const tickFrom = (instant: number) =>
    instant <= first ? first : period === Infinity ? Infinity : first + Math.ceil((instant - first) / period) * period;
  const startOf = (day: number) => zone.instantOf(day * dayMs);
  return {
    firstDay(from) {
      const tick = tickFrom(startOf(from));
      const day = tick === Infinity ? Infinity : Math.floor(zone.wallTimeReached(tick) / dayMs);
      return day > lastDay && tick > first ? Infinity : day;
    },
    tickOn(day, after, source) {
      const end = startOf(source + 1);
      if (source === day) {
        const tick = tickFrom(Math.max(after + 1, startOf(day)));
        return tick < end ? tick : Infinity;
      }
      // Ticks move only to a day that has none, so the period is long and this loop is short.
      for (let tick = tickFrom(startOf(source)); tick < end; tick += period) {
        const moved = zone.instantOf(zone.wallTime(tick) + (day - source) * dayMs);
        if (moved > after) return moved;
      }
      return Infinity;
    },
  };
}
