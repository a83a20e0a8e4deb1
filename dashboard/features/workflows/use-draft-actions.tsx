import { useBlocker } from '@tanstack/react-router';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { commitPendingText, useHasPendingText } from '../../ui/editor/pending-text.ts';
import { DraftConflict } from '../../ui/editor/use-draft.ts';
import { toast, toastError } from '../../ui/toasts.tsx';
import { useOnce } from '../../ui/use-action.ts';
import { type DraftAction, runDraftAction } from '../jobs/draft-actions.tsx';
import type { JobEditor } from '../jobs/drafts.ts';
import type { TestSettings } from '../jobs/test-dialog.tsx';
import type { Validation } from './model/validation.ts';

interface Options {
  editor: JobEditor;
  validation: Validation;
  onErrors(): void;
  onTest(runId: string): void;
}

/** The Save, Test and Deploy actions. Each of them, and leaving the page, first takes in any name that is being typed. */
export function useDraftActions({ editor, validation, onErrors, onTest }: Options) {
  const hasPendingText = useHasPendingText();
  useWindowEvent('beforeunload', (event) => commitPendingText() && event.preventDefault());
  useBlocker({
    disabled: !hasPendingText,
    enableBeforeUnload: false,
    shouldBlockFn: () => commitPendingText() !== undefined && !confirm('Leave without the text that cannot be used?'),
  });

  function attempt(action: DraftAction, initial: TestSettings | undefined) {
    if (editor.hasInvalidYaml) return 'Fix the YAML first. Until then, this browser keeps your changes.';
    if (!validation.isWellFormed) return 'Fill in what is missing first. Until then, this browser keeps your changes.';
    return runDraftAction(editor, action, { initial, onStart: onTest });
  }
  const { mutate, isPending, variables } = useOnce({
    isExclusive: true,
    async mutationFn({ action, initial }: { action: DraftAction; initial?: TestSettings }) {
      const problem = await attempt(action, initial);
      if (!problem) return;
      onErrors();
      toast(problem, 'bad');
    },
    onError: (error) => error instanceof DraftConflict || toastError(error),
  });
  function start(action: DraftAction, initial?: TestSettings) {
    const problem = commitPendingText();
    if (problem) toast(`Nothing was saved. ${problem}`, 'bad');
    else mutate({ action, initial });
  }
  return { start, busyWith: isPending ? variables.action : undefined, isUnsaved: editor.isChanged || hasPendingText };
}
