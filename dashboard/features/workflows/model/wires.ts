import type { Job } from '../../../../core/model/job.ts';
import type { Step, Steps } from '../../../../core/model/step.ts';
import { lostInputSuffix, resolveInput } from '../../../../core/workflow/graph.ts';
import { childId, mapSteps, nameFromId, parentId, stepsIn, withStepsIn } from './step-tree.ts';

/** An output of the step `from`: `success`, `error` or the full tag of a branch's case. */
export interface StepOutput {
  from: string;
  output: string;
}
/** A connection from one step's output to the step `to`. The job stores it as an entry in the `after` list of `to`. */
export interface Wire extends StepOutput {
  to: string;
}

export const toAfterEntry = ({ from, output }: StepOutput) =>
  output === 'success' ? nameFromId(from) : `${nameFromId(from)}.${output}`;

/**
 * The entry that takes the place of a wire that an edit cannot keep. It never resolves, so the step has an error until
 * the user says when it runs. Dropping the wire would let the step start early, or in every case.
 */
export const lostInput = ({ from, output }: StepOutput) => `${nameFromId(from)}.${output}.${lostInputSuffix}`;

export const isLostInput = (entry: string) => entry.split('.')[2] === lostInputSuffix;

/** Adds an entry to a step's inputs. If it had only lost ones, the new wire says when it runs, and replaces them. */
export const withInput = (entries: string[], entry: string) =>
  entries.every(isLostInput) ? [entry] : [...entries, entry];

export const branchTags = (step: Step) =>
  step.type === 'branch' ? [...new Set(step.conditions.map(({ tag }) => tag))] : [];

/** The output from which a newly added step is wired by default: a branch's first case, or else `success`. */
export const mainOutput = (step: Step) => branchTags(step)[0] ?? 'success';

/** Returns a parser for the `after` entries of these sibling steps. An entry that matches no step yields undefined. */
export function afterEntryParser(steps: Steps, parent: string) {
  const names = Object.keys(steps);
  const positions = new Map(names.map((name, position) => [name, position]));
  return (entry: string): StepOutput | undefined => {
    const input = resolveInput(entry, positions, steps);
    if (typeof input === 'string') return undefined;
    return {
      from: childId(parent, names[input.from]!),
      output: typeof input.output === 'string' ? input.output : input.output.tag,
    };
  };
}

export function wiresAmong(steps: Steps, parent: string): Wire[] {
  const read = afterEntryParser(steps, parent);
  return Object.entries(steps).flatMap(([name, { after = [] }]) => {
    const outputs = new Map(
      after.flatMap((entry) => read(entry) ?? []).map((stepOutput) => [toAfterEntry(stepOutput), stepOutput]),
    );
    return [...outputs.values()].map((stepOutput) => ({ ...stepOutput, to: childId(parent, name) }));
  });
}

export function withAfter(step: Step, entries: string[]): Step {
  const after = [...new Set(entries)];
  if (after.join('\n') === (step.after ?? []).join('\n')) return step;
  const { after: _, ...rest } = step;
  return after.length > 0 ? { ...step, after } : rest;
}

/** Replaces each wire in `parent` with the `after` entries that `change` returns. Undefined keeps the wire. */
export function rewire(job: Job, parent: string, change: (wire: Wire, entry: string) => string[] | undefined): Job {
  const steps = stepsIn(job, parent);
  const read = afterEntryParser(steps, parent);
  const entriesFor = (entry: string, name: string) => {
    const stepOutput = read(entry);
    return (stepOutput && change({ ...stepOutput, to: childId(parent, name) }, entry)) ?? entry;
  };
  return withStepsIn(
    job,
    parent,
    mapSteps(steps, (step, name) => withAfter(step, step.after?.flatMap((entry) => entriesFor(entry, name)) ?? [])),
  );
}

/** Returns the step's id and those of all steps that run after it, directly or indirectly. */
export function downstreamIds(job: Job, id: string): Set<string> {
  const next = new Map<string, string[]>();
  for (const { from, to } of wiresAmong(stepsIn(job, parentId(id)), parentId(id)))
    next.set(from, [...(next.get(from) ?? []), to]);
  const reached = new Set([id]);
  for (const each of reached) for (const to of next.get(each) ?? []) reached.add(to);
  return reached;
}

/** Returns why the wire is not allowed, or undefined if it is. */
export function checkWire(job: Job, { from, to }: Wire): string | undefined {
  if (parentId(from) !== parentId(to)) return 'A wire cannot cross the edge of a loop. Wire the loop itself.';
  if (downstreamIds(job, to).has(from)) return 'That wire would make a cycle. To repeat steps, put them in a loop.';
  return undefined;
}

export const sameWire = (a: Wire, b: Wire) => a.from === b.from && a.output === b.output && a.to === b.to;

export function connect(job: Job, wire: Wire): Job {
  const parent = parentId(wire.to);
  const steps = stepsIn(job, parent);
  if (wiresAmong(steps, parent).some((each) => sameWire(each, wire))) return job;
  const step = steps[nameFromId(wire.to)]!;
  return withStepsIn(job, parent, {
    ...steps,
    [nameFromId(wire.to)]: withAfter(step, withInput(step.after ?? [], toAfterEntry(wire))),
  });
}

export const disconnect = (job: Job, wire: Wire) =>
  rewire(job, parentId(wire.to), (each) => (sameWire(each, wire) ? [] : undefined));
