import type { JobSummary } from '../../api/response-types.ts';

type Triggers = Pick<JobSummary, 'triggerCount' | 'firstTrigger' | 'deactivatedTriggers'>;

const firstOf = (first: string | undefined, count: number) => (count > 1 ? `${first}, and ${count - 1} more` : first);

/** Describes a job's active triggers, and then those that are deactivated. It is empty if the job has none. */
export function triggerSummary({ triggerCount, firstTrigger, deactivatedTriggers: off }: Triggers): string {
  const activeCount = triggerCount - (off?.count ?? 0);
  return [activeCount > 0 && firstOf(firstTrigger, activeCount), off && `Deactivated: ${firstOf(off.first, off.count)}`]
    .filter(Boolean)
    .join(' · ');
}
