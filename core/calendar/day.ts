/**
 * Days of the Gregorian calendar, with no zone. A day is written `2027-01-03`; its number counts from 1970-01-01.
 * The conversions are integer arithmetic, because they run for each cell of a date column.
 */

export const dayMs = 86_400_000;

export interface CivilDate {
  year: number;
  /** 1 is January. */
  month: number;
  day: number;
}

export const weekdayNames = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export const defaultWorkingWeekdays = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri'];

export const monthNames = [
  'January',
  'February',
  'March',
  'April',
  'May',
  'June',
  'July',
  'August',
  'September',
  'October',
  'November',
  'December',
];

// Counting years from 1 March puts the leap day last, and 400 years always hold the same number of days.
const daysPerEra = 146_097;
const daysFromMarchOfYearZero = 719_468;

const daysBeforeYear = (yearOfEra: number) => yearOfEra * 365 + (yearOfEra >> 2) - ((yearOfEra / 100) | 0);
const daysBeforeMonth = (monthsFromMarch: number) => ((153 * monthsFromMarch + 2) / 5) | 0;

/** A month or day beyond its range carries over: month 13 is next January, and day 0 ends the month before. */
export function toDayNumber(year: number, month: number, day: number): number {
  const months = year * 12 + month - 3;
  const marchYear = Math.floor(months / 12);
  const era = Math.floor(marchYear / 400);
  const dayOfEra = daysBeforeYear(marchYear - era * 400) + daysBeforeMonth(months - marchYear * 12) + day - 1;
  return era * daysPerEra + dayOfEra - daysFromMarchOfYearZero;
}

export function civilDate(dayNumber: number): CivilDate {
  const days = dayNumber + daysFromMarchOfYearZero;
  const era = Math.floor(days / daysPerEra);
  const dayOfEra = days - era * daysPerEra;
  const leapDays = ((dayOfEra / 1460) | 0) - ((dayOfEra / 36_524) | 0) + ((dayOfEra / 146_096) | 0);
  const yearOfEra = ((dayOfEra - leapDays) / 365) | 0;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const monthsFromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  return {
    year: era * 400 + yearOfEra + (monthsFromMarch < 10 ? 0 : 1),
    month: monthsFromMarch + (monthsFromMarch < 10 ? 3 : -9),
    day: dayOfYear - daysBeforeMonth(monthsFromMarch) + 1,
  };
}

export function daysInMonth(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

/** 0 is Sunday and 6 is Saturday. */
export const weekdayOf = (dayNumber: number) => ((dayNumber % 7) + 11) % 7;

/** The number of a valid day such as `2027-01-03`. */
export const dayNumber = (day: string) =>
  toDayNumber(Number(day.slice(0, 4)), Number(day.slice(5, 7)), Number(day.slice(8, 10)));

export const twoDigits = (value: number) => (value < 10 ? `0${value}` : `${value}`);

export function formatDay(dayNumber: number): string {
  const { year, month, day } = civilDate(dayNumber);
  return `${String(year).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(day)}`;
}

export const addDays = (day: string, days: number) => formatDay(dayNumber(day) + days);

/** Whether the text is written as `2027-01-03` and names a day that exists. */
export const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text) && formatDay(dayNumber(text)) === text;
