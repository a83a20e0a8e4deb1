import { expect, test } from 'vitest';
import { readHolidays, writeHolidays } from '../../dashboard/features/jobs/holiday-text.ts';
import { emailsIn, joinList, splitList } from '../../dashboard/ui/text/lists.ts';

const three = ['2027-03-26', '2027-03-29', '2027-05-03'];
const easter = [
  { date: '2027-03-26', name: 'Good Friday' },
  { date: '2027-03-29', name: 'Easter Monday' },
];

test.each([', ', ',', '; ', ' ', '\t', '\n', '\r\n', ',\n\n', ' | ', ' and '])(
  'dates that are separated by %j are separate holidays',
  (separator) => {
    expect(readHolidays(three.join(separator))).toEqual(three);
    expect(readHolidays(['12-25', '12-26'].join(separator))).toEqual(['12-25', '12-26']);
  },
);

test.each([
  '2027-03-26 Good Friday\n2027-03-29 Easter Monday',
  '2027-03-26 Good Friday, 2027-03-29 Easter Monday',
  '2027-03-26 Good Friday 2027-03-29 Easter Monday',
  '2027-03-26 - Good Friday; 2027-03-29: Easter Monday',
  '2027-03-26,"Good Friday"\r\n2027-03-29\tEaster Monday\r\n',
  'Good Friday, 2027-03-26\nEaster Monday: 2027-03-29',
])('each holiday of %j has its own name', (text) => expect(readHolidays(text)).toEqual(easter));

test('a range of dates is a holiday on each day', () => {
  const closed = ['2027-12-30', '2027-12-31', '2028-01-01'].map((date) => ({ date, name: 'Closed' }));
  expect(readHolidays('2027-12-30 to 2028-01-01 Closed')).toEqual(closed);
  expect(readHolidays('2027-12-30 - 2027-12-31, 05-01')).toEqual(['2027-12-30', '2027-12-31', '05-01']);
});

test('what is not a valid date is passed on for the server to refuse, and never becomes a name', () => {
  expect(readHolidays('2027-03-26, 29/03/2027, 2027-5-3')).toEqual(['2027-03-26', '29/03/2027', '2027-5-3']);
  expect(readHolidays('Easter\n2027-03-29 to 2027-03-26')).toEqual(['Easter', '2027-03-29 to 2027-03-26']);
});

test.each(['Moved from 2027-12-25', 'Open 10-12', 'Half day, 12-24', 'Peace, at last', 'The "big" day', '"A"', 'and'])(
  'the holiday name %j survives editing',
  (name) => {
    const holidays = [{ date: '2027-12-27', name }, '05-01'];
    expect(readHolidays(writeHolidays(holidays))).toEqual(holidays);
  },
);

test('a list is split at commas, semicolons, tabs and line breaks', () =>
  expect(splitList(' north, south east;west\tup\r\ndown,, ')).toEqual(['north', 'south east', 'west', 'up', 'down']));

test('an item that holds a separator, or is empty, survives editing', () => {
  const items = ['1,5', 'a;b', '', ' padded ', '"quoted"', '5" disk', 'plain'];
  expect(splitList(joinList(items))).toEqual(items);
});

test('the addresses of a copied list of recipients are found', () =>
  expect(emailsIn('"Sales, North" <a@example.com>; b@example.com\nc@example.com')).toEqual([
    'a@example.com',
    'b@example.com',
    'c@example.com',
  ]));
