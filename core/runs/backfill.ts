import { z } from 'zod';
import { daysInRange } from '../calendar/date-range.ts';
import { dayNumber, formatDay } from '../calendar/day.ts';
import { absoluteDateRange, type DayRange } from '../model/date-range.ts';

export const maxBackfillRuns = 3660;

export const backfillRequest = absoluteDateRange.safeExtend({
  daysPerRun: z.int().min(1).max(366).optional(),
  only: z.enum(['missing', 'all']).optional(),
});

/** Groups sorted day numbers into ranges of at most `maxDays` consecutive days. */
export function groupIntoRanges(days: number[], maxDays: number): DayRange[] {
  const spans: [first: number, last: number][] = [];
  for (const day of days) {
    const span = spans.at(-1);
    if (span && span[1] === day - 1 && day - span[0] < maxDays) span[1] = day;
    else spans.push([day, day]);
  }
  return spans.map(([first, last]) => ({ from: formatDay(first), to: formatDay(last) }));
}

/** Joins days, which may repeat and be in any order, into as few ranges as possible. */
export const joinDays = (days: string[]) => groupIntoRanges([...new Set(days)].sort().map(dayNumber), Infinity);

export const joinRanges = (ranges: DayRange[]) => joinDays(ranges.flatMap(daysInRange));
