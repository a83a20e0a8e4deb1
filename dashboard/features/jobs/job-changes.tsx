import type { Job } from '../../../core/model/job.ts';
import type { Path } from '../../api/errors.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { ConflictDialog, useWhoChanged } from '../../ui/editor/conflict-dialog.tsx';
import { DifferenceList, pathLabel } from '../../ui/editor/difference-list.tsx';
import { differences } from '../../ui/editor/merge.ts';
import { Notice } from '../../ui/feedback.tsx';
import type { JobEditor } from './drafts.ts';

const namedMembers = ['variables', 'variableTypes', 'headers', 'params'];

/** Names a field of a job, such as "The step each/load › Dataset". */
export function jobFieldLabel(path: Path) {
  const steps: Path = [];
  while (path[steps.length * 2] === 'steps' && steps.length * 2 + 1 < path.length)
    steps.push(path[steps.length * 2 + 1]!);
  const field = pathLabel(path.slice(steps.length * 2), namedMembers);
  return [steps.length > 0 && `The step ${steps.join('/')}`, field].filter(Boolean).join(' › ');
}

const isPosition = ([key]: Path) => key === 'layout';

export function JobChanges({ before, after }: { before: Job; after: Job }) {
  const all = differences(before, after);
  const list = all.filter(({ path }) => !isPosition(path));
  if (list.length > 0) return <DifferenceList list={list} label={jobFieldLabel} />;
  return (
    <p className="muted">
      {all.length > 0 ? 'Only positions on the canvas have changed.' : 'The definition is unchanged.'} Its pinned
      projects and inputs move to their current versions.
    </p>
  );
}

export const showConflict = ({ base, definition, rebase, stored: known }: JobEditor, stored = known) =>
  showDialog(
    <ConflictDialog
      {...{ what: 'job', base, mine: definition, theirs: stored.definition, author: stored.draft?.savedBy }}
      label={jobFieldLabel}
      isMinor={isPosition}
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
