import { useCallback, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { Job } from '../../../../core/model/job.ts';
import type { Steps } from '../../../../core/model/step.ts';
import { listAll } from '../../../api/client.ts';
import { writeYaml } from '../../../ui/editor/yaml-text.ts';
import type { StepKind } from '../../../ui/steps/step-form.ts';
import { toast } from '../../../ui/toasts.tsx';
import type { ChangeJob } from '../model/edits.ts';
import {
  addStep,
  extractSteps,
  type InsertionPoint,
  insertSteps,
  type Point,
  removeSteps,
  withLayout,
} from '../model/edits.ts';
import { moveSteps } from '../model/moves.ts';
import { isLoop, outermostIds, parentId, stepAt } from '../model/step-tree.ts';
import { checkWire, connect, disconnect, lostInput, mainOutput, toAfterEntry, type Wire } from '../model/wires.ts';
import { absolutePosition, computeGeometry, freePosition, toLayout } from './geometry.ts';
import { pastedSteps } from './paste.ts';

/** Where the step that the user picks next will be inserted. `point` is its top-left corner on the canvas. */
export type PendingInsert = InsertionPoint & { point?: Point };

/** A request to scroll the step `id` into view. An empty `id` asks to zoom so that all steps fit. */
export interface RevealRequest {
  id: string;
  takesFocus?: boolean;
}

/** The names only help to choose a chain's type of task, so a paste goes on without them if the request fails. */
const listJobNames = () =>
  listAll('GET /jobs').then(
    (jobs) => jobs.map(({ name }) => name),
    () => [],
  );

/** The canvas selection, and every editing command that the pointer, keyboard and panes can run. */
export function useCommands(job: Job, change: ChangeJob) {
  const geometry = useMemo(() => computeGeometry(job), [job]);
  const [selectedIds, setSelectedIds] = useState<string[]>([]);
  const [requested, setPendingInsert] = useState<PendingInsert>();
  const [renamed, setRenamed] = useState<{ id: string; selectionKey: string }>();
  const [revealRequest, setRevealRequest] = useState<RevealRequest>();
  // Undo can remove a selected step, or the step that a pending insert refers to.
  const selected = useMemo(() => selectedIds.filter((id) => geometry.boxes.has(id)), [selectedIds, geometry]);
  const pendingInsert = [requested?.parent, requested?.after?.from, requested?.before].every(
    (id) => !id || geometry.boxes.has(id),
  )
    ? requested
    : undefined;

  const select = useCallback((ids: string[] | ((old: string[]) => string[])) => {
    setSelectedIds(ids);
    setPendingInsert(undefined);
  }, []);
  const cut = useCallback((wire: Wire) => change((old) => disconnect(old, wire)), [change]);

  function selectAndReveal(id: string, takesFocus = true) {
    select([id]);
    setRevealRequest({ id, takesFocus });
  }

  /** Keeps a step selected, and its pane mounted, when its id changes from `old` to `id`. */
  function trackRename(old: string, id: string) {
    setSelectedIds((ids) => ids.map((each) => (each === old ? id : each)));
    setRenamed({ id, selectionKey: selectionKey! });
  }

  function apply([next, ids]: [Job, string[]]) {
    change(() => next);
    select(ids);
    setRevealRequest({ id: ids[0]!, takesFocus: true });
  }

  /** Stores every step's current position along with `points`, so that automatic layout does not move the others. */
  const withFixedLayout = (points: Record<string, Point>) => withLayout(job, { ...toLayout(geometry), ...points });

  function relativeTo(parent: string, [x, y]: Point): Point {
    const corner = absolutePosition(geometry, parent);
    return [Math.round(x - corner.x), Math.round(y - corner.y)];
  }

  /** Returns where a new step goes by default: after the selected step, or inside it if it is an empty loop. */
  function insertionAtSelection(): InsertionPoint {
    const [id] = selected.length === 1 ? selected : [];
    const step = id === undefined ? undefined : stepAt(job, id);
    if (!step) return { parent: '' };
    if (isLoop(step) && Object.keys(step.steps).length === 0) return { parent: id! };
    return { parent: parentId(id!), after: { from: id!, output: mainOutput(step) } };
  }

  /** Returns the selected steps that are directly in the same loop as the first one, or that share the top level. */
  function selectedSiblings(ids = selected) {
    const outer = outermostIds(ids);
    return outer.filter((id) => parentId(id) === parentId(outer[0]!));
  }

  function insert(steps: Steps) {
    if (Object.keys(steps).length > 0) apply(insertSteps(job, insertionAtSelection().parent, steps));
  }

  // A pasted table waits for the names of the jobs, and the job may be edited meanwhile.
  const latestInsert = useRef(insert);
  useLayoutEffect(() => {
    latestInsert.current = insert;
  });

  function remove(ids: string[]) {
    change((old) => removeSteps(old, ids));
    select([]);
  }

  const selectionKey = renamed?.id === selected[0] ? renamed?.selectionKey : selected[0];
  return {
    /** A React key for the selected step's pane. It survives renaming or moving the step, which changes its id. */
    selectionKey,
    trackRename,
    ...{ geometry, selected, pendingInsert, revealRequest, select, selectAndReveal, cut, setPendingInsert },
    openStepPicker: () => setPendingInsert(insertionAtSelection()),
    add({ stem, initial }: StepKind, { point, ...insertion }: PendingInsert = pendingInsert ?? insertionAtSelection()) {
      const isPlaced = point && geometry.boxes.size > 0;
      const [next, id] = addStep(isPlaced ? withFixedLayout({}) : job, stem, initial, insertion);
      apply([isPlaced ? withLayout(next, { ...next.layout, [id]: relativeTo(insertion.parent, point) }) : next, [id]]);
    },
    wire(wire: Wire) {
      const problem = checkWire(job, wire);
      if (problem) toast(problem, 'bad');
      else change((old) => connect(old, wire));
    },
    /** Moves steps to absolute canvas positions and, if `parent` is given, into that loop. */
    place(points: Map<string, Point>, parent?: string) {
      const reparented =
        parent === undefined ? [] : selectedSiblings([...points.keys()]).filter((id) => parentId(id) !== parent);
      const placed = outermostIds([...points.keys()]).map((id) => {
        const newParent = reparented.includes(id) ? parent! : parentId(id);
        const point = relativeTo(newParent, points.get(id)!);
        return [id, parent !== undefined && points.size === 1 ? freePosition(geometry, id, newParent, point) : point];
      });
      const next = withFixedLayout(Object.fromEntries(placed));
      if (reparented.length > 0) apply(moveSteps(next, reparented, parent!));
      else change(() => next, parent === undefined ? 'nudge' : undefined);
    },
    moveInto(parent: string) {
      const [next, ids] = moveSteps(job, selectedSiblings(), parent);
      const others = Object.entries(next.layout ?? {}).filter(([id]) => !ids.includes(id));
      change(() => withLayout(next, Object.fromEntries(others)));
      trackRename(selected[0]!, ids[0]!);
      setRevealRequest({ id: ids[0]! });
    },
    remove: () => remove(selected),
    /** Steps that are cut are to be moved, so they remember the inputs that they lose. */
    copy: (isCut: boolean) =>
      selected.length > 0 ? writeYaml(extractSteps(job, selectedSiblings(), isCut ? lostInput : undefined)) : undefined,
    /** Removes only what `copy` takes, which leaves out selected steps in other loops. */
    removeCopied: () => remove(selectedSiblings()),
    duplicate: () =>
      selected.length > 0 &&
      apply(insertSteps(job, parentId(selectedSiblings()[0]!), extractSteps(job, selectedSiblings(), toAfterEntry))),
    async paste(text: string) {
      const steps = await pastedSteps(text, listJobNames);
      if (typeof steps === 'string') toast(steps, 'bad');
      else latestInsert.current(steps);
    },
    tidy() {
      change((old) => withLayout(old, undefined));
      setRevealRequest({ id: '' });
    },
    zoomToFit: () => setRevealRequest({ id: '' }),
  };
}

export type Commands = ReturnType<typeof useCommands>;
