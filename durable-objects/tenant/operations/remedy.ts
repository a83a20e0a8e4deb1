import { Fault } from '../../../core/fault.ts';
import { sameJson } from '../../../core/json.ts';
import { job as jobShape } from '../../../core/model/job.ts';
import { parse } from '../../../core/model/parse.ts';
import { project as projectShape } from '../../../core/model/project.ts';
import { allSteps } from '../../../core/model/step.ts';
import { type Remedy, withChange } from '../../../core/remedy.ts';
import type { Run } from '../../../core/runs/run.ts';
import { type Cursor, definitionPath, stepLabel, walkSteps } from '../../../core/workflow/cursor.ts';
import type { PublishStep } from '../../../core/workflow/steps/publish.ts';
import { acceptSchemas } from '../catalogue/schema-guard.ts';
import { pinnedProjectVersion } from '../jobs/pins.ts';
import { putJob } from '../jobs/save.ts';
import { getJob, jobVersion } from '../store/jobs.ts';
import { getProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { projectOperations } from './projects.ts';

const outdatedFault = (message: string) => new Fault('remedy-outdated', message, { status: 409 });

/** Returns the failed step whose cause has the field `has`: the one with this label, or else the first. */
export function failedStep(run: Run, label: string | undefined, has: 'remedies' | 'rejectsKey') {
  const cursors = run.graph ? walkSteps({ graph: jobVersion(run.jobVersionId).graph, frame: run.graph.root }) : [];
  for (const cursor of cursors) {
    if (cursor.step.state === 'error' && cursor.step.cause?.[has] && (label ?? stepLabel(cursor)) === stepLabel(cursor))
      return cursor;
  }
  const what = has === 'remedies' ? 'offers a remedy' : 'was stopped by rejected rows';
  const step = label === undefined ? 'step' : `step "${label}"`;
  throw new Fault('not-found', `The run has no ${step} that ${what}.`, { status: 404 });
}

/** Returns the project's new version. A remedy names a step by index, so the steps must be as the run had them. */
function changeProject(tx: Transaction, failed: Run, step: PublishStep, { change, projectStep }: Remedy) {
  const { definition } = getProject(step.project);
  const usedVersion = pinnedProjectVersion(step) ?? new Map(failed.frozen!.projects).get(step.project);
  const asRun = getProject(step.project, usedVersion);
  const message = `The project "${step.project}" has newer steps than this run used. Make the change in the project.`;
  if (!sameJson(asRun.definition, definition)) throw outdatedFault(message);
  const steps = definition.steps.map((each, index) => (index === projectStep ? withChange(each, change) : each));
  return projectOperations.put(tx, step.project, parse(projectShape, { ...definition, steps })).version;
}

/** Saves the change to the step, or to its project. The job's other pins stay as they are. */
function changeJob(tx: Transaction, failed: Run, cursor: Cursor, remedy: Remedy) {
  const { definition: live, pins } = jobVersion(getJob(tx, failed.job).progress.versionId);
  const changed = structuredClone(live);
  const [step] = [...allSteps(changed.steps)].find(([, path]) => sameJson(path, definitionPath(cursor))) ?? [];
  const asRun = cursor.node.step;
  if (step?.type === 'import' && asRun.type === 'import' && step.dataset === asRun.dataset)
    Object.assign(step, withChange(step, remedy.change));
  else if (step?.type === 'publish' && asRun.type === 'publish' && step.project === asRun.project) {
    const version = changeProject(tx, failed, asRun, remedy);
    if (pinnedProjectVersion(step) === undefined) return;
    step.projectVersion = version;
  } else throw outdatedFault(`The job no longer has the step "${stepLabel(cursor)}" as this run had it.`);
  putJob(tx, failed.job, parse(jobShape, changed), pins);
}

/** Applies a remedy (a suggested fix), numbered from 1. Returns the change if it applies only to the retry. */
export function applyRemedy(tx: Transaction, failed: Run, label: string | undefined, number: number) {
  const cursor = failedStep(failed, label, 'remedies');
  const remedies = cursor.step.cause!.remedies!;
  const remedy = remedies[number - 1];
  if (!remedy)
    throw new Fault('not-found', `The step has no remedy ${number}: it offers ${remedies.length}.`, { status: 404 });
  // A step that gets past one error may hit another, and then needs both remedies.
  const earlier = failed.stepChange?.step === stepLabel(cursor) ? failed.stepChange : undefined;
  if (remedy.once) {
    const earlierChange = earlier?.dataset === remedy.dataset ? earlier?.change : undefined;
    return { step: stepLabel(cursor), change: withChange(earlierChange ?? {}, remedy.change), dataset: remedy.dataset };
  }
  // The accepted columns are not part of any definition, so this remedy saves no new version of the job or project.
  if (cursor.step.cause!.code === 'schema-changed') acceptSchemas(failed.job);
  else changeJob(tx, failed, cursor, remedy);
  return earlier;
}
