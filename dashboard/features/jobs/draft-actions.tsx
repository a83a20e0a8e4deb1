import { sameJson } from '../../../core/json.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { createStore } from '../../lib/store.ts';
import { showDialog } from '../../ui/dialog.tsx';
import { WhoseDraft } from '../../ui/editor/replace-draft.tsx';
import { DraftConflict } from '../../ui/editor/use-draft.ts';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { DeployDialog } from './deploy-dialogs.tsx';
import { type JobEditor, readJob, type StoredJob } from './drafts.ts';
import { showConflict, UnseenChangesDialog } from './job-changes.tsx';
import { TestDialog, type TestDialogProps } from './test-dialog.tsx';

export type DraftAction = 'save' | 'test' | 'deploy';

/** Makes the server hold what the editor shows. If somebody else has changed the job, shows how and throws instead. */
async function storeWhatIsShown(editor: JobEditor, action: DraftAction): Promise<StoredJob> {
  if (!editor.isChanged) {
    const latest = await editor.refresh();
    if (!sameJson(latest.definition, editor.definition) && action !== 'save') {
      showDialog(<UnseenChangesDialog seen={editor.definition} stored={latest} action={action} />);
      throw new DraftConflict();
    }
    if (latest.draft || action !== 'deploy') return latest;
  }
  return editor.save().catch(async (error) => {
    if (error instanceof DraftConflict) showConflict(editor, await editor.refresh());
    throw error;
  });
}

/**
 * Saves the editor's draft, and opens the dialog that tests or deploys it. Returns a message if the draft's errors
 * prevent that. A `DraftConflict` that it throws has already been shown.
 */
export async function runDraftAction(
  editor: JobEditor,
  action: DraftAction,
  test?: Pick<TestDialogProps, 'initial' | 'onStart'>,
) {
  const stored = await storeWhatIsShown(editor, action);
  if (action === 'save') return undefined;
  if (stored.draft?.flaws.length) return `The draft is saved, but its errors must be fixed before a ${action}.`;
  showDialog(
    action === 'test' ? (
      <TestDialog job={editor.name} stored={stored} {...test} />
    ) : (
      <DeployDialog draft={stored.draft!} />
    ),
  );
  return undefined;
}

/** While a job's settings form is open, this tests what that form shows. */
export const testInOpenForm = createStore<(() => void) | undefined>(undefined);

/** Opens the Test dialog from a job's menu. */
export async function showTestDialog(job: string) {
  const inForm = testInOpenForm.get();
  if (inForm) inForm();
  else showDialog(<TestDialog job={job} stored={await readJob(job)} isUnseen />);
}

export function confirmDeleteDraft(editor: JobEditor, stored = editor.stored) {
  const { name, isChanged, rebase, refresh } = editor;
  async function remove() {
    try {
      await api.call('DELETE /jobs/{name}/draft', { name, query: { revision: stored.draft!.revision } });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'draft-changed')) throw error;
      const latest = await refresh();
      if (latest.draft) return confirmDeleteDraft(editor, latest);
    }
    rebase(await refresh());
  }
  const description = (
    <>
      {stored !== editor.stored && 'It has just been saved again, so it was not deleted. '}
      <WhoseDraft authors={stored.authors} />
      {stored.liveVersion ? 'The live job stays as it is. ' : 'The job has never been deployed. '}
      The draft can be brought back from Earlier drafts.{isChanged && ' Your unsaved changes are dropped.'}
    </>
  );
  confirmAction({ title: 'Delete the draft?', description, submitLabel: 'Delete', danger: true, onSubmit: remove });
}
