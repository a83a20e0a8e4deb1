import { isSchedule, type Trigger } from '../../../core/model/trigger.ts';
import { describeLimit, exhaustedPeriod } from '../../../core/runs/guardrails.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { compileTrigger } from '../jobs/schedules.ts';
import { openFailure } from '../runs/unfinished-runs.ts';
import { viewLiveRun } from '../runs/view.ts';
import { getJob, jobTriggers, jobVersion, liveDefinition } from '../store/jobs.ts';
import { getRun, liveRuns } from '../store/runs.ts';
import { currentCounters, tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import type { JobRow, TriggerRow } from '../tables/definitions.ts';
import { activeDeactivation, jobDeactivations, jobObstacle, triggerObstacle } from './trigger-obstacles.ts';

const maxListed = 10;

function triggerText(tx: Transaction, row: TriggerRow): string {
  const trigger: Trigger = row.trigger;
  if (isSchedule(trigger)) return compileTrigger(tx, row).text;
  if ('event' in trigger) return `When the Event "${trigger.event}" sees a file`;
  if ('dataset' in trigger) return `When the dataset "${trigger.dataset}" has new content`;
  return `When ${trigger.step === undefined ? '' : `the step "${trigger.step}" of `}the job "${trigger.job}" succeeds`;
}

function triggerWaitCauses(tx: Transaction, job: JobRow, rows: TriggerRow[]): Cause[] {
  if (rows.length === 0)
    return [{ code: 'no-triggers', message: 'The job has no triggers: it runs when it is added to the queue.' }];
  const obstacle = jobObstacle(tx, job, rows);
  if (obstacle) return [obstacle];
  const active = rows.filter(({ progress }) => !activeDeactivation(tx, progress.deactivation));
  const listed = (some: TriggerRow[]) =>
    some
      .slice(0, maxListed)
      .map((row) => triggerText(tx, row))
      .join('; ');
  if (active.length > 0 && liveDefinition(job).triggerMode === 'all') {
    return [
      {
        code: 'awaiting-triggers',
        message: `It needs all its triggers, and still waits for: ${listed(active.filter(({ progress }) => !progress.fired))}.`,
      },
    ];
  }
  const listening = active.filter((row) => row.subject && !triggerObstacle(tx, job, row));
  const causes: Cause[] = [];
  if (job.nextRunAt)
    causes.push({ code: 'not-due', message: `Its next run is due at ${formatInstant(job.nextRunAt)}.` });
  if (listening.length > 0)
    causes.push({ code: 'awaiting-triggers', message: `It waits for a trigger: ${listed(listening)}.` });
  return causes;
}

/** Returns the obstacles of the active triggers that listen for an Event or a job. Other triggers may still work. */
const listenerObstacles = (tx: Transaction, job: JobRow, rows: TriggerRow[]) =>
  rows
    .filter(({ subject, progress }) => subject && !activeDeactivation(tx, progress.deactivation))
    .flatMap((row) => triggerObstacle(tx, job, row) ?? [])
    .slice(0, maxListed);

/** Explains why a job is not running, with the most important cause first. */
function explainStatus(tx: Transaction, job: JobRow, rows: TriggerRow[]): Cause[] {
  const { guardrails } = tenantSettings(tx);
  const counters = currentCounters(tx);
  const exhausted = exhaustedPeriod(counters, guardrails);
  const live = liveRuns(job.name, 5).map(({ id }) => viewLiveRun(tx, getRun(id)));
  const deactivated = jobDeactivations(tx, job);
  const causes = [
    ...live.map(({ id, state, message }) => ({
      code: state,
      message: `The run ${id} is ${state}. ${message ?? ''}`.trim(),
    })),
    ...deactivated,
    ...(exhausted ? [{ code: 'over-limit', message: describeLimit(counters, guardrails, exhausted) }] : []),
    ...(deactivated.length > 0 ? [] : [...listenerObstacles(tx, job, rows), ...triggerWaitCauses(tx, job, rows)]),
  ];
  return [...new Map(causes.map((cause) => [cause.message, cause])).values()];
}

function summariseTriggers(tx: Transaction, job: JobRow, rows: TriggerRow[]) {
  const off = rows.filter(({ progress }) => activeDeactivation(tx, progress.deactivation));
  const active = rows.filter((row) => !off.includes(row));
  const first = active.find((row) => !triggerObstacle(tx, job, row)) ?? active[0] ?? rows[0];
  return {
    triggerCount: rows.length,
    firstTrigger: first && triggerText(tx, first),
    deactivatedTriggers: off[0] && { count: off.length, first: triggerText(tx, off[0]) },
  };
}

export function summariseJob(tx: Transaction, job: JobRow, rows = jobTriggers(job.name)) {
  const [live] = liveRuns(job.name, 1);
  const { runId, failure } = openFailure(job) ?? {};
  return {
    name: job.name,
    type: job.type,
    description: liveDefinition(job).description,
    owner: job.owner ?? undefined,
    version: job.progress.version,
    active: job.inactiveUntil <= tx.now,
    deactivation: activeDeactivation(tx, job.progress.deactivation),
    ...summariseTriggers(tx, job, rows),
    nextRunAt: formatInstant(job.nextRunAt),
    willNotFire: jobObstacle(tx, job, rows),
    lastState: job.lastState ?? undefined,
    lastFinishedAt: formatInstant(job.lastFinishedAt),
    openFailure: failure && { id: runId!, state: failure.state, finishedAt: formatInstant(failure.finishedAt)! },
    liveRun: live && { id: live.id, state: live.stage === 'running' ? ('running' as const) : ('queued' as const) },
    recentRuns: job.progress.recent,
  };
}

export function jobStatus(tx: Transaction, name: string) {
  const job = getJob(tx, name);
  const rows = jobTriggers(name);
  const { pins } = jobVersion(job.progress.versionId);
  return {
    ...summariseJob(tx, job, rows),
    why: explainStatus(tx, job, rows),
    pins: { projects: Object.fromEntries(pins.projects), datasets: Object.fromEntries(pins.datasets) },
    triggers: rows.map((row) => ({
      position: row.position,
      text: triggerText(tx, row),
      active: !activeDeactivation(tx, row.progress.deactivation),
      deactivation: activeDeactivation(tx, row.progress.deactivation),
      nextAt: formatInstant(row.nextAt),
      willNotFire: triggerObstacle(tx, job, row),
      fired: row.progress.fired && true,
    })),
  };
}
