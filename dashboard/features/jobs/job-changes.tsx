import type { Job } from '../../../core/model/job.ts';
import type { Path } from '../../api/errors.ts';
import { Button } from '../../ui/button.tsx';
import { closeDialog, Dialog, showDialog } from '../../ui/dialog.tsx';
import { ConflictDialog, useWhoChanged } from '../../ui/editor/conflict-dialog.tsx';
import { DifferenceList } from '../../ui/editor/difference-list.tsx';
import { differences } from '../../ui/editor/merge.ts';
import { WhoseDraft } from '../../ui/editor/replace-draft.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { useMe } from '../../ui/roles.tsx';
import { Time } from '../../ui/time.tsx';
import { inFormWords } from './change-words.ts';
import type { JobDraft, JobEditor, StoredJob } from './drafts.ts';

const isPosition = ([key]: Path) => key === 'layout';

export function JobChanges({ before, after }: { before: Job; after: Job }) {
  const all = differences(before, after);
  const list = all.filter(({ path }) => !isPosition(path));
  if (list.length > 0) return <DifferenceList {...inFormWords(list, before, after)} />;
  return (
    <p className="muted">
      {all.length > 0 ? 'Only positions on the canvas have changed.' : 'The definition is unchanged.'}
    </p>
  );
}

/** Warns that a draft holds somebody else's work. */
export function DraftAuthors({ draft: { authors, savedBy, savedAt } }: { draft: JobDraft }) {
  const me = useMe().data?.name;
  return (
    authors.some((author) => author !== me) && (
      <Notice tone="warn">
        <p>
          <WhoseDraft authors={authors} />
          It was last saved <Time at={savedAt} />
          {authors.length > 1 && ` by ${savedBy === me ? 'you' : savedBy}`}.
        </p>
      </Notice>
    )
  );
}

/** Stops a test or deploy of a job that has changed since the page last showed it. */
export const UnseenChangesDialog = ({ seen, stored, action }: { seen: Job; stored: StoredJob; action: string }) => (
  <Dialog
    title={useWhoChanged(stored.draft?.savedBy, 'job')}
    description={`The page now shows these changes. Look them over before you ${action} the job.`}
    footer={<Button onClick={closeDialog}>Look them over</Button>}
  >
    <JobChanges before={seen} after={stored.definition} />
  </Dialog>
);

function whatKeepingMineDoes({ draft, liveVersion }: StoredJob) {
  if (draft) return 'If you keep only yours, theirs can be brought back from Earlier drafts.';
  if (!liveVersion) return undefined;
  return `Theirs is the live version ${liveVersion}. Deploying only yours undoes their changes. That version stays under Versions.`;
}

export const showConflict = ({ base, definition, rebase, stored: known }: JobEditor, stored = known) =>
  showDialog(
    <ConflictDialog
      {...{ what: 'job', base, mine: definition, theirs: stored.definition, author: stored.draft?.savedBy }}
      isMinor={isPosition}
      note={whatKeepingMineDoes(stored)}
      onChoose={(next) => rebase(stored, next)}
    />,
  );

export function ConflictNotice({ editor }: { editor: JobEditor }) {
  const whoChanged = useWhoChanged(editor.stored.draft?.savedBy, 'job');
  return (
    editor.hasConflict && (
      <Notice tone="warn" action={<Button onClick={() => showConflict(editor)}>Compare…</Button>}>
        {whoChanged} since you began.
      </Notice>
    )
  );
}
