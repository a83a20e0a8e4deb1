import { useMutation } from '@tanstack/react-query';
import { showDialog } from '../../ui/dialog.tsx';
import { DraftConflict } from '../../ui/editor/use-draft.ts';
import { toast } from '../../ui/toasts.tsx';
import { DeployDialog, TestDialog } from '../jobs/deploy-dialogs.tsx';
import type { JobEditor } from '../jobs/drafts.ts';
import { showConflict } from '../jobs/job-changes.tsx';
import type { Validation } from './model/validation.ts';

export type DraftAction = 'save' | 'test' | 'deploy';

interface Options {
  editor: JobEditor;
  validation: Validation;
  onErrors(): void;
  onTest(runId: string): void;
}

/** The Save, Test and Deploy actions. Testing or deploying first saves the draft. */
export function useDraftActions({ editor, validation, onErrors, onTest }: Options) {
  function reject(why: string) {
    onErrors();
    toast(why, 'bad');
  }
  async function runAction(action: DraftAction) {
    if (editor.hasInvalidYaml) return reject('Fix the YAML first. Until then, this browser keeps your changes.');
    if (!validation.isWellFormed)
      return reject('Fill in what is missing first. Until then, this browser keeps your changes.');
    const { draft } = await (editor.isChanged || action === 'deploy' ? editor.save() : editor.refresh());
    if (action === 'save') return;
    if (draft?.flaws.length) return reject(`The draft is saved, but its errors must be fixed before a ${action}.`);
    showDialog(
      action === 'test' ? (
        <TestDialog job={editor.name} definition={editor.definition} onStart={onTest} />
      ) : (
        <DeployDialog {...draft!} />
      ),
    );
  }
  const { mutate, isPending, variables } = useMutation({
    mutationFn: runAction,
    onError: async (error) =>
      error instanceof DraftConflict ? showConflict(editor, await editor.refresh()) : toast(error.message, 'bad'),
  });
  return { start: (action: DraftAction) => isPending || mutate(action), busyWith: isPending ? variables : undefined };
}
