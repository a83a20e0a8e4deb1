import { Button } from '../../ui/button.tsx';
import { useWhoChanged } from '../../ui/editor/conflict-dialog.tsx';
import { LostDraftNotice } from '../../ui/editor/lost-drafts.tsx';
import { confirmReplace, useOtherAuthors, WhoseDraft } from '../../ui/editor/replace-draft.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { showDiff } from './show-diff.tsx';
import type { ProjectEditor } from './use-project-editor.ts';

function Conflict({ editor }: { editor: ProjectEditor }) {
  const { stored, definition } = editor;
  const keepMine = () => editor.rebase(stored, definition);
  const whoChanged = useWhoChanged(stored.savedBy, 'project');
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
  const takeTheirs = () =>
    confirmReplace({ ...editor, stored: {} }, { title: 'Take theirs?', submitLabel: 'Take theirs' }, () =>
      editor.rebase(stored),
    );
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
      <Button onClick={takeTheirs}>Take theirs</Button>
      <Button onClick={keepMine}>Keep mine</Button>
    </>
  );
  return (
    <Notice tone="bad" title={whoChanged} action={action}>
      <p>
        <WhoseDraft authors={stored.authors} />
        {stored.isDraft && 'Keep mine replaces it, and it is kept under Earlier drafts. '}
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
