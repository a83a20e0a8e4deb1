import type { z } from 'zod';
import { valueAt } from '../../../../core/definitions/placeholders.ts';
import { Fault, issuePath, type ValidationIssue } from '../../../../core/fault.ts';
import { sameJson } from '../../../../core/json.ts';
import { type Job, job as jobSchema } from '../../../../core/model/job.ts';
import { parse } from '../../../../core/model/parse.ts';
import { type Step, type Steps, step as stepSchema } from '../../../../core/model/step.ts';
import { checkWorkflow, type VariableTypes } from '../../../../core/workflow/check.ts';
import type { FieldIssue, Path } from '../../../api/errors.ts';
import { isLoop, locateStep, mapSteps, stepAt, stepPath, walkSteps, withoutBody } from './step-tree.ts';

/** A validation issue in the step `id`, or in the job if `id` is empty. `keys` is relative to that step or job. */
export interface StepError extends FieldIssue {
  id: string;
}

export interface Validation {
  errors: StepError[];
  /** Whether the job matches its schema, which is required even to save a draft. */
  isWellFormed: boolean;
  /** Returns the variables in scope at a path in the definition. */
  variablesAt(path: Path): VariableTypes | undefined;
}

function schemaIssues(schema: z.ZodType, value: unknown): ValidationIssue[] {
  try {
    parse(schema, value);
    return [];
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const isBlank = (path: Path) => (valueAt(value, path) ?? '') === '' && valueAt(value, path) !== undefined;
    return error.details.issues!.map((issue) =>
      isBlank(issue.path) ? { ...issue, message: 'This field is required.' } : issue,
    );
  }
}

const placeholderSteps: Steps = { step: { type: 'logic' } };
const issueCache = new WeakMap<Step, ValidationIssue[]>();

/** Validates a step, but not the steps nested in it. Results are cached, so only edited steps are parsed again. */
function ownIssues(step: Step): ValidationIssue[] {
  if (!issueCache.has(step)) {
    const issues = schemaIssues(stepSchema, isLoop(step) ? { ...step, steps: placeholderSteps } : step);
    if (isLoop(step) && Object.keys(step.steps).length === 0)
      issues.push({ path: ['steps'], message: 'Put at least one step into this loop.' });
    issueCache.set(step, issues);
  }
  return issueCache.get(step)!;
}

/** Fills in a loop's missing `items` and drops a chain step's malformed tables, so `checkWorkflow` cannot throw. */
function withCheckDefaults(step: Step): Step {
  if (isLoop(step))
    return { ...(step.type === 'for-each' && { items: '' }), ...step, steps: mapSteps(step.steps, withCheckDefaults) };
  return step.type === 'chain' && ownIssues(step).some(({ path }) => path[0] !== 'task')
    ? { ...step, first: undefined, next: undefined }
    : step;
}

/**
 * Validates a possibly incomplete job with the server's own rules. Issues that only the server can find, such as a
 * missing connection, are taken from the last save, for the steps that have not changed since.
 */
export function validateJob(job: Job, saved?: { definition: Job; flaws: ValidationIssue[] }): Validation {
  const malformed = [
    ...schemaIssues(jobSchema, { ...job, steps: placeholderSteps }),
    ...(Object.keys(job.steps).length === 0 ? [{ path: ['steps'], message: 'Add at least one step.' }] : []),
    ...[...walkSteps(job.steps)].flatMap(([id, step]) =>
      ownIssues(step).map((issue) => ({ ...issue, path: [...stepPath(id), ...issue.path] })),
    ),
  ];
  const scopes = new Map<string, () => VariableTypes>();
  const variableTypes = malformed.some(({ path }) => path[0] === 'variableTypes') ? undefined : job.variableTypes;
  const graphIssues = checkWorkflow(
    { ...job, variableTypes, steps: mapSteps(job.steps, withCheckDefaults) },
    (path, variables) => scopes.set(path.join('/'), variables),
  );
  const fromServer = saved ? serverIssues(saved).filter(({ path }) => isUnchanged(saved.definition, job, path)) : [];
  const reported = new Set(malformed.map(({ path }) => issuePath(path)));
  const others = [...graphIssues, ...fromServer].filter(({ path }) => !reported.has(issuePath(path)));
  return {
    errors: [...malformed, ...others].map(({ path, message }) => ({
      ...locateStep(job, path),
      path: issuePath(path),
      message,
    })),
    isWellFormed: malformed.length === 0,
    variablesAt: (path) => path.map((_, at) => scopes.get(path.slice(0, at + 1).join('/'))).findLast(Boolean)?.(),
  };
}

const serverIssueCache = new WeakMap<object, ValidationIssue[]>();

/** Returns the issues from the last save that only the server can find. The portal recomputes the rest on each edit. */
function serverIssues(saved: { definition: Job; flaws: ValidationIssue[] }): ValidationIssue[] {
  if (!serverIssueCache.has(saved.flaws)) {
    const local = saved.flaws.length > 0 ? checkWorkflow(saved.definition) : [];
    serverIssueCache.set(
      saved.flaws,
      saved.flaws.filter((issue) => !local.some((each) => sameJson(each, issue))),
    );
  }
  return serverIssueCache.get(saved.flaws)!;
}

function isUnchanged(before: Job, now: Job, path: Path): boolean {
  const { id, keys } = locateStep(before, path);
  if (id) return sameJson(withoutBody(stepAt(before, id)), withoutBody(stepAt(now, id)));
  return sameJson(valueAt(before, keys.slice(0, 1)), valueAt(now, keys.slice(0, 1)));
}
