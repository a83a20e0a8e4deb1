import { activeLenses } from '../model/publish-step.ts';
import { initialState } from './advance.ts';
import { edgeOf } from './gate.ts';
import { dependencyOrder, type Graph } from './graph.ts';
import { innerGraph, type Scope, type Spot, spotIn } from './spot.ts';
import { type Frame, type GraphState, hasFailed, newFrame, type StepState, type Variables } from './state.ts';

/** Whether a retry has anything to do in this step. */
export function isUnfinished(step: StepState): boolean {
  if (step.state === 'cancelled') return step.cause?.code !== 'interrupted';
  if (step.state === 'error') return hasFailed(step);
  return step.followUps !== undefined || (step.body?.frames.some((frame) => frame.steps.some(isUnfinished)) ?? false);
}

/** Gives a step that will run again the progress that it had made. */
function keepProgress(spot: Spot, old: StepState) {
  const { step, node } = spot;
  if (old.followUps && node.step.type === 'publish') {
    const lenses = activeLenses(node.step);
    // The destination is the retry's own, as correcting it is the usual cure.
    const todo = [...old.followUps.failed, ...old.followUps.todo].map((work) =>
      work.kind === 'export'
        ? { ...work, target: lenses.find(({ dataset }) => dataset === work.source.dataset)?.export ?? work.target }
        : work,
    );
    step.followUps = { todo, failed: [] };
    step.result = old.result;
    step.fingerprint = old.fingerprint;
  }
  const kind = old.body && (old.body.links ? 'chain' : old.body.items ? 'for-each' : 'while');
  if (old.body && kind === node.step.type) {
    step.body = { ...old.body };
    const graph = innerGraph(spot);
    step.body.frames = old.body.frames.map((frame) => resumeFrame({ graph, parent: spot }, frame));
  }
}

/**
 * Steps are matched by name. One that succeeded is kept, unless it ran because of how a failed step ended:
 * a clean-up behind an error output must follow the new attempt, not the old.
 */
function resumeFrame({ graph, parent }: Omit<Scope, 'frame'>, old: Frame): Frame {
  const frame = newFrame(old.index, graph.names, old.variables);
  const olds = new Map(old.steps.map((step) => [step.name, step]));
  const tainted = new Set<number>();
  for (const position of dependencyOrder(graph)) {
    const spot = spotIn({ graph, frame, parent }, position);
    const was = olds.get(spot.node.name);
    if (!was) continue;
    const followedFailure = spot.node.inputs.some(
      (input) =>
        tainted.has(input.from) &&
        ['signalled', 'skipped'].includes(edgeOf(input, olds.get(graph.names[input.from]!)!)),
    );
    if (followedFailure || hasFailed(was)) tainted.add(position);
    if (followedFailure) continue;
    if (isUnfinished(was)) keepProgress(spot, was);
    else if (was.signal === 'success' || was.state === 'cancelled') {
      frame.steps[position] = was;
      frame.open--;
    }
  }
  return frame;
}

/** The state in which a retry starts. `defaults` fill in variables that only a newer definition has. */
export function resumedState(graph: Graph, failed: GraphState, defaults: Variables): GraphState {
  const root = resumeFrame({ graph }, failed.root);
  root.variables = { ...defaults, ...root.variables };
  return {
    ...initialState(graph, {}),
    root,
    agenda: dependencyOrder(graph).map((position) => [position]),
    outcome: root.open === 0 ? { state: 'success' } : undefined,
  };
}
