import { sameJson } from '../json.ts';
import type { Step, Steps } from '../model/step.ts';
import { type Cursor, cursorAt } from './cursor.ts';
import { edgeState } from './gate.ts';
import { dependencyOrder, type Graph } from './graph.ts';
import {
  type Body,
  type Frame,
  frameOutcome,
  type GraphState,
  hasFailed,
  initialState,
  iterationProblem,
  newFrame,
  type StepState,
  type Variables,
} from './state.ts';
import { activeLenses } from './steps/publish.ts';

const wasAborted = (step: StepState) => step.state === 'cancelled' && step.cause?.code !== 'interrupted';

/** Each iteration of a while loop builds on the last, so a retry resumes only the iteration that stopped the loop. */
function unfinishedFrames({ frames, items, links }: Body): Frame[] {
  const stoppedTheLoop = (frame: Frame) => frameOutcome(frame).state === 'error' || frame.steps.some(wasAborted);
  return frames.filter((frame) => (items || links ? frame.steps.some(isUnfinished) : stoppedTheLoop(frame)));
}

/** Whether a retry has anything to do in this step. */
export function isUnfinished(step: StepState): boolean {
  if (step.state === 'cancelled' || step.state === 'error') return wasAborted(step) || hasFailed(step);
  return Boolean(step.followUps || step.unfinishedChild || (step.body && unfinishedFrames(step.body).length > 0));
}

/** Copies the progress of the failed attempt to a step that will run again. */
function keepProgress({ step, node }: Cursor, old: StepState) {
  const { type } = node.step;
  if (old.followUps && type === 'publish') {
    const lenses = activeLenses(node.step);
    // Use the destination in the retry's definition, because correcting it is the usual fix.
    const todo = [...old.followUps.failed, ...old.followUps.todo].map((work) => ({
      ...work,
      target: lenses.find(({ dataset }) => dataset === work.source.dataset)?.export ?? work.target,
    }));
    step.followUps = { todo, failed: [] };
    step.result = old.result;
    step.fingerprint = old.fingerprint;
  }
  if (type === 'job' && old.unfinishedChild) {
    step.unfinishedChild = old.unfinishedChild;
    step.result = { job: old.result?.job };
  }
  // A chain's tables of tasks may have been corrected, so the old task states wait until the tables are read again.
  if (type === 'chain') step.earlierTasks = old.body?.links ? old.body.frames[0] : old.earlierTasks;
  else if (old.body && !old.body.links && type === (old.body.items ? 'for-each' : 'while')) {
    const unfinished = unfinishedFrames(old.body);
    const finished = old.body.frames.filter((frame) => !unfinished.includes(frame));
    step.body = {
      ...old.body,
      frames: unfinished.map((frame) => resumeFrame(node.body!, frame)),
      pastTrouble: old.body.pastTrouble ?? finished.map(iterationProblem).find(Boolean),
    };
  }
}

/**
 * Builds the frame for a retry, matching steps by name. A step that succeeded is kept, unless it ran because another
 * step failed: a clean-up after an error output must follow the new attempt.
 */
export function resumeFrame(graph: Graph, old: Frame): Frame {
  const frame = newFrame(old.index, graph.names, old.variables);
  const oldSteps = new Map(old.steps.map((step) => [step.name, step]));
  const failedOrAffected = new Set<number>();
  for (const position of dependencyOrder(graph)) {
    const cursor = cursorAt({ graph, frame }, position);
    const previous = oldSteps.get(cursor.node.name);
    if (!previous) continue;
    const followedFailure = cursor.node.inputs.some(
      (input) =>
        failedOrAffected.has(input.from) &&
        ['signalled', 'skipped'].includes(edgeState(input, oldSteps.get(graph.names[input.from]!)!)),
    );
    if (followedFailure || hasFailed(previous)) failedOrAffected.add(position);
    if (followedFailure) continue;
    if (isUnfinished(previous)) keepProgress(cursor, previous);
    else if (previous.signal === 'success' || previous.state === 'cancelled') {
      frame.steps[position] = previous;
      frame.open--;
    }
  }
  return frame;
}

/** Carries the state of a step over to its new name, so that a retry after a rename does not repeat its work. */
export function applyStepRenames(failed: GraphState, before: Steps, now: Steps): GraphState {
  const sameWork = ({ after: _, ...one }: Step, { after: __, ...other }: Step) => sameJson(one, other);
  const added = new Set(Object.keys(now).filter((name) => !Object.hasOwn(before, name)));
  const steps = failed.root.steps.map((step) => {
    const isGone = Object.hasOwn(before, step.name) && !Object.hasOwn(now, step.name);
    const name = isGone && [...added].find((each) => sameWork(before[step.name]!, now[each]!));
    return name && added.delete(name) ? { ...step, name } : step;
  });
  return { ...failed, root: { ...failed.root, steps } };
}

/** The state in which a retry starts. `defaults` fill in variables that only a newer definition has. */
export function resumedState(graph: Graph, failed: GraphState, defaults: Variables): GraphState {
  const root = resumeFrame(graph, failed.root);
  root.variables = { ...defaults, ...root.variables };
  return {
    ...initialState(graph, {}),
    root,
    agenda: dependencyOrder(graph).map((position) => [position]),
    outcome: root.open === 0 ? frameOutcome(root) : undefined,
  };
}
