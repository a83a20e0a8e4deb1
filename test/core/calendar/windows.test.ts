import { expect, test } from 'vitest';
import { guardrailWindows } from '../../../core/calendar/windows.ts';

const windows = (now, zone) => guardrailWindows(Date.parse(now), zone);
const span = (start, end) => ({ start: Date.parse(start), end: Date.parse(end) });

test("a week lasts to the end of Sunday in the tenant's zone", () => {
  expect(windows('2027-01-04T04:59:59.999Z', 'America/New_York').weekly).toEqual(
    span('2026-12-28T05:00Z', '2027-01-04T05:00Z'),
  );
  expect(windows('2027-01-04T05:00Z', 'America/New_York').weekly).toEqual(
    span('2027-01-04T05:00Z', '2027-01-11T05:00Z'),
  );
});

test('a week across two months goes on when the month resets', () => {
  const [march, april] = ['2027-03-31T23:59Z', '2027-04-01T00:00Z'].map((now) => windows(now, 'UTC'));
  expect(april.weekly).toEqual(march.weekly);
  expect([march.monthly, april.monthly]).toEqual([span('2027-03-01', '2027-04-01'), span('2027-04-01', '2027-05-01')]);
});

test('December ends with the year, in a zone ahead of UTC', () => {
  expect(windows('2027-11-30T11:00Z', 'Pacific/Auckland').monthly).toEqual(
    span('2027-11-30T11:00Z', '2027-12-31T11:00Z'),
  );
});

test('a day that starts in a gap has 23 hours, and one with a repeated hour has 25', () => {
  expect(windows('2027-09-05T04:00Z', 'America/Santiago').daily).toEqual(
    span('2027-09-05T04:00Z', '2027-09-06T03:00Z'),
  );
  expect(windows('2027-04-04T03:30Z', 'America/Santiago').daily).toEqual(
    span('2027-04-03T03:00Z', '2027-04-04T04:00Z'),
  );
});

test('clocks that go back across midnight do not reopen the day before', () => {
  expect(windows('2010-11-07T03:00Z', 'America/St_Johns').daily).toEqual(
    span('2010-11-07T02:30Z', '2010-11-08T03:30Z'),
  );
});
