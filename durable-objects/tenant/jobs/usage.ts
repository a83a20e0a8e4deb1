import { lt } from 'drizzle-orm';
import { byPeriod, guardrailPeriods } from '../../../core/runs/guardrails.ts';
import { estimateChildRuns } from '../../../core/workflow/child-runs.ts';
import { db } from '../store/database.ts';
import { findJob, jobTriggers, liveDefinition } from '../store/jobs.ts';
import { currentCounters, deactivationEnd, tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat, usesBy } from '../store/uses.ts';
import { jobs, type TriggerRow } from '../tables/definitions.ts';
import { compileTrigger } from './schedules.ts';

/** The most scheduled run times that one forecast reads. Beyond this limit, its figures are lower bounds. */
const maxTicks = 100_000;

export function usage(tx: Transaction) {
  const counters = currentCounters(tx);
  const { guardrails } = tenantSettings(tx);
  return byPeriod((period) => ({
    used: counters[period].used,
    limit: guardrails[period] ?? null,
    resetsAt: new Date(counters[period].resetsAt).toISOString(),
  }));
}

type Cost = { counts: number; isComplete: boolean };

/** Counts the runs that one run causes: itself, its children, and the active jobs that its success triggers. */
export function estimateRunCost(tx: Transaction, name: string, costs = new Map<string, Cost>()): Cost {
  if (!costs.has(name)) {
    // A chain that finds its jobs in a dataset is recorded only as reading that dataset.
    const mayHaveChildren = usesBy('job', name).some(({ role }) => role === 'runs' || role === 'reads');
    const children = mayHaveChildren
      ? estimateChildRuns(liveDefinition(findJob(tx, name)!), tx.now, tenantSettings(tx).timeZone)
      : [];
    const follows = ({ trigger, progress }: TriggerRow) =>
      'job' in trigger && trigger.job === name && deactivationEnd(progress.deactivation) <= tx.now;
    const followers = jobNamesThat('listens', 'job', name)
      .filter((job) => findJob(tx, job)!.inactiveUntil <= tx.now && jobTriggers(job).some(follows))
      .map((job) => ({ job, times: 1, isKnown: true }));
    const cost = { counts: 1, isComplete: true };
    for (const { job, times, isKnown } of [...children, ...followers]) {
      const { counts, isComplete } =
        job === undefined ? { counts: 1, isComplete: false } : estimateRunCost(tx, job, costs);
      cost.counts += times * counts;
      cost.isComplete &&= isKnown && isComplete;
    }
    costs.set(name, cost);
  }
  return costs.get(name)!;
}

/** Predicts how many runs the schedules will have used by the end of each period, and when they pass a limit. */
export function forecast(tx: Transaction) {
  const counters = currentCounters(tx);
  const horizon = Math.max(...guardrailPeriods.map((period) => counters[period].resetsAt));
  const due = db.select({ name: jobs.name }).from(jobs).where(lt(jobs.nextRunAt, horizon)).all();
  const costs = new Map<string, Cost>();
  const ticks: { at: number; counts: number }[] = [];
  let isComplete = true;
  for (const { name } of due) {
    const instants = new Set<number>();
    for (const row of jobTriggers(name).filter(({ nextAt }) => nextAt !== null)) {
      const schedule = compileTrigger(tx, row);
      let at: number | undefined = row.nextAt!;
      for (; at !== undefined && at < horizon && ticks.length + instants.size < maxTicks; at = schedule.next(at))
        instants.add(at);
      isComplete &&= at === undefined || at >= horizon;
    }
    const cost = estimateRunCost(tx, name, costs);
    isComplete &&= cost.isComplete;
    for (const at of instants) ticks.push({ at, counts: cost.counts });
  }
  ticks.sort((a, b) => a.at - b.at);

  const now = usage(tx);
  const windows = byPeriod((period) => {
    let expected = now[period].used;
    let overLimitAt: string | undefined;
    for (const { at, counts } of ticks.filter((tick) => tick.at < counters[period].resetsAt)) {
      expected += counts;
      if (expected > (now[period].limit ?? Infinity)) overLimitAt ??= new Date(at).toISOString();
    }
    return { ...now[period], expected, overLimitAt };
  });
  return { ...windows, isComplete };
}
