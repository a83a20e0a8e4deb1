import { z } from 'zod';
import type { Schedule } from '../model/schedule.ts';
import { duration } from './duration.ts';
import { name } from './name.ts';
import { timeOfDay, timeZone } from './schedule.ts';

export const deadline = z
  .strictObject({
    /** The job must have succeeded by this time of day. */
    by: timeOfDay.optional(),
    /** Applies `by` on working days only. Setting `calendar` implies this. */
    workingDays: z.boolean().optional(),
    calendar: name.optional(),
    timeZone: timeZone.optional(),
    /** No run may take longer than this. */
    within: duration('1s').optional(),
  })
  .superRefine((value, context) => {
    const addIssue = (message: string, ...path: string[]) => context.addIssue({ code: 'custom', message, path });
    if (value.by !== undefined) {
      if (value.calendar !== undefined && value.workingDays === false) {
        addIssue('A calendar has no effect when workingDays is off.', 'calendar');
      }
    } else if (value.within === undefined) {
      addIssue('A deadline needs a time of day (`by`), a duration (`within`) or both.');
    } else {
      for (const field of ['workingDays', 'calendar', 'timeZone'] as const) {
        if (value[field]) addIssue('This has an effect only together with a time of day (`by`).', field);
      }
    }
  });

export type Deadline = z.infer<typeof deadline>;

/** A schedule of the times by which a job must finish. Undefined if the deadline only limits a run's duration. */
export function deadlineSchedule({ by, workingDays, calendar, timeZone }: Deadline): Schedule | undefined {
  if (by === undefined) return undefined;
  return { daily: { at: by }, timeZone, calendar, onHoliday: workingDays ? 'skip' : undefined };
}
