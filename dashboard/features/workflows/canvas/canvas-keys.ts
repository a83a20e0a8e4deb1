import { useWindowEvent } from '../../../lib/use-window-event.ts';
import type { Point } from '../model/edits.ts';
import type { Commands } from './commands.ts';
import { absolutePosition, nearestStep } from './geometry.ts';

export const gridSize = 8;

export const canvasShortcuts = [
  ['Add a step after the selected one', 'A'],
  ['Select the nearest step', 'Arrows'],
  ['Move the selection', 'Shift Arrows'],
  ['Go to the properties, and back', 'Enter, Esc'],
  ['Delete the selected steps or wire', 'Delete'],
  ['Copy, cut, paste, duplicate', 'Ctrl C, X, V, D'],
  ['Select all, or drag a box', 'Ctrl A, Shift drag'],
  ['Undo, redo', 'Ctrl Z, Ctrl Y'],
  ['Save the draft', 'Ctrl S'],
  ['Tidy up', 'T'],
  ['Zoom in, out, to fit', '+, −, 1'],
];

const directions = new Map<string, Point>([
  ['ArrowRight', [1, 0]],
  ['ArrowLeft', [-1, 0]],
  ['ArrowDown', [0, 1]],
  ['ArrowUp', [0, -1]],
]);

interface Options {
  canEdit: boolean;
  zoomIn(): void;
  zoomOut(): void;
  removeSelection(): void;
}

/** Canvas shortcuts are off while a dialog is open or the focus is in a form or menu. */
const isFocusElsewhere = () =>
  document.querySelector('dialog') ??
  document.activeElement?.closest('.side-pane, .bottom-panel, input, [role=menu], [aria-haspopup], .sidebar');

/** Binds the canvas's keyboard shortcuts and clipboard events. `commands.tidy` lays all steps out automatically. */
export function useCanvasKeys(commands: Commands, { canEdit, zoomIn, zoomOut, removeSelection }: Options) {
  const { geometry, selected } = commands;

  function selectNearest(direction: Point) {
    const next =
      selected.length > 0 ? nearestStep(geometry, selected.at(-1)!, direction) : [...geometry.boxes.keys()][0];
    if (next) commands.selectAndReveal(next);
  }

  function nudge([right, down]: Point) {
    const moved = selected.map((id): [string, Point] => {
      const { x, y } = absolutePosition(geometry, id);
      return [id, [x + right * 2 * gridSize, y + down * 2 * gridSize]];
    });
    if (moved.length > 0) commands.place(new Map(moved));
  }

  function openProperties() {
    const id = document.activeElement!.getAttribute('data-id')!;
    commands.select([id]);
    requestAnimationFrame(() =>
      document
        .querySelector<HTMLElement>('.pane-body :is(input, select, textarea, [contenteditable], button.button)')
        ?.focus(),
    );
  }

  function actionFor({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): (() => unknown) | undefined | false {
    const direction = directions.get(key);
    if (ctrlKey || metaKey)
      return key === 'a'
        ? () => commands.select([...geometry.boxes.keys()])
        : key === 'd' && canEdit && commands.duplicate;
    if (direction) return shiftKey ? canEdit && (() => nudge(direction)) : () => selectNearest(direction);
    if (key === 'Enter') return document.activeElement!.matches('.react-flow__node') && openProperties;
    const { zoomToFit, openStepPicker, tidy } = commands;
    const viewKeys = { Escape: () => commands.select([]), '+': zoomIn, '=': zoomIn, '-': zoomOut, 1: zoomToFit };
    const editKeys = { a: openStepPicker, t: tidy, Delete: removeSelection, Backspace: removeSelection };
    return new Map(Object.entries({ ...viewKeys, ...(canEdit && editKeys) })).get(key);
  }

  useWindowEvent('keydown', (event) => {
    const action = !event.defaultPrevented && !event.altKey && !isFocusElsewhere() && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  function onClipboard(event: ClipboardEvent) {
    if (isFocusElsewhere() || (event.type !== 'copy' && !canEdit)) return;
    const text =
      event.type === 'paste' ? event.clipboardData!.getData('text/plain') : commands.copy(event.type === 'cut');
    if (!text) return;
    event.preventDefault();
    if (event.type === 'paste') return commands.paste(text);
    event.clipboardData!.setData('text/plain', text);
    if (event.type === 'cut') commands.removeCopied();
  }
  useWindowEvent('copy', onClipboard);
  useWindowEvent('cut', onClipboard);
  useWindowEvent('paste', onClipboard);
}
