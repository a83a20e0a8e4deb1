import { z } from 'zod';
import { isDay } from '../calendar/day.ts';
import { parseWeekday } from '../calendar/parse-time.ts';
import { description } from './name.ts';

const weekdayMessage = 'Name a day of the week, such as Monday or Mon.';

export const weekday = z
  .string(weekdayMessage)
  .max(20)
  .refine((text) => parseWeekday(text) !== undefined, weekdayMessage);

const isYearly = (date: string) => isDay(`2000-${date}`);

const holidayDate = z.string().refine((date) => isDay(date) || isYearly(date), {
  error: ({ input }) =>
    `Write a holiday as 2027-12-25, or as 12-25 if it is on that date every year, but not as "${String(input).slice(0, 40)}".`,
});

const holiday = z.union([holidayDate, z.strictObject({ date: holidayDate, name: z.string().max(200).optional() })]);

export const holidayDateText = (entry: z.infer<typeof holiday>) => (typeof entry === 'string' ? entry : entry.date);

export const holidayCalendar = z.strictObject({
  description: description.optional(),
  holidays: z
    .array(holiday)
    .max(2000)
    // The limit also makes sure that a search for the next working day ends.
    .refine(
      (holidays) => holidays.map(holidayDateText).filter(isYearly).length <= 100,
      'A calendar has at most 100 holidays that repeat every year.',
    )
    .optional(),
  /** The default is Monday to Friday. */
  workingWeekdays: z.array(weekday).min(1, 'Name at least one working day of the week.').max(7).optional(),
});

export type HolidayCalendar = z.infer<typeof holidayCalendar>;
