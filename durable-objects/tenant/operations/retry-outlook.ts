import type { RetryOutlook } from '../../../core/api/responses/runs.ts';
import { sameJson } from '../../../core/json.ts';
import { exhaustedPeriod } from '../../../core/runs/guardrails.ts';
import { overlapAction } from '../../../core/runs/overlap.ts';
import { isFinal, type Run, refreshTarget } from '../../../core/runs/run.ts';
import { preference } from '../../../core/workflow/preferences.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { formatInstant } from '../../../core/workflow/view.ts';
import { pinnedProjectVersion } from '../jobs/pins.ts';
import { environmentsFor, runPreferenceLayers } from '../jobs/preferences.ts';
import { hasFreeRetry } from '../runs/charge.ts';
import { type FailedPublish, failedPublishes, hasProjectChanged, outdatedPins } from '../runs/failed-publishes.ts';
import { findRetry, resumableProgress } from '../runs/retry-chain.ts';
import { findDraft } from '../store/drafts.ts';
import { findJob, jobVersion, liveDefinition } from '../store/jobs.ts';
import { findProject } from '../store/projects.ts';
import { liveRuns } from '../store/runs.ts';
import { currentCounters, tenantSettings } from '../store/settings.ts';
import type { Transaction } from '../store/transaction.ts';

function busyCause(run: Run, versionId: string): Cause | undefined {
  const [live] = liveRuns(run.job, 1);
  const { definition } = jobVersion(versionId);
  const concurrent = preference(runPreferenceLayers(run, definition, environmentsFor(definition)), 'concurrent');
  if (!live || overlapAction('retry', definition.overlap, concurrent) !== 'reject') return undefined;
  return { code: 'already-running', message: `This can be retried once the run ${live.id} of the same job has ended.` };
}

function limitCause(tx: Transaction, chargedTo: string | undefined): Cause | undefined {
  const counters = currentCounters(tx);
  const { guardrails } = tenantSettings(tx);
  const period = exhaustedPeriod(counters, guardrails);
  if (!period || (chargedTo && hasFreeRetry(chargedTo))) return undefined;
  const resetsAt = formatInstant(counters[period].resetsAt);
  return {
    code: 'over-limit',
    message: `This can be retried once the ${period} limit on runs resets, at ${resetsAt}.`,
  };
}

/** Returns why a retry would be refused, or could not get past the failure. */
function findObstacle(tx: Transaction, run: Run, retryId: string | undefined): Cause | undefined {
  const progress = run.kind === 'production' && isFinal(run.state) && resumableProgress(run);
  if (!progress) return { code: 'not-retryable', message: 'The run has no failed step to resume at.' };
  if (retryId) return { code: 'already-retried', message: `It has been retried by the run ${retryId}.` };
  const needed = refreshTarget(run.job) === undefined ? [run.job] : (run.refreshing ?? []);
  const deleted = needed.find((name) => !findJob(tx, name));
  if (deleted)
    return { code: 'job-deleted', message: `This cannot be retried, because "${deleted}" has been deleted.` };
  const job = findJob(tx, run.job);
  if (run.cause?.code === 'not-approved')
    return { code: 'not-approved', message: 'A retry would keep the same approval. Add the job to the queue instead.' };
  return busyCause(run, job?.progress.versionId ?? run.jobVersionId) ?? (job && limitCause(tx, progress.chargedTo));
}

/** Lists the drafts that may hold somebody's fix. A retry reads none of them. */
function unusedDrafts(tx: Transaction, run: Run, failures: FailedPublish[]): RetryOutlook['drafts'] {
  const job = findJob(tx, run.job);
  const projects = [...new Set(failures.map(({ step }) => step.project))];
  return [
    { kind: 'job' as const, name: run.job, live: job && liveDefinition(job) },
    ...projects.map((name) => ({ kind: 'project' as const, name, live: findProject(name)?.definition })),
  ].flatMap(({ kind, name, live }) => {
    const draft = findDraft(kind, name);
    return draft && !sameJson(draft.definition, live) ? [{ kind, name }] : [];
  });
}

/** Says whether a retry can work now, and what would keep it from using a fix. */
export function retryOutlook(tx: Transaction, run: Run): RetryOutlook {
  const retriedBy = findRetry(run.id);
  const obstacle = findObstacle(tx, run, retriedBy?.id);
  const failures = obstacle ? [] : failedPublishes(run);
  const changed = failures.flatMap(({ job, step }) => {
    const used = pinnedProjectVersion(step) ?? new Map(run.frozen?.projects).get(step.project);
    return job === run.job && hasProjectChanged(step.project, used) ? [step.project] : [];
  });
  return {
    possible: !obstacle,
    reason: obstacle?.code,
    message: obstacle?.message,
    retriedBy,
    changedProjects: [...new Set(changed)],
    outdatedPins: outdatedPins(tx, failures),
    drafts: obstacle ? [] : unusedDrafts(tx, run, failures),
  };
}
