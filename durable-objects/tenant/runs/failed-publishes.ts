import { sameJson } from '../../../core/json.ts';
import type { Job } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import type { Run } from '../../../core/runs/run.ts';
import { definitionPath, walkSteps } from '../../../core/workflow/cursor.ts';
import { type GraphState, hasFailed } from '../../../core/workflow/state.ts';
import type { PublishStep } from '../../../core/workflow/steps/publish.ts';
import { pinnedProjectVersion } from '../jobs/pins.ts';
import { putJob } from '../jobs/save.ts';
import { findJob, jobVersion, liveDefinition } from '../store/jobs.ts';
import { findProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { latestAttempt, versionOfGraph } from './retry-chain.ts';

// Fixing a project does not help a retry while the job is pinned to the version that failed.

/** A publish step as the failed run had it, and its path in the definition of `job`. */
export interface FailedPublish {
  job: string;
  step: PublishStep;
  path: string[];
}

function* failuresIn(jobVersionId: string | undefined, state: GraphState | undefined): Generator<FailedPublish> {
  if (!jobVersionId || !state) return;
  const { job, graph } = jobVersion(jobVersionId);
  for (const cursor of walkSteps({ graph, frame: state.root })) {
    const { step } = cursor.node;
    if (step.type === 'publish' && hasFailed(cursor.step)) yield { job, step, path: definitionPath(cursor) };
    const child = cursor.step.unfinishedChild === undefined ? undefined : latestAttempt(cursor.step.unfinishedChild);
    if (child) yield* failuresIn(child.jobVersionId, child.progress?.graph);
  }
}

/** Lists the failed publish steps of a run, and of the child runs that a retry would resume. */
export const failedPublishes = (run: Run) => [...failuresIn(versionOfGraph(run), run.graph)];

/** Whether a project's latest version differs from this one. */
export const hasProjectChanged = (project: string, version: number | undefined) =>
  !sameJson(findProject(project, version)?.definition, findProject(project)?.definition);

/** Returns the steps of a job that would repeat a failed publish with an outdated version of its project. */
const outdatedSteps = ({ steps }: Job, { step: failed, path }: FailedPublish) =>
  [...allSteps(steps)].flatMap(([step, stepPath]) => {
    if (step.type !== 'publish' || step.project !== failed.project) return [];
    const isSame = sameJson(stepPath, path) || step.projectVersion === failed.projectVersion;
    return isSame && hasProjectChanged(step.project, pinnedProjectVersion(step)) ? [step] : [];
  });

/** Lists the live jobs' pins that would keep a retry from using a project's latest version. */
export function outdatedPins(tx: Transaction, failures: FailedPublish[]) {
  const pins = failures.flatMap((failure) => {
    const job = findJob(tx, failure.job);
    return (job ? outdatedSteps(liveDefinition(job), failure) : []).map((step) => ({
      job: failure.job,
      project: step.project,
      pinned: pinnedProjectVersion(step)!,
      latest: findProject(step.project)!.version,
    }));
  });
  return [...new Map(pins.map((pin) => [JSON.stringify(pin), pin])).values()];
}

/** Moves those pins to the latest versions, by saving a new version of each job. Its pinned inputs stay. */
export function updateOutdatedPins(tx: Transaction, failures: FailedPublish[]) {
  for (const name of new Set(failures.map(({ job }) => job))) {
    const job = findJob(tx, name);
    if (!job) continue;
    const { definition, pins } = jobVersion(job.progress.versionId);
    const changed = structuredClone(definition);
    const steps = failures.flatMap((failure) => (failure.job === name ? outdatedSteps(changed, failure) : []));
    for (const step of steps) step.projectVersion = findProject(step.project)!.version;
    if (steps.length > 0) putJob(tx, name, changed, pins);
  }
}
