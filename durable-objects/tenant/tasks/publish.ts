import { createHash } from 'node:crypto';
import { checkTemplate } from '../../../core/expression/template.ts';
import { Fault } from '../../../core/fault.ts';
import { sameJson } from '../../../core/json.ts';
import { referencedDatasets } from '../../../core/model/preferences.ts';
import type { Version } from '../../../core/model/version.ts';
import { recipeInputs, recipeReads } from '../../../core/recipe/project-usage.ts';
import type { Run } from '../../../core/runs/run.ts';
import type { TaskRun, WorkOf } from '../../../core/runs/task.ts';
import { preferenceLayers } from '../../../core/workflow/preferences.ts';
import type { Cause, ExportWork, Variables } from '../../../core/workflow/state.ts';
import { activeLenses, type PublishStep } from '../../../core/workflow/steps/publish.ts';
import { resolveLoadSettings } from '../../../core/workflow/task-settings.ts';
import { rejectChangedColumnMeaning } from '../catalogue/column-guard.ts';
import { rejectChangedSchemas, rejectChangedSchemasInTest } from '../catalogue/schema-guard.ts';
import { approvedOrLatestVersion, latestVisibleVersion } from '../catalogue/test-versions.ts';
import { inputVersionChoice, projectForRun } from '../jobs/pins.ts';
import { runPreferenceLayers } from '../jobs/preferences.ts';
import { rejectPublishCycles } from '../jobs/publish-cycles.ts';
import { rowStore } from '../store/database.ts';
import { findJob, jobVersion, liveDefinition } from '../store/jobs.ts';
import { recordProjectRun } from '../store/projects.ts';
import { getRun } from '../store/runs.ts';
import { findTestDefinition } from '../store/test-definitions.ts';
import type { Transaction } from '../store/transaction.ts';
import { findVersion, getVersion } from '../store/versions.ts';
import { publications } from '../tables/runs.ts';

type ResolvedProject = NonNullable<WorkOf<'publish'>['project']>;

const rows = rowStore(publications, 'job', 'step');
export const recordPublication = (job: string, step: string, fingerprint: string) =>
  rows.put({ job, step, fingerprint });

function resolveProject(step: PublishStep, run: Run, approved = run.approved): ResolvedProject {
  const { pins } = jobVersion(run.jobVersionId);
  const project = projectForRun(step, run);
  const inputs = recipeInputs(project.definition).map((dataset) => {
    const input = inputVersionChoice(step, dataset);
    if (input === 'latest')
      return approvedOrLatestVersion({ test: run.test, approved }, dataset) ?? getVersion(dataset);
    // A job from a tested definitions file has no pins, and its `current` inputs may come from that file.
    const seen = latestVisibleVersion(run.test, dataset);
    const version = input === 'current' ? (new Map(pins.datasets).get(dataset) ?? seen?.version) : input;
    return seen && seen.version === version ? seen : getVersion(dataset, version);
  });
  return { ...project, inputs };
}

/**
 * Returns a hash that is equal for two publishes with the same result, or undefined if the publish reads the clock or
 * the variable `run`. The outputs are hashed too, so an overwritten or deleted dataset is published again.
 */
function publishFingerprint(
  { step, perimeter }: Pick<WorkOf<'publish'>, 'step' | 'perimeter'>,
  { definition, inputs }: ResolvedProject,
  { dateRange, variables }: Pick<TaskRun, 'dateRange' | 'variables'>,
  referenced: (dataset: string) => Version | undefined = findVersion,
) {
  const lenses = activeLenses(step);
  const recipe = recipeReads(definition);
  const paths = lenses.map((lens) => checkTemplate(lens.export?.path ?? '', () => 'any'));
  const names = [...recipe.variables, ...paths.flatMap(({ reads }) => reads)].filter((name) => name !== 'dateRange');
  if (recipe.readsClock || paths.some(({ readsClock }) => readsClock) || names.includes('run')) return undefined;
  const hashed = [
    definition,
    inputs.map(({ contentHash }) => contentHash),
    lenses.map((lens) => [lens, findVersion(lens.dataset)?.contentHash]),
    names.map((name) => (Object.hasOwn(variables, name) ? variables[name] : null)),
    dateRange,
    perimeter,
    referencedDatasets(perimeter).map((dataset) => referenced(dataset)?.contentHash),
  ];
  return createHash('sha256').update(JSON.stringify(hashed)).digest('base64url');
}

const isLastFingerprint = (job: string, step: string, fingerprint: string | undefined) =>
  fingerprint !== undefined && rows.get({ job, step })?.fingerprint === fingerprint;

/** Whether a triggered run consists of publishes that would all do nothing. */
export function isWhollyUnchanged(run: Run, variables: Variables, now: number): boolean {
  if (run.forced) return false;
  try {
    const { definition } = jobVersion(run.jobVersionId);
    const { environments, timeZone } = run.frozen!;
    const jobLayers = runPreferenceLayers(run, definition, environments);
    return Object.entries(definition.steps).every(([name, step]) => {
      if (step.type !== 'publish') return false;
      const layers = [...jobLayers, ...preferenceLayers(name, step, environments)];
      const work = { step, ...resolveLoadSettings(layers, { ...run, timeZone, startedAt: now }) };
      return isLastFingerprint(
        run.job,
        name,
        publishFingerprint(work, resolveProject(step, run), { dateRange: run.dateRange, variables }),
      );
    });
  } catch (error) {
    if (error instanceof Fault) return false;
    throw error;
  }
}

/** A test may be told to accept changed columns. Applying a file that changes the job would accept them too. */
function acceptsColumns(tx: Transaction, { job, test, jobVersionId }: Run) {
  if (findTestDefinition(test, 'jobs', job) === undefined) return test?.acceptColumns;
  const live = findJob(tx, job);
  return test!.acceptColumns || !live || !sameJson(liveDefinition(live), jobVersion(jobVersionId).definition);
}

/** Adds the project and its inputs to `work`. Returns a cause if nothing has changed. Throws if a guard rejects it. */
export function preparePublish(tx: Transaction, work: WorkOf<'publish'>, taskRun: TaskRun): Cause | undefined {
  const { step } = work;
  if (activeLenses(step).length === 0)
    throw new Fault('no-lenses', 'No lens is switched on, so there is nothing to publish.');
  const run = getRun(taskRun.id);
  work.project = resolveProject(step, run, taskRun.approved);
  rejectPublishCycles(tx, step, work.project.definition);
  if (step.failOnSchemaChange && !acceptsColumns(tx, run))
    (run.test ? rejectChangedSchemasInTest : rejectChangedSchemas)(
      run.job,
      work.project.inputs.filter(({ dataset }) => inputVersionChoice(step, dataset) === 'latest'),
    );
  rejectChangedColumnMeaning(step, work.project.definition, work.project.inputs);
  if (run.forced || !isLastFingerprint(run.job, taskRun.step, publishFingerprint(work, work.project, taskRun)))
    return undefined;
  return { code: 'unchanged', message: 'Nothing has changed since its last success.' };
}

/** Returns the `origin` to store in the new versions, and a function to call after they are committed. */
export function completePublish(tx: Transaction, work: WorkOf<'publish'>, taskRun: TaskRun, held: Version[]) {
  const { step, project } = work;
  const { version, inputs } = project!;
  const usesLatest = !taskRun.test && inputs.some(({ dataset }) => inputVersionChoice(step, dataset) === 'latest');
  const projectVersion = (usesLatest && recordProjectRun(tx, step.project, version, taskRun.id, inputs)) || version;
  return {
    origin: {
      project: step.project,
      projectVersion,
      inputs: inputs.map(({ dataset, version }) => ({ dataset, version })),
    },
    afterCommit: () =>
      taskRun.test
        ? {}
        : {
            fingerprint: publishFingerprint(work, project!, taskRun, (dataset) =>
              held.find((version) => version.dataset === dataset),
            ),
            followUps: activeLenses(step).flatMap((lens): ExportWork[] => {
              const source = lens.export && findVersion(lens.dataset);
              return source ? [{ kind: 'export', source, target: lens.export! }] : [];
            }),
          },
  };
}
