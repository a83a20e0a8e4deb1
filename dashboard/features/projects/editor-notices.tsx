import { Button } from '../../ui/button.tsx';
import { useWhoChanged } from '../../ui/editor/conflict-dialog.tsx';
import { LostDraftNotice } from '../../ui/editor/lost-drafts.tsx';
import { mergeDocuments } from '../../ui/editor/merge.ts';
import { confirmReplace, useOtherAuthors, WhoseDraft } from '../../ui/editor/replace-draft.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { useMe } from '../../ui/roles.tsx';
import { type Definition, isRecipe, isSameProject } from './model/definition.ts';
import { showDiff } from './show-diff.tsx';
import type { ProjectEditor } from './use-project-editor.ts';

/** Both sides' changes together, if they do not clash and each side adds something. */
function combination({ base, definition: mine, stored: { definition: theirs } }: ProjectEditor) {
  if (![base, mine, theirs].every(isRecipe)) return undefined;
  const { merged, conflicts } = mergeDocuments({ base, mine, theirs });
  return conflicts.length > 0 || isSameProject(mine, merged) || isSameProject(theirs, merged) ? undefined : merged;
}

/** Whether a version has been saved whose changes the editor lacks. */
const hasMissedVersion = ({ stored, seenVersion, saved, base }: ProjectEditor) =>
  stored.savedVersion !== null && stored.savedVersion !== seenVersion && !isSameProject(saved, base);

function useConflictTitle(editor: ProjectEditor) {
  const { isDraft, savedBy, savedVersion, versionSavedBy } = editor.stored;
  const whoChanged = useWhoChanged(savedBy, 'project');
  const me = useMe().data?.name;
  if (!hasMissedVersion(editor)) return isDraft ? whoChanged : 'The draft has been discarded';
  return versionSavedBy && versionSavedBy === me
    ? `You have saved version ${savedVersion} of this project elsewhere`
    : `${versionSavedBy ?? 'Somebody else'} has saved version ${savedVersion} of this project`;
}

function Conflict({ editor }: { editor: ProjectEditor }) {
  const { stored, definition } = editor;
  const keepMine = () => editor.rebase(stored, definition);
  const title = useConflictTitle(editor);
  if (stored.isDeleted)
    return (
      <Notice
        tone="bad"
        title="Somebody has deleted this project"
        action={<Button onClick={keepMine}>Keep mine</Button>}
      >
        Your work is still in this browser. Keep it to make it a draft again.
      </Notice>
    );
  // Their draft stays, so only unreadable YAML needs asking about.
  const continueFrom = (next: Definition, label: string) => () =>
    confirmReplace({ ...editor, stored: {} }, { title: `${label}?`, submitLabel: label }, () =>
      editor.rebase(stored, next),
    );
  const combined = combination(editor);
  const action = (
    <>
      <Button
        onClick={() =>
          showDiff({
            title: 'Their changes and yours',
            from: ['theirs', stored.definition],
            to: ['yours', definition],
          })
        }
      >
        Compare
      </Button>
      <Button onClick={continueFrom(stored.definition, 'Take theirs')}>Take theirs</Button>
      <Button onClick={keepMine}>Keep mine</Button>
      {combined && (
        <Button tone="primary" onClick={continueFrom(combined, 'Combine both')}>
          Combine both
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="bad" title={title} action={action}>
      <p>
        <WhoseDraft authors={stored.authors} />
        {stored.isDraft && 'Keep mine replaces it, and it is kept under Earlier drafts. '}
        {hasMissedVersion(editor) &&
          `Keep mine undoes the changes of version ${stored.savedVersion} when you save. That version stays under Versions. `}
        What you see stays in this browser until you choose. After taking theirs, Undo brings yours back.
      </p>
    </Notice>
  );
}

function SharedDraft({ editor: { stored, hasChanges } }: { editor: ProjectEditor }) {
  const isShared = useOtherAuthors(stored.authors).length > 0 && hasChanges;
  return (
    isShared && (
      <Notice>
        <p>
          <WhoseDraft authors={stored.authors} />
          Saving or publishing includes it.
        </p>
      </Notice>
    )
  );
}

/** Notices about work at risk: a conflict, a shared or replaced draft, a failed request or invalid YAML. */
export const EditorNotices = ({ editor }: { editor: ProjectEditor }) => (
  <>
    {editor.hasConflict ? <Conflict editor={editor} /> : <SharedDraft editor={editor} />}
    <LostDraftNotice editor={editor} />
    {editor.failure && !editor.isSaved && (
      <Notice tone="warn" title="Your latest changes are only in this browser">
        {editor.failure.message}
      </Notice>
    )}
    {editor.hasInvalidYaml && (
      <Notice tone="warn" action={<Button onClick={editor.discardYaml}>Revert to the last valid YAML</Button>}>
        The YAML cannot be read, so it cannot be saved until it is fixed.
      </Notice>
    )}
  </>
);
