import { Fault, type IssuePath, type ValidationIssue } from '../../../core/fault.ts';
import { deadlineSchedule } from '../../../core/model/deadline.ts';
import type { ExportTarget } from '../../../core/model/export.ts';
import type { Job } from '../../../core/model/job.ts';
import type { Schedule } from '../../../core/model/schedule.ts';
import { allSteps, type Step, type StepOf } from '../../../core/model/step.ts';
import { isSchedule } from '../../../core/model/trigger.ts';
import { checkPublish } from '../../../core/recipe/check-publish.ts';
import type { IssuesByCheck } from '../../../core/runs/deploy.ts';
import { jobReferences, type Reference, stepReferences } from '../../../core/runs/references.ts';
import { declaredVariables, misspeltVariables, startingVariables } from '../../../core/runs/variables.ts';
import { checkWorkflow } from '../../../core/workflow/check.ts';
import type { PublishStep } from '../../../core/workflow/steps/publish.ts';
import { findConnectionRights, findDefinition } from '../store/definitions.ts';
import { findJob, jobTriggers, liveDefinition } from '../store/jobs.ts';
import { findProject } from '../store/projects.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat } from '../store/uses.ts';
import { findVersion, latestSchema } from '../store/versions.ts';
import { checkChain } from './check-chains.ts';
import { checkChannels } from './check-channels.ts';
import { checkTransfers } from './check-transfers.ts';
import { pinnedProjectVersion } from './pins.ts';
import { type CandidateJob, cycleIssues } from './publish-cycles.ts';
import { compileTenantSchedule } from './schedules.ts';

const prefixPaths = (path: IssuePath, issues: ValidationIssue[]) =>
  issues.map((issue) => ({ ...issue, path: [...path, ...issue.path] }));

function catchAsIssues(path: IssuePath, runCheck: () => ValidationIssue[]): ValidationIssue[] {
  try {
    return runCheck();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return prefixPaths(path, error.details.issues ?? [{ path: [], message: error.message }]);
  }
}

function checkSchedule(tx: Transaction, schedule: Schedule, path: IssuePath, mustFire: boolean): ValidationIssue[] {
  return catchAsIssues(path, () => {
    if (compileTenantSchedule(tx, schedule).next(tx.now) !== undefined || !mustFire) return [];
    if ('once' in schedule) return [{ path: [...path, 'once'], message: 'This time is in the past.' }];
    return [{ path: 'cron' in schedule ? [...path, 'cron'] : path, message: 'This schedule never fires.' }];
  });
}

function referenceProblem(tx: Transaction, self: string, { noun, name, role }: Reference): string | undefined {
  const missing = `There is no ${noun} named "${name}".`;
  switch (noun) {
    case 'dataset':
      return undefined;
    case 'project':
      return findProject(name) ? undefined : missing;
    case 'job':
      return name === self || findJob(tx, name) ? undefined : missing;
    case 'connection': {
      const rights = findConnectionRights(name);
      if (!rights) return missing;
      if (role === 'reads' && !rights.import) return `The connection "${name}" does not allow imports.`;
      return role === 'writes' && !rights.export ? `The connection "${name}" does not allow exports.` : undefined;
    }
    default:
      return findDefinition(noun, name) ? undefined : missing;
  }
}

function checkLocation(
  place: { connection: string; path?: string; table?: string; query?: string },
  path: IssuePath,
): ValidationIssue[] {
  const holds = findConnectionRights(place.connection)?.holds;
  const field = place.path !== undefined ? 'path' : place.table !== undefined ? 'table' : 'query';
  if (!holds || place[field] === undefined || holds === (field === 'path' ? 'files' : 'tables')) return [];
  const message = `The connection "${place.connection}" holds no ${field === 'path' ? 'files' : 'tables'}.`;
  return [{ path: [...path, field], message }];
}

function checkExport(target: ExportTarget, path: IssuePath): ValidationIssue[] {
  if (target.table && target.uniqueName && findConnectionRights(target.connection)?.createTables === false) {
    const message = `A unique name needs the createTables setting of "${target.connection}".`;
    return [{ path: [...path, 'uniqueName'], message }];
  }
  return checkLocation(target, path);
}

function checkPublishStep(tx: Transaction, owner: CandidateJob, step: PublishStep, path: IssuePath): ValidationIssue[] {
  const project = findProject(step.project, pinnedProjectVersion(step));
  if (!project)
    return findProject(step.project)
      ? [{ path: [...path, 'projectVersion'], message: 'The project has no such version.' }]
      : [];
  const unpinnable = Object.entries(step.inputs ?? {}).filter(
    ([dataset, input]) => input !== 'latest' && !findVersion(dataset, input === 'current' ? undefined : input),
  );
  return [
    ...prefixPaths(path, checkPublish(step, project.definition, latestSchema)),
    ...prefixPaths(path, cycleIssues(tx, step, project.definition, owner)),
    ...unpinnable.map(([dataset]) => ({
      path: [...path, 'inputs', dataset],
      message: `The dataset "${dataset}" has no such version to pin.`,
    })),
  ];
}

/** Checks that each connection that a step names can do what the step asks of it. */
function checkConnections(step: Step, path: IssuePath): ValidationIssue[] {
  return stepReferences(step, path).flatMap((reference) => {
    if (reference.noun !== 'connection') return [];
    if (reference.role === 'writes') return checkExport(reference.target, reference.path.slice(0, -1));
    const { name, type, source, path } = reference;
    if (source) return checkLocation(source, path.slice(0, -1));
    if (!type || !findConnectionRights(name) || findDefinition('connection', name)?.type === type) return [];
    return [{ path, message: `This step needs a connection of the type "${type}".` }];
  });
}

function checkGivenVariables(tx: Transaction, parent: Job, { job, variables = {} }: StepOf<'job'>): ValidationIssue[] {
  const child = findJob(tx, job);
  return child ? misspeltVariables(liveDefinition(child), Object.keys(variables), declaredVariables(parent)) : [];
}

function checkStep(tx: Transaction, owner: CandidateJob, step: Step, path: IssuePath): ValidationIssue[] {
  if (step.type === 'publish') return checkPublishStep(tx, owner, step, path);
  if (step.type === 'job') return prefixPaths(path, checkGivenVariables(tx, owner.job, step));
  if (step.type === 'chain') return checkChain(tx, step, path);
  if (step.type !== 'wait' || !step.calendar) return [];
  return checkSchedule(tx, step.calendar, [...path, 'calendar'], !('once' in step.calendar));
}

function checkTriggers(tx: Transaction, name: string, { triggers = [] }: Job): ValidationIssue[] {
  const saved = findJob(tx, name);
  // A `once` trigger that has fired stays in the definition, and must not block other edits.
  const savedTriggers = new Set(
    (saved ? (liveDefinition(saved).triggers ?? []) : []).map((trigger) => JSON.stringify(trigger)),
  );
  return triggers.flatMap((trigger, at) => {
    if (isSchedule(trigger))
      return checkSchedule(tx, trigger, ['triggers', at], !savedTriggers.has(JSON.stringify(trigger)));
    if (!('job' in trigger) || trigger.step === undefined) return [];
    const upstream = findJob(tx, trigger.job);
    if (!upstream || Object.hasOwn(liveDefinition(upstream).steps, trigger.step)) return [];
    return [
      { path: ['triggers', at, 'step'], message: `The job "${trigger.job}" has no step named "${trigger.step}".` },
    ];
  });
}

function checkStepsListenedTo(name: string, { steps }: Job): ValidationIssue[] {
  return jobNamesThat('listens', 'job', name).flatMap((listener) =>
    jobTriggers(listener).flatMap(({ trigger }) =>
      'job' in trigger && trigger.job === name && trigger.step !== undefined && !Object.hasOwn(steps, trigger.step)
        ? [{ path: ['steps'], message: `The step "${trigger.step}" triggers the job "${listener}", so it must stay.` }]
        : [],
    ),
  );
}

const isStepOrderIssue = ({ path }: ValidationIssue) => path.findLast((key) => typeof key === 'string') === 'after';

/** Returns a job's validation issues by category, except for cycles between jobs. */
export function checkJob(tx: Transaction, name: string, job: Job): IssuesByCheck {
  const deadline = job.deadline && deadlineSchedule(job.deadline);
  const findings: IssuesByCheck = { schemas: [], expressions: [], cycles: [], connections: [], rights: [] };
  for (const issue of checkWorkflow(job)) findings[isStepOrderIssue(issue) ? 'cycles' : 'expressions'].push(issue);
  for (const reference of jobReferences(job)) {
    if (reference.path[0] === 'notifications') continue;
    const message = referenceProblem(tx, name, reference);
    const check =
      reference.noun !== 'connection' ? 'schemas' : findConnectionRights(reference.name) ? 'rights' : 'connections';
    if (message) findings[check].push({ path: reference.path, message });
  }
  for (const [step, path] of allSteps(job.steps)) {
    findings.schemas.push(...checkStep(tx, { name, job }, step, path));
    findings.connections.push(...checkConnections(step, path));
  }
  findings.connections.push(
    ...checkTransfers(tx, name, job),
    ...checkChannels(job.notifications ?? [], 'notifications'),
  );
  findings.schemas.push(
    ...checkTriggers(tx, name, job),
    ...checkStepsListenedTo(name, job),
    ...(deadline ? checkSchedule(tx, deadline, ['deadline'], true) : []),
    ...catchAsIssues([], () => {
      startingVariables(job);
      return [];
    }),
  );
  return findings;
}
