import { sameJson } from '../../../core/json.ts';
import type { Path } from '../../api/errors.ts';
import { Button } from '../button.tsx';
import { ConflictChoice } from '../editor/conflict-dialog.tsx';
import { withinDefinition } from '../editor/known-lists.ts';
import { describePath } from '../text/form-words.ts';
import type { Stored } from './use-conflict-check.ts';

interface Props<Document> {
  stored: Stored<Document>;
  base: Document | undefined;
  mine: Document;
  /** Undefined if the document has been deleted. */
  theirs: Document | undefined;
  /** Saves a document in the place of `theirs`. */
  onSave(document: Document): void;
  onDiscard(): void;
}

/** The heading of the dialog that holds a `SettingsConflict`. */
export const conflictHeading = ({ what }: { what: string }, theirs: unknown) =>
  ({
    title: `Somebody else has ${theirs ? 'changed' : 'removed'} this ${what}`,
    description: theirs ? 'Your changes are not saved yet. Choose what to save.' : 'Your changes were not saved.',
    size: theirs ? 'medium' : undefined,
  }) as const;

/** The body and buttons of a dialog that shows what somebody else did to a form's document, and the ways on. */
export function SettingsConflict<Document>({ stored, base, mine, theirs, onSave, onDiscard }: Props<Document>) {
  const label = (path: Path) => describePath(withinDefinition(path));
  if (theirs)
    return (
      <ConflictChoice
        {...{ base: base ?? ({} as Document), mine, theirs, label }}
        onChoose={(chosen) => (sameJson(chosen, theirs) ? onDiscard() : onSave(chosen))}
      />
    );
  return (
    <div className="dialog-foot row">
      <span className="grow" />
      {stored.canRecreate && <Button onClick={() => onSave(mine)}>Create it again</Button>}
      <Button tone="primary" onClick={onDiscard}>
        Discard my changes
      </Button>
    </div>
  );
}
