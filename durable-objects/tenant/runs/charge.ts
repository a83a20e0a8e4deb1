import { describeLimit, exhaustedPeriod, freeRetriesPerRun, incrementCounters } from '../../../core/runs/guardrails.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { planUsageWarning } from '../notifications/usage-warning.ts';
import { rowStore } from '../store/database.ts';
import { currentCounters, tenantSettings, writeFact } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';
import type { JobRow } from '../tables/definitions.ts';
import { freeRetries } from '../tables/runs.ts';

const retryRows = rowStore(freeRetries, 'chargedTo');

const freeRetriesUsed = (chargedTo: string) => retryRows.get({ chargedTo })?.used ?? 0;

export const hasFreeRetry = (chargedTo: string) => freeRetriesUsed(chargedTo) < freeRetriesPerRun;

function takeFreeRetry(chargedTo: string): boolean {
  const used = freeRetriesUsed(chargedTo);
  if (used < freeRetriesPerRun) retryRows.put({ chargedTo, used: used + 1 });
  return used < freeRetriesPerRun;
}

export const isAtLimit = (tx: Transaction) =>
  exhaustedPeriod(currentCounters(tx), tenantSettings(tx).guardrails) !== undefined;

/**
 * Counts a starting run against the guardrails (limits on runs per period), or returns the limit that blocks it. The
 * first few retries of a counted run are free, and so is the run that only coordinates a refresh.
 */
export function chargeRun(tx: Transaction, run: Run, job: JobRow | undefined): (Cause & { until: number }) | undefined {
  const earlier = run.chargedTo ?? (run.mayBeFree ? job?.progress.failedCharge : undefined);
  run.chargedTo = earlier && takeFreeRetry(earlier) ? earlier : undefined;
  if (run.chargedTo || !job) return undefined;

  const counters = currentCounters(tx);
  const { guardrails } = tenantSettings(tx);
  const period = exhaustedPeriod(counters, guardrails);
  if (period)
    return {
      code: `${period}-limit`,
      message: describeLimit(counters, guardrails, period),
      until: counters[period].resetsAt,
    };
  const counted = incrementCounters(counters);
  writeFact('counters', counted);
  planUsageWarning(tx, counted);
  run.counted = true;
  run.chargedTo = run.id;
  return undefined;
}
