import type { Job } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import { recipeInputs } from '../../../core/recipe/outline.ts';
import { getProject } from '../catalogue/projects.ts';
import { findVersion } from '../catalogue/versions.ts';
import type { Pins } from '../tables/definitions.ts';
import type { Use } from '../uses.ts';

/** Fixes the project versions and Current inputs of a job, and says what its publishes read. */
export function pinsOf(job: Job): { pins: Pins; uses: Use[] } {
  const projects = new Map<string, number>();
  const datasets = new Map<string, number>();
  const uses: Use[] = [];
  for (const [step] of allSteps(job.steps)) {
    if (step.type !== 'publish') continue;
    const { version, definition } = getProject(
      step.project,
      typeof step.projectVersion === 'number' ? step.projectVersion : undefined,
    );
    if (step.projectVersion === undefined) projects.set(step.project, version);
    if (step.projectVersion !== 'latest') uses.push({ noun: 'project', name: step.project, role: 'uses', version });
    const inputs = new Map(Object.entries(step.inputs ?? {}));
    for (const name of recipeInputs(definition)) {
      const input = inputs.get(name);
      if (input === 'current') datasets.set(name, findVersion(name)!.version);
      uses.push({
        noun: 'dataset',
        name,
        role: 'reads',
        version: input === 'current' ? datasets.get(name) : input === 'latest' ? undefined : input,
      });
    }
  }
  return { pins: { projects: [...projects], datasets: [...datasets] }, uses };
}

/** A copy of a job that names the versions that were pinned for it. */
export function withPinsWritten(job: Job, pins: Pins): Job {
  const [copy, projects, datasets] = [structuredClone(job), new Map(pins.projects), new Map(pins.datasets)];
  for (const [step] of allSteps(copy.steps)) {
    if (step.type !== 'publish') continue;
    step.projectVersion ??= projects.get(step.project);
    step.inputs = Object.fromEntries(
      Object.entries(step.inputs ?? {}).map(([name, input]) => [
        name,
        (input === 'current' && datasets.get(name)) || input,
      ]),
    );
  }
  return copy;
}
