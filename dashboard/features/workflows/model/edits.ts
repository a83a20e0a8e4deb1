import type { Job } from '../../../../core/model/job.ts';
import type { Step, Steps } from '../../../../core/model/step.ts';
import { renameInExpressions, renameTagInExpressions } from './references.ts';
import {
  childId,
  isWithin,
  nameFromId,
  outermostIds,
  parentId,
  stepAt,
  stepsIn,
  uniqueStepName,
  withStepsIn,
} from './step-tree.ts';
import {
  branchTags,
  connect,
  disconnect,
  isLostInput,
  lostInput,
  mainOutput,
  rewire,
  type StepOutput,
  toAfterEntry,
  type Wire,
  wiresAmong,
  withAfter,
} from './wires.ts';

/** The stored canvas positions of steps, as `[x, y]` by step id. */
export type Layout = NonNullable<Job['layout']>;
export type Point = Layout[string];

export function withLayout(job: Job, layout: Layout | undefined): Job {
  const { layout: _, ...rest } = job;
  return layout && Object.keys(layout).length > 0 ? { ...rest, layout } : rest;
}

/** Moves the layout entries of a step and its descendants to the id `next`, or deletes them if `next` is undefined. */
export function withPositionsMoved(job: Job, id: string, next?: string): Job {
  const entries = Object.entries(job.layout ?? {}).flatMap(([each, point]) =>
    !isWithin(each, id) ? [[each, point]] : next ? [[next + each.slice(id.length), point]] : [],
  );
  return withLayout(job, Object.fromEntries(entries));
}

/** Whether a step waits for all its inputs, and then runs if any was taken. Only a `logic` step can differ. */
export const isPlainJoin = (step: Step) =>
  step.type !== 'logic' || (step.logic !== 'or' && (step.onSkip ?? 'ignore') === 'ignore');

/** Replaces a step. The wires from a branch's renamed case follow it, and the followers of a removed case are marked. */
export function replaceStep(job: Job, id: string, step: Step): Job {
  const parent = parentId(id);
  const [before, after] = [branchTags(stepAt(job, id)!), branchTags(step)];
  const renamed = (tag: string) => {
    const successor = before.length === after.length ? after[before.indexOf(tag)]! : undefined;
    return after.includes(tag) ? tag : successor === undefined || before.includes(successor) ? undefined : successor;
  };
  const followed =
    before.join('.') === after.join('.')
      ? job
      : rewire(job, parent, ({ from, output, to }) => {
          if (from !== id || !before.includes(output)) return undefined;
          const tag = renamed(output);
          if (tag !== undefined) return [toAfterEntry({ from, output: tag })];
          const followsAnotherCase = wiresAmong(stepsIn(job, parent), parent).some(
            (wire) => wire.from === id && wire.to === to && after.includes(wire.output),
          );
          return followsAnotherCase && isPlainJoin(stepAt(job, to)!) ? [] : [lostInput({ from, output })];
        });
  const steps = before.reduce(
    (all, old) =>
      (renamed(old) ?? old) === old ? all : renameTagInExpressions(all, nameFromId(id), old, renamed(old)!),
    stepsIn(followed, parent),
  );
  return withStepsIn(followed, parent, { ...steps, [nameFromId(id)]: step });
}

/** Where a new step goes: into `parent`, wired from the output `after` and to the step `before`. */
export interface InsertionPoint {
  parent: string;
  after?: StepOutput;
  before?: string;
}

export function addStep(
  job: Job,
  stem: string,
  step: Step,
  { parent, after, before }: InsertionPoint,
): [Job, id: string] {
  const name = uniqueStepName(job, stem);
  const id = childId(parent, name);
  let next = withStepsIn(job, parent, { ...stepsIn(job, parent), [name]: step });
  if (after) next = connect(next, { ...after, to: id });
  if (after && before) next = disconnect(next, { ...after, to: before });
  if (before) next = connect(next, { from: id, output: mainOutput(step), to: before });
  return [next, id];
}

/** Removes a step, and wires its inputs to its followers. A follower that would run sooner or more often is marked. */
export function withoutStep(job: Job, id: string): Job {
  const parent = parentId(id);
  const step = stepAt(job, id)!;
  const inputs = (step.after ?? []).filter((entry) => isLostInput(entry) || entry.split('.')[0] !== nameFromId(id));
  const bridged = rewire(job, parent, (wire) => {
    if (wire.from !== id) return undefined;
    const follower = stepAt(job, wire.to)!;
    const waitsForAll = follower.type !== 'logic' || follower.logic !== 'or';
    const isAsBefore =
      inputs.length < 2 || (waitsForAll && (step.type !== 'logic' || (step.onSkip ?? 'ignore') === 'ignore'));
    return wire.output === 'success' && isAsBefore ? inputs : [...inputs, lostInput(wire)];
  });
  const { [nameFromId(id)]: _, ...rest } = stepsIn(bridged, parent);
  return withStepsIn(bridged, parent, rest);
}

export const removeSteps = (job: Job, ids: string[]) =>
  outermostIds(ids).reduce((now, id) => withPositionsMoved(withoutStep(now, id), id), job);

/** Renames a step, and updates its wires, its position and the expressions that read its result. */
export function renameStep(job: Job, id: string, name: string): Job {
  const parent = parentId(id);
  const old = nameFromId(id);
  const followed = rewire(job, parent, ({ from }, entry) =>
    from === id ? [name + entry.slice(old.length)] : undefined,
  );
  const steps = Object.entries(stepsIn(followed, parent)).map(([each, step]) => [each === old ? name : each, step]);
  const renamed = withStepsIn(followed, parent, renameInExpressions(Object.fromEntries(steps), old, name));
  return withPositionsMoved(renamed, id, childId(parent, name));
}

/** Copies sibling steps, with the wires between them. `outside` returns what replaces a wire from any other step. */
export function extractSteps(job: Job, ids: string[], outside: (wire: Wire) => string | [] = () => []): Steps {
  const parent = parentId(ids[0]!);
  const steps = stepsIn(job, parent);
  const wires = wiresAmong(steps, parent);
  const chosen = Object.entries(steps).filter(([name]) => ids.includes(childId(parent, name)));
  return Object.fromEntries(
    chosen.map(([name, step]) => {
      const inputs = wires.filter(({ to }) => to === childId(parent, name));
      const entries = inputs.flatMap((wire) => (ids.includes(wire.from) ? toAfterEntry(wire) : outside(wire)));
      return [name, withAfter(step, [...entries, ...(step.after ?? []).filter(isLostInput)])];
    }),
  );
}

/** Inserts steps, renaming any whose name is taken. Returns their ids in the same order. */
export function insertSteps(job: Job, parent: string, steps: Steps): [Job, ids: string[]] {
  let copy: Job = { steps };
  for (const name of Object.keys(steps)) {
    if (!Object.hasOwn(stepsIn(job, parent), name)) continue;
    copy = renameStep(copy, name, uniqueStepName(job, name, Object.keys(copy.steps)));
  }
  const ids = Object.keys(copy.steps).map((name) => childId(parent, name));
  return [withStepsIn(job, parent, { ...stepsIn(job, parent), ...copy.steps }), ids];
}

/** Applies an edit to the job. Edits with the same `group` in quick succession are undone together. */
export type ChangeJob = (change: (old: Job) => Job, group?: string) => void;
