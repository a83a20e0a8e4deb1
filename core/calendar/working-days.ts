import { type HolidayCalendar, holidayDateText } from '../model/calendar.ts';
import type { HolidayRule } from '../model/schedule.ts';
import { civilDate, dayNumber, defaultWorkingWeekdays, isDay, weekdayOf } from './day.ts';
import { parseWeekday } from './parse-time.ts';
import type { Timetable } from './timetable.ts';

export type IsWorkingDay = (dayNumber: number) => boolean;

const withoutHolidays: HolidayCalendar = {};
const compiled = new WeakMap<HolidayCalendar, IsWorkingDay>();

function compileCalendar({ holidays = [], workingWeekdays = defaultWorkingWeekdays }: HolidayCalendar): IsWorkingDay {
  const weekdays = new Set(workingWeekdays.map(parseWeekday));
  const dated = new Set<number>();
  const yearly = new Set<number>();
  for (const date of holidays.map(holidayDateText)) {
    if (isDay(date)) dated.add(dayNumber(date));
    else yearly.add(Number(date.replace('-', '')));
  }
  return (number) => {
    if (!weekdays.has(weekdayOf(number)) || dated.has(number)) return false;
    const { month, day } = civilDate(number);
    return !yearly.has(month * 100 + day);
  };
}

/** Returns a predicate for working days, which is cached for all the schedules that share the calendar object. */
export function workingDayPredicate(calendar = withoutHolidays): IsWorkingDay {
  if (!compiled.has(calendar)) compiled.set(calendar, compileCalendar(calendar));
  return compiled.get(calendar)!;
}

/**
 * Restricts ticks to working days. When ticks move to a working day, that day keeps its own ticks if it has any, and
 * otherwise takes those of the first day off, so that a long weekend never causes several runs at once.
 */
export function onWorkingDays(timetable: Timetable, isWorkingDay: IsWorkingDay, rule: HolidayRule): Timetable {
  function workingDayFrom(start: number, step: 1 | -1): number {
    let day = start;
    while (!isWorkingDay(day)) day += step;
    return day;
  }
  const firstCoveredBy = (day: number) => (rule === 'next-working-day' ? workingDayFrom(day - 1, -1) + 1 : day);

  return {
    firstDay(from) {
      let source = timetable.firstDay(firstCoveredBy(workingDayFrom(from, 1)));
      while (rule === 'skip' && source < Infinity && !isWorkingDay(source)) {
        source = timetable.firstDay(workingDayFrom(source, 1));
      }
      return source === Infinity ? Infinity : workingDayFrom(source, rule === 'previous-working-day' ? -1 : 1);
    },
    tickOn(day, after) {
      const source = timetable.firstDay(day) === day ? day : timetable.firstDay(firstCoveredBy(day));
      return timetable.tickOn(day, after, source);
    },
  };
}
