import type { z } from 'zod';
import { Fault, type Flaw, flawPath } from '../../core/fault.ts';
import { sameJson } from '../../core/json.ts';
import { type Job, job as jobSchema } from '../../core/model/job.ts';
import { parse } from '../../core/model/parse.ts';
import { type Step, type Steps, step as stepSchema } from '../../core/model/step.ts';
import { checkWorkflow, type Known } from '../../core/workflow/check.ts';
import type { FieldFault, Path } from '../api/request.ts';
import { headOf, isLoop, locate, mapSteps, pathOf, stepAt, stepsOf } from './step-tree.ts';

/** `keys` lead on from the step, or for the empty id from the job. */
export interface StepFault extends FieldFault {
  id: string;
}

export interface Review {
  faults: StepFault[];
  /** Whether it has a job's shape, as even a draft must. */
  isWellFormed: boolean;
  /** The variables that can be read at a place in the definition. */
  variablesAt(path: Path): Known | undefined;
}

const valueAt = (value: unknown, path: Path) =>
  path.reduce((now, key) => (now as Record<string, unknown>)?.[key], value);

function shapeFlaws(schema: z.ZodType, value: unknown): Flaw[] {
  try {
    parse(schema, value);
    return [];
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const isBlank = (path: Path) => (valueAt(value, path) ?? '') === '' && valueAt(value, path) !== undefined;
    return error.details.flaws!.map((flaw) =>
      isBlank(flaw.path) ? { ...flaw, message: 'This field is required.' } : flaw,
    );
  }
}

const filler: Steps = { step: { type: 'logic' } };
const known = new WeakMap<Step, Flaw[]>();

/** An edit leaves most steps the same objects, so only those that it touched are parsed again. */
function ownFlaws(step: Step): Flaw[] {
  if (!known.has(step)) {
    const flaws = shapeFlaws(stepSchema, isLoop(step) ? { ...step, steps: filler } : step);
    if (isLoop(step) && Object.keys(step.steps).length === 0)
      flaws.push({ path: ['steps'], message: 'Put at least one step into this loop.' });
    known.set(step, flaws);
  }
  return known.get(step)!;
}

/** The graph's check can read a step with a blank field, but not one that lacks the field. */
function checkable(step: Step): Step {
  if (isLoop(step))
    return { ...(step.type === 'for-each' && { items: '' }), ...step, steps: mapSteps(step.steps, checkable) };
  return step.type === 'chain' && ownFlaws(step).some(({ path }) => path[0] !== 'task')
    ? { ...step, first: undefined, next: undefined }
    : step;
}

/**
 * Checks a job that may be half written, by the service's own rules. What only the service can know, such as whether
 * a connection exists, comes from the last save, for the steps that have not changed since.
 */
export function review(job: Job, saved?: { definition: Job; flaws: Flaw[] }): Review {
  const malformed = [
    ...shapeFlaws(jobSchema, { ...job, steps: filler }),
    ...(Object.keys(job.steps).length === 0 ? [{ path: ['steps'], message: 'Add at least one step.' }] : []),
    ...[...stepsOf(job.steps)].flatMap(([id, step]) =>
      ownFlaws(step).map((flaw) => ({ ...flaw, path: [...pathOf(id), ...flaw.path] })),
    ),
  ];
  const scopes = new Map<string, Known>();
  const variableTypes = malformed.some(({ path }) => path[0] === 'variableTypes') ? undefined : job.variableTypes;
  const unsound = checkWorkflow({ ...job, variableTypes, steps: mapSteps(job.steps, checkable) }, (path, variables) =>
    scopes.set(path.join('/'), variables),
  );
  const fromService = saved ? serviceFlaws(saved).filter(({ path }) => isUnchanged(saved.definition, job, path)) : [];
  const reported = new Set(malformed.map(({ path }) => flawPath(path)));
  const others = [...unsound, ...fromService].filter(({ path }) => !reported.has(flawPath(path)));
  return {
    faults: [...malformed, ...others].map(({ path, message }) => ({
      ...locate(job, path),
      path: flawPath(path),
      message,
    })),
    isWellFormed: malformed.length === 0,
    variablesAt: (path) => path.map((_, at) => scopes.get(path.slice(0, at + 1).join('/'))).findLast(Boolean),
  };
}

const foundByService = new WeakMap<object, Flaw[]>();

/** Those that the graph's check finds are found afresh, since an edit to one step can mend another. */
function serviceFlaws(saved: { definition: Job; flaws: Flaw[] }): Flaw[] {
  if (!foundByService.has(saved.flaws)) {
    const local = saved.flaws.length > 0 ? checkWorkflow(saved.definition) : [];
    foundByService.set(
      saved.flaws,
      saved.flaws.filter((flaw) => !local.some((each) => sameJson(each, flaw))),
    );
  }
  return foundByService.get(saved.flaws)!;
}

function isUnchanged(before: Job, now: Job, path: Path): boolean {
  const { id, keys } = locate(before, path);
  if (id) return sameJson(headOf(stepAt(before, id)), headOf(stepAt(now, id)));
  return sameJson(valueAt(before, keys.slice(0, 1)), valueAt(now, keys.slice(0, 1)));
}
