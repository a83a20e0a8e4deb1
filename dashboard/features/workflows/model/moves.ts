import type { Job } from '../../../../core/model/job.ts';
import type { Step, Steps } from '../../../../core/model/step.ts';
import { extractSteps, insertSteps, isPlainJoin, withoutStep, withPositionsMoved } from './edits.ts';
import { childId, isWithin, nameFromId, parentId, stepAt, stepsIn, withStepsIn } from './step-tree.ts';
import {
  downstreamIds,
  isLostInput,
  lostInput,
  rewire,
  type StepOutput,
  toAfterEntry,
  type Wire,
  wiresAmong,
  withAfter,
} from './wires.ts';

// A wire cannot cross the edge of a loop. A move therefore rewires the loop so that the order of the steps stays, and
// marks each step for which that cannot be done.

type Moved = [Job, ids: string[]];

const wiresIn = (job: Job, parent: string) => wiresAmong(stepsIn(job, parent), parent);
const sameOutput = (a: StepOutput, b: StepOutput) => a.from === b.from && a.output === b.output;

function changeInputs(job: Job, id: string, change: (entries: string[]) => string[]): Job {
  const step = stepAt(job, id)!;
  const changed = withAfter(step, change(step.after ?? []));
  return withStepsIn(job, parentId(id), { ...stepsIn(job, parentId(id)), [nameFromId(id)]: changed });
}

const addInputs = (job: Job, id: string, added: string[]) => changeInputs(job, id, (entries) => [...entries, ...added]);

/** Makes `wire.to` follow `entries` instead. A `logic` step may treat several inputs otherwise than one, so it is marked. */
const inPlaceOf = (job: Job, wire: Wire, entries: string[]) =>
  entries.filter((entry) => !isLostInput(entry)).length > 1 && !isPlainJoin(stepAt(job, wire.to)!)
    ? [...entries, lostInput(wire)]
    : entries;

const isFirst = (step: Step) => (step.after ?? []).every(isLostInput);

/** The steps to follow so as to run after all of `ids`. Their first steps count too, if a case may skip the last. */
function endsOf(job: Job, ids: string[]): string[] {
  const wires = wiresIn(job, parentId(ids[0] ?? '')).filter(({ from, to }) => ids.includes(from) && ids.includes(to));
  const hasCases = wires.some(({ output }) => output !== 'success');
  const isEnd = (id: string) =>
    wires.every(({ from, to }) => from !== id || !isPlainJoin(stepAt(job, to)!)) ||
    (hasCases && wires.every(({ to }) => to !== id));
  return ids.filter(isEnd).map(nameFromId);
}

/** Returns the steps that these wires can skip: those on a case or an error path, and all that follow them. */
function skippableIds(wires: Wire[]): Set<string> {
  const ids = new Set(wires.flatMap(({ output, to }) => (output === 'success' ? [] : to)));
  for (const id of ids) for (const { from, to } of wires) if (from === id) ids.add(to);
  return ids;
}

/** Whether a step waits for all of `outputs`, and can only be reached through one of them. */
function runsOnlyAfter(job: Job, id: string, outputs: StepOutput[]): boolean {
  const wires = wiresIn(job, parentId(id));
  const reached = new Set([id]);
  for (const each of reached) {
    const inputs = wires.filter(({ to }) => to === each);
    if (inputs.length === 0) return false;
    for (const input of inputs) if (!outputs.some((output) => sameOutput(output, input))) reached.add(input.from);
  }
  return outputs.every(({ from }) => from !== id && downstreamIds(job, from).has(id));
}

/** Takes steps out of their place and adds them to `parent`. `renamed` maps an old id to the new one. */
function transfer(job: Job, ids: string[], steps: Steps, parent: string) {
  const oldIds = Object.keys(steps).map((name) => childId(parentId(ids[0]!), name));
  const [inserted, newIds] = insertSteps(oldIds.reduce(withoutStep, job), parent, steps);
  const next = oldIds.reduce((now, id, at) => withPositionsMoved(now, id, newIds[at]), inserted);
  return { next, newIds, renamed: (id: string) => newIds[oldIds.indexOf(id)]! };
}

function crossingWires(job: Job, ids: string[]) {
  const wires = wiresIn(job, parentId(ids[0]!));
  return {
    incoming: wires.filter(({ from, to }) => !ids.includes(from) && ids.includes(to)),
    outgoing: wires.filter(({ from, to }) => ids.includes(from) && !ids.includes(to)),
  };
}

/** Moves steps into the loop beside them. Their followers then follow the loop. */
function moveIn(job: Job, ids: string[], loop: string): Moved {
  const level = parentId(loop);
  const { incoming, outgoing } = crossingWires(job, ids);
  const inside = Object.keys(stepsIn(job, loop)).map((name) => childId(loop, name));
  const isUnused = inside.length === 0 && wiresIn(job, level).every(({ from, to }) => from !== loop && to !== loop);
  const followsLoop = (wire: Wire) => wire.from === loop && wire.output === 'success';
  const skippable = skippableIds(wiresIn(job, level).filter(({ from, to }) => ids.includes(from) && ids.includes(to)));
  let next = isUnused ? addInputs(job, loop, incoming.map(toAfterEntry)) : job;
  next = rewire(next, level, ({ from, output, to }) => {
    if (!ids.includes(from) || ids.includes(to)) return undefined;
    // The wires into the loop are drawn again inside it. Removing the step then joins the loop to the step's inputs.
    if (to === loop && output === 'success') return [nameFromId(from)];
    if (downstreamIds(job, to).has(loop)) return [nameFromId(from), lostInput({ from, output })];
    return output === 'success' && !skippable.has(from)
      ? [nameFromId(loop)]
      : [nameFromId(loop), lostInput({ from, output })];
  });
  const { newIds, renamed, ...moved } = transfer(next, ids, extractSteps(job, ids), loop);
  next = moved.next;
  const wiresIntoLoop = outgoing.filter(({ to }) => to === loop);
  const intoLoop = wiresIntoLoop.map((wire) => toAfterEntry({ ...wire, from: renamed(wire.from) }));
  const ends = inside.length > 0 ? endsOf(job, inside) : intoLoop;
  for (const id of ids) {
    const inputs = incoming.filter(({ to }) => to === id);
    const outside = inputs.filter((wire) => !followsLoop(wire));
    const fromLoop = inputs.find(followsLoop);
    if (fromLoop) next = addInputs(next, renamed(id), inPlaceOf(job, fromLoop, ends));
    const isAsBefore = outside.length === 0 || (isPlainJoin(stepAt(job, id)!) && runsOnlyAfter(next, loop, outside));
    if (!isAsBefore) next = addInputs(next, renamed(id), outside.map(lostInput));
  }
  for (const to of inside.filter((id) => isFirst(stepAt(job, id)!)))
    next = addInputs(next, to, inPlaceOf(job, { ...wiresIntoLoop[0]!, to }, intoLoop));
  return [next, newIds];
}

/** Moves steps out of their loop: to before it if they lead other steps and follow none, and otherwise to after it. */
function moveOut(job: Job, ids: string[]): Moved {
  const loop = parentId(ids[0]!);
  const { incoming, outgoing } = crossingWires(job, ids);
  const goesBefore = incoming.length === 0 && outgoing.length > 0;
  const marked = rewire(job, loop, (wire, entry) =>
    !goesBefore && ids.includes(wire.from) && !ids.includes(wire.to) ? [entry, lostInput(wire)] : undefined,
  );
  let { next, newIds, renamed } = transfer(marked, ids, extractSteps(job, ids), parentId(loop));
  const ends = endsOf(next, newIds);
  const firsts = newIds.filter((id) => isFirst(stepAt(next, id)!));
  if (goesBefore) {
    const loopInput = wiresIn(job, parentId(loop)).find(({ to }) => to === loop);
    for (const to of firsts)
      next = addInputs(
        next,
        to,
        inPlaceOf(next, { from: loop, output: 'success', ...loopInput, to }, stepAt(job, loop)!.after ?? []),
      );
    return [changeInputs(next, loop, () => ends), newIds];
  }
  next = rewire(next, parentId(loop), (wire) =>
    wire.from === loop && wire.output === 'success' ? inPlaceOf(job, wire, ends) : undefined,
  );
  for (const id of firsts) next = addInputs(next, id, [nameFromId(loop)]);
  const skippable = skippableIds(wiresIn(job, loop));
  for (const wire of incoming)
    if (wire.output !== 'success' || skippable.has(wire.from))
      next = addInputs(next, renamed(wire.to), [lostInput(wire)]);
  return [next, newIds];
}

/** Moves sibling steps into or out of loops, one level at a time, keeping the wires between them. */
export function moveSteps(job: Job, ids: string[], parent: string): Moved {
  const level = parentId(ids[0]!);
  if (level === parent) return [job, ids];
  const [name] = parent.slice(level ? level.length + 1 : 0).split('/');
  const isBelow = level === '' || isWithin(parent, level);
  return moveSteps(...(isBelow ? moveIn(job, ids, childId(level, name!)) : moveOut(job, ids)), parent);
}
