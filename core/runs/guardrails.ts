import { guardrailWindows } from '../calendar/windows.ts';
import { dayInZone, startOfDay } from '../calendar/zone.ts';
import type { Guardrails } from '../model/tenant.ts';

export const guardrailPeriods = ['daily', 'weekly', 'monthly'] as const;
export type Period = (typeof guardrailPeriods)[number];

/** Runs counted against the guardrails (limits on runs per period). `nextDay` is the first day of the next period. */
export type Counters = Record<Period, { used: number; resetsAt: number; nextDay: string }>;

export const freeRetriesPerRun = 10;

export const byPeriod = <Each>(make: (period: Period) => Each) =>
  Object.fromEntries(guardrailPeriods.map((period) => [period, make(period)])) as Record<Period, Each>;

export function countersAt(counters: Counters | undefined, now: number, zone: string): Counters {
  return byPeriod((period) => {
    if (counters && now < counters[period].resetsAt) return counters[period];
    const { end } = guardrailWindows(now, zone)[period];
    return { used: 0, resetsAt: end, nextDay: dayInZone(end, zone) };
  });
}

/** Moves the counters to a new time zone. A period must end in both zones, so that no limit resets early. */
export const countersInZone = (counters: Counters, zone: string): Counters =>
  byPeriod((period) => {
    const counter = counters[period];
    return { ...counter, resetsAt: Math.max(counter.resetsAt, startOfDay(counter.nextDay, zone)) };
  });

/** Returns the period whose limit is used up or, if there are several, the one that resets last. */
export const exhaustedPeriod = (counters: Counters, limits: Guardrails): Period | undefined =>
  guardrailPeriods
    .filter((period) => counters[period].used >= (limits[period] ?? Infinity))
    .sort((a, b) => counters[b].resetsAt - counters[a].resetsAt)[0];

export const incrementCounters = (counters: Counters): Counters =>
  byPeriod((period) => ({ ...counters[period], used: counters[period].used + 1 }));

export const describeLimit = (counters: Counters, limits: Guardrails, period: Period) =>
  `The ${period} limit of ${limits[period]} run${limits[period] === 1 ? '' : 's'} is used up. It resets at ${new Date(counters[period].resetsAt).toISOString()}.`;
