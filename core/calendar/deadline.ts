import type { Deadline } from '../model/deadline.ts';
import type { Schedule } from '../model/schedule.ts';

/** The schedule whose ticks are the times by which a job must be done; none if the deadline only limits a run's length. */
export function deadlineSchedule({ by, workingDays, calendar, timeZone }: Deadline): Schedule | undefined {
  if (by === undefined) return undefined;
  return { daily: { at: by }, timeZone, calendar, onHoliday: workingDays ? 'skip' : undefined };
}
