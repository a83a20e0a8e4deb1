import type { IssuePath } from '../fault.ts';
import type { Job } from '../model/job.ts';
import { referencedDatasets } from '../model/preferences.ts';
import { allSteps, type ChainStep, type Step } from '../model/step.ts';
import { jobStepsOf, jobsRunBy } from '../workflow/chain-jobs.ts';
import { ruleForStep } from '../workflow/step-rules.ts';

export type ReferenceKind =
  'dataset' | 'project' | 'job' | 'connection' | 'event' | 'environment' | 'calendar' | 'member' | 'service account';

/** A reference from a definition to another object. `role` is how the object is used, and `path` is the field. */
export interface Reference {
  noun: ReferenceKind;
  name: string;
  role: 'uses' | 'reads' | 'writes' | 'runs' | 'listens';
  path: IssuePath;
}

/** Returns no reference for a field that is not set. */
const refIfSet = (
  noun: ReferenceKind,
  name: string | undefined,
  role: Reference['role'],
  path: IssuePath,
): Reference[] => (name === undefined ? [] : [{ noun, name, role, path }]);

export function* preferenceReferences(
  { environment, preferences }: Pick<Job | Step, 'environment' | 'preferences'>,
  at: string[],
): Generator<Reference> {
  yield* refIfSet('environment', environment, 'uses', [...at, 'environment']);
  yield* refIfSet('service account', preferences?.serviceAccount, 'uses', [...at, 'preferences', 'serviceAccount']);
  for (const dataset of referencedDatasets(preferences?.perimeter, preferences?.segmentation))
    yield* refIfSet('dataset', dataset, 'uses', [...at, 'preferences']);
}

/** Returns what a step's own fields name, with `at` prefixed to each path. */
export const stepReferences = (step: Step, at: IssuePath = []) =>
  ruleForStep(step)
    .references(step)
    .flatMap(({ name, path, ...rest }) => (name === undefined ? [] : { ...rest, name, path: [...at, ...path] }));

export const stepWrites = (step: Step) =>
  stepReferences(step).flatMap((each) => (each.noun === 'dataset' && each.role === 'writes' ? each : []));

export const stepExports = (step: Step, at?: string[]) =>
  stepReferences(step, at).flatMap((each) => ('target' in each ? { ...each, path: each.path.slice(0, -1) } : []));

/** Returns the jobs that a chain's tasks name, if its tables are written in the step. */
const chainJobReferences = (chain: ChainStep, at: IssuePath) =>
  jobStepsOf(chain).flatMap(([step, path]) =>
    (jobsRunBy(step, chain) ?? []).flatMap((name) => refIfSet('job', name, 'runs', [...at, ...path, 'job'])),
  );

export function* jobReferences(job: Job): Generator<Reference> {
  yield* preferenceReferences(job, []);
  yield* refIfSet('calendar', job.deadline?.calendar, 'uses', ['deadline', 'calendar']);
  for (const [at, { connection }] of (job.notifications ?? []).entries())
    yield* refIfSet('connection', connection, 'uses', ['notifications', at, 'connection']);
  for (const [at, trigger] of (job.triggers ?? []).entries()) {
    if ('event' in trigger) yield* refIfSet('event', trigger.event, 'listens', ['triggers', at, 'event']);
    else if ('job' in trigger) yield* refIfSet('job', trigger.job, 'listens', ['triggers', at, 'job']);
    else if ('dataset' in trigger) yield* refIfSet('dataset', trigger.dataset, 'listens', ['triggers', at, 'dataset']);
    else yield* refIfSet('calendar', trigger.calendar, 'uses', ['triggers', at, 'calendar']);
  }
  for (const [step, path] of allSteps(job.steps)) {
    yield* preferenceReferences(step, path);
    yield* stepReferences(step, path);
    if (step.type === 'chain') yield* chainJobReferences(step, path);
  }
}
