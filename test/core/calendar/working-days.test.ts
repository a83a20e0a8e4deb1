import { describe, expect, test } from 'vitest';
import { holidayCalendar } from '../../../core/model/calendar.ts';
import { deadline, deadlineSchedule } from '../../../core/model/deadline.ts';
import { parse } from '../../../core/model/parse.ts';
import { days, ticks } from './ticks.ts';

// Friday 26 and Monday 29 March 2027 make a weekend of four days.
const calendar = parse(holidayCalendar, {
  holidays: ['2027-03-26', { date: '2027-03-29', name: 'Easter Monday' }, '01-01'],
});
const at = '07:00';
const next = 'next-working-day';
const previous = 'previous-working-day';

describe('a holiday calendar', () => {
  test.each([
    ['skips days off by default', { daily: { at } }, ['03-24', '03-25', '03-30']],
    ['skips a weekly tick', { weekly: { on: 'Fri', at }, onHoliday: 'skip' }, ['04-02']],
    ['shifts to the next working day', { weekly: { on: 'Fri', at }, onHoliday: next }, ['03-30', '04-02']],
    ['shifts to the working day before', { cron: '0 7 * * MON', onHoliday: previous }, ['03-25', '04-05']],
    ['does not pile up shifted ticks', { daily: { at }, onHoliday: next }, ['03-24', '03-25', '03-30', '03-31']],
    ['shifts an interval', { every: '14d', start: '2027-03-26 07:00', onHoliday: next }, ['03-30', '04-09']],
    ['shifts a Once', { once: '2027-03-29 07:00', onHoliday: previous }, ['03-25']],
    ['counts working days', { monthly: { on: { workingDay: 20 }, at } }, ['03-30', '04-28']],
  ])('%s', (_, definition, expected) => {
    expect(ticks({ ...definition, calendar: 'bank' }, '2027-03-24', expected.length, { calendar })).toEqual(
      expected.map((day) => `2027-${day}T07:00Z`),
    );
  });

  test('repeats a yearly holiday, and shifts across the end of a year', () => {
    expect(days({ cron: '0 7 1 1 *', calendar: 'bank', onHoliday: previous }, '2028-06-01', 2, { calendar })).toEqual([
      '2028-12-29',
      '2029-12-31',
    ]);
  });

  test('can name its own working week', () => {
    const context = { calendar: { workingWeekdays: ['Sun', 'Mon', 'Tue', 'Wed', 'Thu'] } };
    expect(days({ daily: { at }, calendar: 'gulf' }, '2027-01-01', 1, context)).toEqual(['2027-01-03']);
  });

  test("goes by the date in the schedule's zone", () => {
    const definition = { every: '1h', timeZone: 'Asia/Tokyo', calendar: 'bank' };
    expect(ticks(definition, '2027-03-25T13:30Z', 2, { calendar })).toEqual(['2027-03-25T14:00Z', '2027-03-29T15:00Z']);
  });

  test('keeps the clock time of a tick shifted from the day of a clock change', () => {
    const definition = { weekly: { on: 'Sun', at: '02:30' }, timeZone: 'America/New_York', onHoliday: next };
    expect(ticks(definition, '2027-03-13', 2)).toEqual(['2027-03-15T06:30Z', '2027-03-22T06:30Z']);
  });

  test.each([{ weekly: { on: 'Sat', at } }, { every: '7d', start: '2027-01-02 07:00' }, { once: '2027-01-02' }])(
    'leaves %j with no ticks when all are on days off',
    (definition) => expect(ticks({ ...definition, onHoliday: 'skip' }, '2027-01-01', 1)).toEqual([]),
  );

  test.each([
    [{ holidays: ['25/12/2027'] }, 'holidays[0]: Write a holiday as'],
    [{ holidays: [{ date: '02-30' }] }, 'holidays[0].date: The holiday "02-30" is on a day that does not exist.'],
    [{ holidays: ['2027-02-30'] }, 'holidays[0]: The holiday "2027-02-30" is on a day that does not exist.'],
    [{ holidays: [{ date: '25-12', name: 'Christmas' }] }, 'but not as "25-12 Christmas".'],
    [{ holidays: [{ date: '12-25', name: 'x'.repeat(201) }] }, 'at most 200 characters, and "xxx'],
    [{ holidays: Array(101).fill('12-25') }, 'at most 100 holidays that repeat'],
    [{ workingWeekdays: [] }, 'at least one working day'],
  ])('rejects a bad definition (%#)', (input, message) => expect(() => parse(holidayCalendar, input)).toThrow(message));
});

describe('a deadline', () => {
  const dueDays = (input, context) => days(deadlineSchedule(parse(deadline, input)), '2027-03-26', 2, context);

  test('is due every day, on working days, or by a calendar', () => {
    expect(dueDays({ by: at })).toEqual(['2027-03-26', '2027-03-27']);
    expect(dueDays({ by: at, workingDays: true })).toEqual(['2027-03-26', '2027-03-29']);
    expect(dueDays({ by: at, calendar: 'bank' }, { calendar })).toEqual(['2027-03-30', '2027-03-31']);
  });

  test('is due in its own zone', () => {
    expect(ticks(deadlineSchedule({ by: '7 AM', timeZone: 'Europe/Paris' }), '2027-01-01', 1)).toEqual([
      '2027-01-01T06:00Z',
    ]);
  });

  test("has no schedule when it only limits a run's length", () => {
    expect(deadlineSchedule(parse(deadline, { within: '2h' }))).toBeUndefined();
  });

  test.each([
    [{}, 'A deadline needs a time of day (`by`)'],
    [{ within: '2h', workingDays: true }, 'workingDays: This has an effect only together with a time of day (`by`)'],
    [{ by: at, workingDays: false, calendar: 'bank' }, 'calendar: A calendar has no effect'],
  ])('rejects %j', (input, message) => expect(() => parse(deadline, input)).toThrow(message));
});
