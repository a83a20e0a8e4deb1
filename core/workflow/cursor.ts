import type { ChainStep } from '../model/step.ts';
import { type ChainLinks, chainGraph } from './chain.ts';
import type { Graph, Node } from './graph.ts';
import type { Address, Frame, StepState } from './state.ts';

/** A frame (the state of one pass through a graph), with that graph and the loop or chain step that contains it. */
export interface Scope {
  graph: Graph;
  frame: Frame;
  parent?: Cursor;
}

/** Points at one step in one frame. `node` holds the step's definition, and `step` holds its state in this run. */
export interface Cursor extends Scope {
  position: number;
  node: Node;
  step: StepState;
}

export const cursorAt = ({ graph, frame, parent }: Scope, position: number): Cursor => ({
  graph,
  frame,
  parent,
  position,
  node: graph.nodes[position]!,
  step: frame.steps[position]!,
});

const chainGraphs = new WeakMap<ChainLinks, Graph>();

export function innerGraph({ node, step }: Cursor): Graph {
  const links = step.body?.links;
  if (!links) return node.body!;
  if (!chainGraphs.has(links)) chainGraphs.set(links, chainGraph(links, (node.step as ChainStep).task));
  return chainGraphs.get(links)!;
}

export const innerScopes = (cursor: Cursor): Scope[] =>
  cursor.step.body?.frames.map((frame) => ({ graph: innerGraph(cursor), frame, parent: cursor })) ?? [];

/** Yields every step of a scope, each before the steps inside it. */
export function* walkSteps(scope: Scope): Generator<Cursor> {
  for (let position = 0; position < scope.frame.steps.length; position++) {
    const cursor = cursorAt(scope, position);
    yield cursor;
    if (cursor.step.body) for (const inner of innerScopes(cursor)) yield* walkSteps(inner);
  }
}

/** Returns undefined if the step was in a finished loop iteration whose state has been dropped. */
export function findByAddress(root: Scope, address: Address): Cursor | undefined {
  let cursor = cursorAt(root, address[0]!);
  for (let depth = 1; depth < address.length; depth += 2) {
    const frame = cursor.step.body?.frames.find(({ index }) => index === address[depth]);
    if (!frame) return undefined;
    cursor = cursorAt({ graph: innerGraph(cursor), frame, parent: cursor }, address[depth + 1]!);
  }
  return cursor;
}

export const addressIn = ({ parent, frame }: Scope, position: number): Address =>
  parent ? [...stepAddress(parent), frame.index, position] : [position];

export const stepAddress = (cursor: Cursor) => addressIn(cursor, cursor.position);

export const isChainTask = ({ parent }: Scope) => parent?.node.step.type === 'chain';

/** The path of a step's definition in its job, such as `['steps', 'each', 'steps', 'load']`. */
export const definitionPath = (cursor: Cursor): string[] => [
  ...(cursor.parent ? definitionPath(cursor.parent) : []),
  ...(isChainTask(cursor) ? ['task'] : ['steps', cursor.node.name]),
];

export const chainTaskAround = (cursor?: Cursor): string | undefined =>
  cursor && (isChainTask(cursor) ? cursor.node.name : chainTaskAround(cursor.parent));

/** A label names a step in logs and the API: `load`, `each[3]/load`, `chain/Reload sales`. Iterations count from 1. */
export function labelIn(scope: Scope, name: string): string {
  if (!scope.parent) return name;
  return `${stepLabel(scope.parent)}${isChainTask(scope) ? '' : `[${scope.frame.index + 1}]`}/${name}`;
}

export const stepLabel = (cursor: Cursor) => labelIn(cursor, cursor.node.name);
