import { type Edge, type Node, Position } from '@xyflow/react';
import { sameJson } from '../../../../core/json.ts';
import type { State } from '../../../ui/state.tsx';
import { stepKind, stepKinds, stepSubtitle } from '../../../ui/steps/step-kinds.ts';
import { stateLabels } from '../../../ui/text/labels.ts';
import { pluralize } from '../../../ui/text/numbers.ts';
import { displayState, stepSummary } from '../../runs/results.ts';
import { isLoop, nameFromId, parentId } from '../model/step-tree.ts';
import type { StepError } from '../model/validation.ts';
import { branchTags } from '../model/wires.ts';
import { absolutePosition, type Box, type CanvasGeometry, cardSize, outputOffset, type WireRoute } from './geometry.ts';
import { type StepStates, wasTaken } from './step-states.ts';

/** An output connector of a step. `x` and `y` locate its centre. */
export interface Port {
  output: string;
  x: number;
  y: number;
  isWired: boolean;
}

/** A React Flow node. Its data is plain JSON, so that an unchanged step can be detected and not re-rendered. */
export type StepNode = Node<{
  /** The index of the step's kind in `stepKinds`. */
  kind: number;
  summary: string;
  ports: Port[];
  cases: [tag: string, when: string][];
  errors: string[];
  loop?: 'empty' | 'filled';
  skip?: boolean;
  ignoreError?: boolean;
  runState?: { state: State; reason?: string; detail?: string };
}>;

/** A React Flow edge. `isTaken` says whether the run shown on the canvas followed the wire, if that is known yet. */
export type WireEdge = Edge<{ route: WireRoute; isTaken?: boolean }>;

export const portSize = 12;
export const errorInset = 28;

function outputPorts({ id, step, width, height }: Box, wired: Set<string>): Port[] {
  const isWired = (output: string) => wired.has(`${id}.${output}`);
  // A branch's success output fires whichever case is taken. It is rarely useful, so it is shown only when wired.
  const right = step.type !== 'branch' || isWired('success') ? ['success'] : [];
  const tags = branchTags(step).filter((tag) => tag !== 'success' && tag !== 'error');
  return [
    ...[...right, ...tags].map((output) => ({
      output,
      x: width,
      y: outputOffset(step, output),
      isWired: isWired(output),
    })),
    { output: 'error', x: width - errorInset, y: height, isWired: isWired('error') },
  ];
}

const handleAt = (x: number, y: number) => ({
  x: x - portSize / 2,
  y: y - portSize / 2,
  width: portSize,
  height: portSize,
});
export const portSide = (output: string) => (output === 'error' ? Position.Bottom : Position.Right);

export function toFlowNodes(
  geometry: CanvasGeometry,
  errors: StepError[],
  stepStates: StepStates | undefined,
): StepNode[] {
  const wired = new Set(geometry.routes.map(({ from, output }) => `${from}.${output}`));
  const messages = new Map<string, string[]>();
  for (const { id, message } of errors) messages.set(id, [...(messages.get(id) ?? []), message]);
  return [...geometry.boxes.values()].map((box) => {
    const { id, step, x, y, width, height } = box;
    const view = stepStates?.get(id)?.view;
    const ports = outputPorts(box, wired);
    const conditions = step.type === 'branch' ? step.conditions : [];
    const data: StepNode['data'] = {
      kind: stepKinds.indexOf(stepKind(step)),
      summary: stepSubtitle(step).slice(0, 200),
      ports,
      cases: branchTags(step).map((tag) => [tag, String(conditions.find((each) => each.tag === tag)!.when ?? '')]),
      errors: messages.get(id) ?? [],
      loop: isLoop(step) ? (Object.keys(step.steps).length > 0 ? 'filled' : 'empty') : undefined,
      skip: step.skip,
      ignoreError: step.ignoreError,
      runState: view && { state: displayState(view), reason: view.reason, detail: stepSummary(view) },
    };
    const notes = [
      data.errors.length > 0 && pluralize(data.errors.length, 'error'),
      data.runState && stateLabels[data.runState.state],
    ];
    return {
      id,
      type: 'step',
      data,
      position: { x, y },
      parentId: parentId(id) || undefined,
      ...{ width, height, measured: { width, height } },
      handles: [
        { type: 'target', position: Position.Left, ...handleAt(0, cardSize.line) },
        ...ports.map((port) => ({
          type: 'source' as const,
          id: port.output,
          position: portSide(port.output),
          ...handleAt(port.x, port.y),
        })),
      ],
      // Pointer events pass through a loop, so that the user can pan and click wires inside it.
      style: data.loop ? { pointerEvents: 'none' } : undefined,
      ariaLabel: [`${nameFromId(id)}: ${stepKind(step).label}`, ...notes].filter(Boolean).join(', '),
    };
  });
}

export const toFlowEdges = (geometry: CanvasGeometry, stepStates: StepStates | undefined): WireEdge[] =>
  geometry.routes.map(({ via, ...wire }) => {
    const { from, output, to } = wire;
    const corner = absolutePosition(geometry, parentId(to));
    const view = stepStates?.has(to) ? stepStates.get(from)?.view : undefined;
    return {
      id: `${from}.${output}→${to}`,
      type: 'wire',
      source: from,
      sourceHandle: output,
      target: to,
      ariaLabel: `From ${nameFromId(from)}, ${output}, to ${nameFromId(to)}`,
      data: {
        route: {
          ...wire,
          via: via.map((lane) => ({ from: corner.x + lane.from, to: corner.x + lane.to, y: corner.y + lane.y })),
        },
        isTaken: view && wasTaken(geometry.boxes.get(from)!.step, view, output),
      },
    };
  });

/** Returns a function that reuses the previous object for each unchanged element, so that React skips it. */
export function createStabilizer<Element extends { id: string }>() {
  let cache = new Map<string, Element>();
  return (elements: Element[]) => {
    cache = new Map(elements.map((each) => [each.id, sameJson(cache.get(each.id), each) ? cache.get(each.id)! : each]));
    return [...cache.values()];
  };
}
