import type { Deactivation } from '../../../core/model/tenant.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { findJob, jobTriggers, liveDefinition } from '../store/jobs.ts';
import { liveRuns } from '../store/runs.ts';
import { deactivationEnd, tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat } from '../store/uses.ts';
import type { JobRow, TriggerRow } from '../tables/definitions.ts';
import { eventStatus } from '../tasks/file-events.ts';

// An obstacle is the reason why a trigger, or every trigger of a job, will start no run as things stand.

export const activeDeactivation = (tx: Transaction, deactivation: Deactivation | undefined) =>
  deactivationEnd(deactivation) > tx.now ? deactivation : undefined;

function deactivationCauses(tx: Transaction, what: string, code: string, stored: Deactivation | undefined): Cause[] {
  const deactivation = activeDeactivation(tx, stored);
  if (!deactivation) return [];
  const { until, reason } = deactivation;
  const end = until ? ` until ${new Date(until).toISOString()}` : '';
  return [{ code, message: `${what} is deactivated${end}${reason ? `: ${reason}` : '.'}` }];
}

/** The deactivations that stop all of a job's triggers: the workspace's, and the job's own. */
export const jobDeactivations = (tx: Transaction, job: JobRow) => [
  ...deactivationCauses(tx, 'The workspace', 'tenant-deactivated', tenantSettings(tx).deactivation),
  ...deactivationCauses(tx, 'The job', 'deactivated', job.progress.deactivation),
];

const newOffJobs = () => new Map<string, boolean>();

/** Whether a job is off: it is not running, its triggers cannot start it, and the jobs that run it are off too. */
function isOff(tx: Transaction, name: string): boolean {
  const known = tx.scoped(newOffJobs);
  if (!known.has(name)) {
    known.set(name, false);
    const job = findJob(tx, name);
    const isStopped = job && (jobObstacle(tx, job) || (job.inactiveUntil > tx.now && job.nextRunAt === null));
    const isStarted = () =>
      liveRuns(name, 1).length > 0 || jobNamesThat('runs', 'job', name).some((parent) => !isOff(tx, parent));
    known.set(name, Boolean(isStopped) && !isStarted());
  }
  return known.get(name)!;
}

export function triggerObstacle(tx: Transaction, job: JobRow, row: TriggerRow): Cause | undefined {
  // A schedule's next time already allows for any deactivation that has an end.
  if (row.nextAt !== null) return undefined;
  const { trigger, progress } = row;
  const [deactivated] = [
    ...jobDeactivations(tx, job),
    ...deactivationCauses(tx, 'The trigger', 'triggers-deactivated', progress.deactivation),
  ];
  if (deactivated || 'dataset' in trigger) return deactivated;
  if ('event' in trigger) {
    const { state, message } = eventStatus(trigger.event);
    if (state !== 'failing') return undefined;
    return { code: 'event-failing', message: `The Event "${trigger.event}" cannot look for files: ${message}` };
  }
  if (!('job' in trigger)) return { code: 'schedules-ended', message: 'The schedule has no times left.' };
  if (!isOff(tx, trigger.job)) return undefined;
  const state = findJob(tx, trigger.job)!.inactiveUntil > tx.now ? 'is deactivated' : 'has no trigger that will fire';
  return { code: 'upstream-off', message: `It follows the job "${trigger.job}", which ${state}.` };
}

/** Returns why the job's triggers will start no run. A job without triggers has no obstacle. */
export function jobObstacle(tx: Transaction, job: JobRow, rows = jobTriggers(job.name)): Cause | undefined {
  if (rows.length === 0) return undefined;
  const active = rows.filter(({ progress }) => !activeDeactivation(tx, progress.deactivation));
  const obstacleOf = (row: TriggerRow) => triggerObstacle(tx, job, row);
  if (active.length > 0 && liveDefinition(job).triggerMode === 'all') {
    const awaited = active.filter(({ progress }) => !progress.fired);
    return awaited.map(obstacleOf).find(Boolean);
  }
  if (rows.some((row) => !obstacleOf(row))) return undefined;
  if (active.length > 0 || rows.length === 1) return obstacleOf(active[0] ?? rows[0]!);
  return jobDeactivations(tx, job)[0] ?? { code: 'triggers-deactivated', message: 'All its triggers are deactivated.' };
}
