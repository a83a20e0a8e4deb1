import type { Job } from '../../../core/model/job.ts';
import { allSteps } from '../../../core/model/step.ts';
import type { Run } from '../../../core/runs/run.ts';
import { type Environments, type Layer, layersOf } from '../../../core/workflow/preferences.ts';
import { findDefinition } from '../definitions.ts';

/** The present values of the environments that a job and its steps name. */
export function environmentsFor(job: Job): Environments {
  const names = new Set([job.environment, ...[...allSteps(job.steps)].map(([step]) => step.environment)]);
  return [...names].flatMap((name): Environments => {
    const environment = name && findDefinition('environment', name);
    return environment ? [[name, environment.preferences]] : [];
  });
}

export const runLayers = (run: Pick<Run, 'job' | 'parent'>, job: Job, environments: Environments): Layer[] => [
  ...(run.parent?.layers ?? []),
  ...layersOf(`job "${run.job}"`, job, environments),
];
