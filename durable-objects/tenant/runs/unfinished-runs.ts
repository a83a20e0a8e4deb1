import { createHash } from 'node:crypto';
import { allSteps } from '../../../core/model/step.ts';
import type { Run } from '../../../core/runs/run.ts';
import { definitionPath, walkSteps } from '../../../core/workflow/cursor.ts';
import { isUnfinished } from '../../../core/workflow/resume.ts';
import type { GraphState } from '../../../core/workflow/state.ts';
import { stepKey } from '../../../core/workflow/watched-steps.ts';
import { findJob, jobVersion } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import type { JobRow, OwedStep, UnfinishedRun } from '../tables/definitions.ts';
import { endTakeOver, latestAttempt, resumableProgress, takeOver, versionOfGraph } from './retry-chain.ts';

// A new run with the same work to do takes the place of an unfinished run's retry. It may take another path, though,
// so it keeps that place only if it runs the steps at which the unfinished run stopped.

const maxUnfinishedRuns = 40;

/** Hashes the work that a run does. The scheduled time and the files are included only if a step reads them. */
function workHash({ dateRange, givenVariables = {}, scheduledFor, files, jobVersionId }: Run) {
  const steps = JSON.stringify(jobVersion(jobVersionId).definition.steps);
  const cause = [steps.includes('scheduledFor') && scheduledFor, /\bevent\.path/.test(steps) && files];
  const work = [dateRange?.from, dateRange?.to, Object.entries(givenVariables).sort(), cause];
  return createHash('sha256').update(JSON.stringify(work)).digest('base64url');
}

/** The job's latest failed run whose failed steps have not run since. */
export const openFailure = (job: JobRow) => job.progress.unfinishedRuns?.find(({ failure }) => failure);

function mayTakeOver(run: Run, { runId, parentRun, isError, wasPassedOver }: UnfinishedRun) {
  // A retry continues its own chain. It joins another only if an earlier run of its kind had to give that one back.
  if (run.retryOf && !wasPassedOver) return false;
  // A run that did not fail may have unexported rows that a later version lacks, so only a manual run replaces it.
  if (!(run.forced || isError)) return false;
  // One parent may start a job twice with the same variables, and the second is not a retry.
  if (run.parent && run.parent.runId === parentRun) return false;
  return latestAttempt(runId).id === runId;
}

/** Links a starting run into the chains of the unfinished runs with the same work, and has it watch for their steps. */
export function recordStartOnJob(tx: Transaction, run: Run, job: JobRow, state: GraphState | undefined) {
  const { unfinishedRuns = [] } = job.progress;
  if (unfinishedRuns.length === 0) return;
  const keys = unfinishedRuns.flatMap(({ steps = [] }) => steps.map(({ key }) => key));
  if (state) state.watched = Object.fromEntries(keys.map((key) => [key, false]));
  const work = workHash(run);
  job.progress.unfinishedRuns = unfinishedRuns.map((each) => {
    if (each.work !== work || !mayTakeOver(run, each)) return each;
    if (!run.retryOf) run.replaces ??= each.runId;
    takeOver(tx, each.runId, run.id);
    return { ...each, takenBy: run.id };
  });
}

function unfinishedSteps(jobVersionId: string, { root }: GraphState): OwedStep[] {
  const steps = new Map<string, OwedStep>();
  for (const cursor of walkSteps({ graph: jobVersion(jobVersionId).graph, frame: root })) {
    if (!isUnfinished(cursor.step)) continue;
    const { unfinishedChild: runId, result } = cursor.step;
    const key = stepKey(definitionPath(cursor));
    const child = runId && typeof result?.job === 'string' ? { job: result.job, runId } : undefined;
    steps.set(key, { key, child });
  }
  return [...steps.values()];
}

/** Returns a test of whether a step is still to be run after this run. One that has left the job is not. */
function owedAfter(tx: Transaction, run: Run) {
  const { definition } = jobVersion(run.jobVersionId);
  const defined = new Set([...allSteps(definition.steps)].map(([, path]) => stepKey(path)));
  const watched = versionOfGraph(run) === undefined ? undefined : run.graph?.watched;
  const isFailing = ({ job, runId }: NonNullable<OwedStep['child']>) =>
    findJob(tx, job)?.progress.unfinishedRuns?.some((each) => each.runId === runId && each.failure) === true;
  return ({ key, child }: OwedStep) => defined.has(key) && (!watched?.[key] || (child && isFailing(child)));
}

function asUnfinished(run: Run, work: string, resumed: UnfinishedRun | undefined): UnfinishedRun {
  const { id, parent, state, graph, finishedAt } = run;
  const version = versionOfGraph(run);
  return {
    runId: id,
    parentRun: parent?.runId,
    work,
    isError: state === 'error',
    steps: version && graph ? unfinishedSteps(version, graph) : resumed?.steps,
    failure: state === 'error' || state === 'completed-with-errors' ? { state, finishedAt: finishedAt! } : undefined,
  };
}

/** Settles which of a job's runs are unfinished, now that this one has ended. */
export function recordEndOnJob(tx: Transaction, run: Run, job: JobRow) {
  const { unfinishedRuns = [] } = job.progress;
  if (run.startedAt === undefined) {
    // Everything that the job publishes is up to date.
    if (run.cause?.code === 'unchanged' && openFailure(job))
      job.progress.unfinishedRuns = unfinishedRuns.map((each) => ({ ...each, failure: undefined }));
    return;
  }
  const hasWorkLeft = resumableProgress(run) !== undefined;
  if (!hasWorkLeft && unfinishedRuns.length === 0) return;
  const work = workHash(run);
  const resumed = unfinishedRuns.find(
    ({ runId, takenBy }) => run.retryOf && !takenBy && latestAttempt(runId).id === run.id,
  );
  const own = hasWorkLeft ? [asUnfinished(run, work, resumed)] : [];
  const isOwed = owedAfter(tx, run);
  const others = unfinishedRuns.flatMap((each): UnfinishedRun[] => {
    if (each === resumed) return [];
    const steps = each.steps?.filter(isOwed) ?? [];
    const isDone = steps.length === 0;
    if (each.takenBy === run.id) {
      endTakeOver(tx, each.runId, run.id, isDone);
      return isDone ? [] : [{ ...each, steps, takenBy: undefined, wasPassedOver: true }];
    }
    if (!isDone) return [{ ...each, steps }];
    return each.work === work && !each.takenBy ? [] : [{ ...each, failure: undefined }];
  });
  job.progress.unfinishedRuns = [...own, ...others].slice(0, maxUnfinishedRuns);
}
