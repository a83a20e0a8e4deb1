import type { Job } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import { recipeInputs } from '../../../core/recipe/project-usage.ts';
import { jobReferences } from '../../../core/runs/references.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { PublishStep } from '../../../core/workflow/steps/publish.ts';
import { getJob, jobVersion } from '../store/jobs.ts';
import { findProject, getProject, type ProjectVersion } from '../store/projects.ts';
import { findTestDefinition } from '../store/test-definitions.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat, recordUses, type Use } from '../store/uses.ts';
import { findVersion } from '../store/versions.ts';
import type { Pins } from '../tables/definitions.ts';

export const publishSteps = (job: Job) =>
  [...allSteps(job.steps)].flatMap(([step]) => (step.type === 'publish' ? [step] : []));

/** Returns the project version that a step pins, or undefined if the step follows the latest. */
export const pinnedProjectVersion = ({ projectVersion }: PublishStep) =>
  typeof projectVersion === 'number' ? projectVersion : undefined;

export const inputVersionChoice = (step: PublishStep, dataset: string) =>
  step.inputs && Object.hasOwn(step.inputs, dataset) ? step.inputs[dataset]! : 'latest';

/** Returns the project versions that a job pins. If it pins several of one project, the oldest counts. */
export function pinnedProjectVersions(job: Job): Pins['projects'] {
  const named = new Map<string, number>();
  for (const step of publishSteps(job)) {
    const version = pinnedProjectVersion(step);
    if (version !== undefined) named.set(step.project, Math.min(version, named.get(step.project) ?? version));
  }
  return [...named];
}

/** Returns the latest version of each project that a job uses without pinning it. */
export function unpinnedProjectVersions(job: Job): Pins['projects'] {
  const followed = publishSteps(job).filter((step) => pinnedProjectVersion(step) === undefined);
  return [...new Set(followed.map(({ project }) => project))].flatMap((name): Pins['projects'] => {
    const project = findProject(name);
    return project ? [[name, project.version]] : [];
  });
}

/** Pins a job's `current` inputs to versions, and lists what its publishes read. Pins in `kept` do not change. */
export function resolvePins(job: Job, kept?: Pins): { pins: Pins; uses: Use[] } {
  const datasets = new Map(kept?.datasets);
  const uses: Use[] = [];
  for (const step of publishSteps(job)) {
    const version = pinnedProjectVersion(step);
    if (version !== undefined) uses.push({ noun: 'project', name: step.project, role: 'uses', version });
    const inputs = new Map(Object.entries(step.inputs ?? {}));
    // A pinned input is kept even while the project does not read it, since the project's next version may.
    for (const name of new Set([...recipeInputs(getProject(step.project, version).definition), ...inputs.keys()])) {
      const input = inputs.get(name);
      if (input === 'current' && !datasets.has(name)) datasets.set(name, findVersion(name)!.version);
      uses.push({
        noun: 'dataset',
        name,
        role: 'reads',
        version: input === 'current' ? datasets.get(name) : input === 'latest' ? undefined : input,
      });
    }
  }
  return { pins: { projects: pinnedProjectVersions(job), datasets: [...datasets] }, uses };
}

/** Refreshes the recorded uses of a project's jobs, which read whatever its latest version reads. */
export function refreshProjectUses(tx: Transaction, project: string) {
  for (const name of jobNamesThat('uses', 'project', project)) {
    const { definition, pins } = jobVersion(getJob(tx, name).progress.versionId);
    recordUses('job', name, [...jobReferences(definition), ...resolvePins(definition, pins).uses]);
  }
}

/** Returns a copy of a job in which each `current` input is replaced by its pinned version number. */
export function withExplicitPins(job: Job, pins: Pins): Job {
  const [copy, datasets] = [structuredClone(job), new Map(pins.datasets)];
  for (const step of publishSteps(copy)) {
    step.inputs = Object.fromEntries(
      Object.entries(step.inputs ?? {}).map(([name, input]) => [
        name,
        (input === 'current' && datasets.get(name)) || input,
      ]),
    );
  }
  return copy;
}

/** Returns the project that a publish runs. An unsaved project from a tested definitions file has version 0. */
export function projectForRun(step: PublishStep, { test, frozen }: Run): ProjectVersion {
  const named = pinnedProjectVersion(step);
  const definition = findTestDefinition(test, 'projects', step.project);
  if (definition && (named === undefined || !findProject(step.project, named))) return { version: 0, definition };
  return getProject(step.project, named ?? new Map(frozen?.projects).get(step.project));
}
