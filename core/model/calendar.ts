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

const quoted = (text: string) => `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;

const holidayName = z.string().max(200, {
  error: ({ input }) => `A holiday's name has at most 200 characters, and ${quoted(String(input))} has more.`,
});

/** A date that is written correctly, although its month may have no such day. */
const dateForm = /^(\d{4}-)?(0[1-9]|1[0-2])-\d\d$/;

const holiday = z
  .union([z.string(), z.strictObject({ date: z.string(), name: holidayName.optional() })])
  .superRefine((entry, context) => {
    const { date, name } = typeof entry === 'string' ? { date: entry, name: undefined } : entry;
    if (isDay(date) || isYearly(date)) return;
    const line = quoted(name ? `${date} ${name}` : date);
    context.addIssue({
      code: 'custom',
      path: typeof entry === 'string' ? [] : ['date'],
      message: dateForm.test(date)
        ? `The holiday ${line} is on a day that does not exist.`
        : `Write a holiday as 2027-12-25, or as 12-25 if it is on that date every year, but not as ${line}.`,
    });
  });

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
