import '@xyflow/react/base.css';
import {
  MiniMap,
  type OnConnectEnd,
  type OnNodesChange,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  useViewport,
  useViewportStore,
  type XYPosition,
} from '@xyflow/react';
import { Maximize, Minus, Network, Plus, Workflow } from 'lucide-react';
import { type DragEvent, useCallback, useMemo, useRef, useState } from 'react';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Empty } from '../../../ui/feedback.tsx';
import { stepKinds } from '../../../ui/steps/step-kinds.ts';
import type { Point } from '../model/edits.ts';
import { isWithin, parentId } from '../model/step-tree.ts';
import type { StepError } from '../model/validation.ts';
import { CanvasActions, stepDragType } from './canvas-actions.ts';
import { gridSize, useCanvasKeys } from './canvas-keys.ts';
import type { Commands } from './commands.ts';
import { createStabilizer, type StepNode, toFlowEdges, toFlowNodes, type WireEdge } from './flow-elements.ts';
import { absolutePosition, cardSize, loopAt } from './geometry.ts';
import { StepNodeView } from './step-node.tsx';
import type { StepStates } from './step-states.ts';
import { minDetailZoom, useViewportControl, zoomLimits } from './viewport.ts';
import { WireView } from './wire-edge.tsx';

interface Props {
  commands: Commands;
  errors: StepError[];
  stepStates: StepStates | undefined;
  canEdit: boolean;
}

const nodeTypes = { step: StepNodeView };
const edgeTypes = { wire: WireView };
const snapGrid: [number, number] = [gridSize, gridSize];
const mapSize = { width: 160, height: 100 };
const minStepsForMap = 15;
const noDragPositions = new Map<string, XYPosition>();

type PointerInput = MouseEvent | TouchEvent | React.MouseEvent;
function screenPoint(event: PointerInput): XYPosition {
  const { clientX: x, clientY: y } = 'changedTouches' in event ? event.changedTouches[0]! : event;
  return { x, y };
}

/** The dotted background. Panning only translates this layer, whereas an SVG pattern is repainted every frame. */
function Dots() {
  const { x, y, zoom } = useViewport();
  const gap = Math.round(3 * gridSize * zoom);
  return (
    <div className="dots">
      <i
        style={{ backgroundSize: `${gap}px ${gap}px`, translate: `${Math.round(x % gap)}px ${Math.round(y % gap)}px` }}
      />
    </div>
  );
}

function Flow({ commands, errors, stepStates, canEdit }: Props) {
  const { geometry, selected, select, setPendingInsert, cut } = commands;
  const flow = useReactFlow();
  const frame = useRef<HTMLElement>(null);
  const viewport = useViewportControl(frame, geometry, commands.revealRequest);
  const isZoomedOut = useViewportStore(({ transform: [, , zoom] }) => zoom < minDetailZoom);
  const actions = useMemo(() => (canEdit ? { setPendingInsert, cut } : undefined), [canEdit, setPendingInsert, cut]);
  // Every node receives this callback, and would re-render if it changed.
  const cancelInsert = useCallback(() => setPendingInsert(undefined), [setPendingInsert]);
  // The positions of steps during a drag. They are written to the job only on drop.
  const [moved, setMoved] = useState(noDragPositions);
  const [target, setTarget] = useState('');
  const [chosenWire, setChosenWire] = useState<string>();

  const [stabilize] = useState(() => ({
    baseNodes: createStabilizer<StepNode>(),
    shown: createStabilizer<StepNode>(),
    edges: createStabilizer<WireEdge>(),
  }));
  const baseNodes = useMemo(
    () => stabilize.baseNodes(toFlowNodes(geometry, errors, stepStates)),
    [stabilize, geometry, errors, stepStates],
  );
  const undragged = useMemo(() => {
    const chosen = new Set(selected);
    // The whole canvas is one tab stop, and the arrow keys move between steps.
    const tabStop = selected.at(-1) ?? baseNodes[0]?.id;
    const shown = baseNodes.map((node) => ({
      ...node,
      selected: chosen.has(node.id),
      className: node.id === target ? 'drop-target' : undefined,
      domAttributes: { tabIndex: node.id === tabStop ? 0 : -1, 'aria-roledescription': 'step' },
    }));
    return stabilize.shown(shown);
  }, [stabilize, baseNodes, selected, target]);
  const nodes = useMemo(
    () =>
      undragged.map((node) => (moved.has(node.id) ? { ...node, position: moved.get(node.id)!, zIndex: 1000 } : node)),
    [undragged, moved],
  );
  const edges = useMemo(
    () =>
      stabilize.edges(toFlowEdges(geometry, stepStates).map((edge) => ({ ...edge, selected: edge.id === chosenWire }))),
    [stabilize, geometry, stepStates, chosenWire],
  );

  useCanvasKeys(commands, {
    ...viewport,
    canEdit,
    removeSelection() {
      const wire = edges.find((edge) => edge.selected);
      if (selected.length > 0) commands.remove();
      else if (wire) cut(wire.data!.route);
    },
  });

  const canvasPoint = (event: PointerInput) => flow.screenToFlowPosition(screenPoint(event));
  const loopUnder = (event: PointerInput, dragged: StepNode[] = []) =>
    loopAt(geometry, canvasPoint(event), (loop) => dragged.some(({ id }) => isWithin(loop, id)));

  function onNodesChange(changeset: Parameters<OnNodesChange<StepNode>>[0]) {
    const changes = changeset.toArray();
    const selections = changes.filter((change) => change.type === 'select');
    if (selections.length > 0) {
      const kept = (id: string) => !selections.some((pick) => pick.id === id);
      select((old) => [...old.filter(kept), ...selections.flatMap((pick) => (pick.selected ? pick.id : []))]);
    }
    const moves = changes.flatMap((change) =>
      change.type === 'position' && change.dragging ? [[change.id, change.position!] as const] : [],
    );
    if (moves.length > 0) setMoved(new Map(moves));
  }

  function onDragStop(event: PointerInput, _: StepNode, dragged: StepNode[]) {
    const points = dragged.map(({ id, position: { x, y } }): [string, Point] => {
      const corner = absolutePosition(geometry, parentId(id));
      return [id, [corner.x + x, corner.y + y]];
    });
    commands.place(new Map(points), loopUnder(event, dragged));
    setMoved(noDragPositions);
    setTarget('');
  }

  /** A wire can be dropped anywhere on a step. Dropping it on empty canvas offers to add a step there. */
  const onConnectEnd: OnConnectEnd = (event, { isValid, fromHandle }) => {
    if (isValid || !fromHandle) return;
    const { x, y } = screenPoint(event);
    const under = document.elementFromPoint(x, y);
    const other = under?.closest('.react-flow__node')?.getAttribute('data-id');
    const { nodeId: id, type } = fromHandle;
    const stepOutput = { from: id, output: fromHandle.id! };
    if (other === id || !frame.current!.contains(under)) return;
    if (other)
      return commands.wire(
        type === 'source' ? { ...stepOutput, to: other } : { from: other, output: 'success', to: id },
      );
    const point = canvasPoint(event);
    const insertion = type === 'source' ? { after: stepOutput } : { before: id };
    setPendingInsert({
      parent: parentId(id),
      ...insertion,
      point: [point.x - (type === 'source' ? 0 : cardSize.width), point.y - cardSize.line],
    });
  };

  function onDrag(event: DragEvent) {
    if (!canEdit || !event.dataTransfer.types.includes(stepDragType)) return;
    event.preventDefault();
    const parent = loopUnder(event);
    setTarget(event.type === 'dragover' ? parent : '');
    if (event.type !== 'drop') return;
    const { x, y } = canvasPoint(event);
    const insertion = commands.pendingInsert?.parent === parent ? commands.pendingInsert : { parent };
    commands.add(stepKinds[Number(event.dataTransfer.getData(stepDragType))]!, {
      ...insertion,
      point: [x - cardSize.width / 2, y - cardSize.line],
    });
  }

  return (
    <section
      ref={frame}
      className={isZoomedOut ? 'canvas zoomed-out' : 'canvas'}
      aria-label="Canvas"
      onDragOver={onDrag}
      onDrop={onDrag}
      onDragLeave={onDrag}
    >
      {!isZoomedOut && <Dots />}
      <CanvasActions value={actions}>
        <ReactFlow<StepNode, WireEdge>
          {...{ nodes, edges, nodeTypes, edgeTypes, onNodesChange, onConnectEnd, snapGrid }}
          {...zoomLimits}
          onInit={viewport.open}
          onEdgesChange={(changes) => setChosenWire(changes.getByType('select').find((change) => change.selected)?.id)}
          onNodeDrag={(event, _, dragged) => setTarget(loopUnder(event, dragged))}
          onNodeDragStop={onDragStop}
          onConnect={({ source, sourceHandle, target: to }) =>
            source !== to && commands.wire({ from: source, output: sourceHandle!, to })
          }
          onNodeClick={cancelInsert}
          onPaneClick={() => select([])}
          nodesDraggable={canEdit}
          nodesConnectable={canEdit}
          nodeDragThreshold={3}
          edgesFocusable={false}
          elevateNodesOnSelect={false}
          connectOnClick={false}
          zoomOnDoubleClick={false}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          disableKeyboardA11y
          panOnScroll
          snapToGrid
        >
          {nodes.length >= minStepsForMap && (
            <MiniMap pannable zoomable position="top-right" ariaLabel="Map of the workflow" style={mapSize} />
          )}
        </ReactFlow>
      </CanvasActions>
      {nodes.length === 0 && (
        <Empty icon={Workflow} title="No steps yet">
          {canEdit &&
            'Choose a step in the list, or drag one here. You can also paste steps in YAML, or a First → Next table to make a task chain.'}
        </Empty>
      )}
      <div className="floating canvas-tools">
        <IconButton icon={Minus} label="Zoom out" onClick={viewport.zoomOut} />
        <IconButton icon={Plus} label="Zoom in" onClick={viewport.zoomIn} />
        <IconButton icon={Maximize} label="Zoom to fit" onClick={commands.zoomToFit} />
        {canEdit && (
          <Button tone="quiet" icon={Network} title="Lays the steps out by their wires" onClick={commands.tidy}>
            Tidy up
          </Button>
        )}
      </div>
    </section>
  );
}

export const Canvas = (props: Props) => (
  <ReactFlowProvider>
    <Flow {...props} />
  </ReactFlowProvider>
);
