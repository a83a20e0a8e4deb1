import { zoneNamed } from '../../calendar/zone.ts';
import type { Entry } from '../entry.ts';

export const dates: Entry[] = [
  {
    signature: 'now(): timestamp',
    aliases: 'current_timestamp',
    summary: 'The instant when the run started.',
    example: ['now()', '2027-01-03T09:30:00.000Z'],
    readsClock: true,
    make:
      (_, { now }) =>
      () =>
        now,
  },
  {
    signature: 'today(): date',
    aliases: 'current_date',
    summary: "That instant's date in the run's time zone.",
    example: ['today()', '2027-01-03'],
    readsClock: true,
    make:
      (_, { now, timeZone }) =>
      () =>
        zoneNamed(timeZone).dayNumberAt(now),
  },
];
