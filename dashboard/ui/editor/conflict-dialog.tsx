import { useState } from 'react';
import type { Path } from '../../api/errors.ts';
import { Button } from '../button.tsx';
import { closeDialog, DialogFrame } from '../dialog.tsx';
import { useMe } from '../roles.tsx';
import { describePath } from '../text/form-words.ts';
import { describeValue } from './describe-value.ts';
import { DifferenceList } from './difference-list.tsx';
import { type Conflict, differences, mergeDocuments, type Sides } from './merge.ts';

export interface ConflictProps<Document> extends Sides<Document> {
  /** Who saved `theirs`, if that is known. */
  author?: string | null;
  /** Names a field as its form does. */
  label?(path: Path): string;
  /** Marks fields that are merged but never shown, such as positions on a canvas. In a conflict, mine wins. */
  isMinor?(path: Path): boolean;
  onChoose(next: Document): void;
}

type Side = 'mine' | 'theirs';
const keyOf = ({ path }: Conflict) => JSON.stringify(path);

/** Starts a sentence about a change that was made elsewhere. */
export function useWhoChanged(author: string | null | undefined, what: string) {
  const isMe = author === useMe().data?.name;
  return author && isMe
    ? `You have changed this ${what} elsewhere`
    : `${author ?? 'Somebody else'} has changed this ${what}`;
}

/** The body and buttons of a dialog that shows what each side changed, and lets the user keep either or both. */
export function ConflictChoice<Document>(props: ConflictProps<Document>) {
  const { base, mine, theirs, author, label = describePath, isMinor, onChoose } = props;
  const [choices, setChoices] = useState<Record<string, Side>>({});
  const chosen = (conflict: Conflict) => choices[keyOf(conflict)] ?? 'mine';
  const { merged, conflicts } = mergeDocuments({ base, mine, theirs }, chosen);
  const isShown = ({ path }: { path: Path }) => !isMinor?.(path);
  const owners = { mine: 'Mine', theirs: author ? `Theirs (${author})` : 'Theirs' };
  const changesOf = (title: string, document: Document) => {
    const list = differences(base, document).filter(isShown);
    return (
      <section className="stack" aria-label={title}>
        <h3>{title}</h3>
        {list.length > 0 ? <DifferenceList {...{ list, label }} /> : <p className="muted">No setting was changed.</p>}
      </section>
    );
  };
  return (
    <>
      <div className="dialog-body">
        {conflicts.some(isShown) && (
          <section className="stack" aria-label="You both changed">
            <h3>You both changed these. Choose what to keep when you combine.</h3>
            {conflicts.filter(isShown).map((conflict) => (
              <fieldset key={keyOf(conflict)} className="field conflict">
                <legend>{label(conflict.path)}</legend>
                {(['theirs', 'mine'] as const).map((side) => (
                  <label key={side}>
                    <input
                      type="radio"
                      name={keyOf(conflict)}
                      checked={chosen(conflict) === side}
                      onChange={() => setChoices({ ...choices, [keyOf(conflict)]: side })}
                    />
                    <span className="difference-values">
                      {owners[side]}:{' '}
                      <ins>
                        {conflict[side] === undefined
                          ? 'Removed'
                          : describeValue(conflict[side], conflict[side === 'mine' ? 'theirs' : 'mine'], conflict.path)}
                      </ins>
                    </span>
                  </label>
                ))}
              </fieldset>
            ))}
          </section>
        )}
        <div className="halves conflict-sides">
          {changesOf('Their changes', theirs)}
          {changesOf('Your changes', mine)}
        </div>
      </div>
      <div className="dialog-foot row">
        <Button onClick={() => onChoose(theirs)}>Keep only theirs</Button>
        <Button onClick={() => onChoose(mine)}>Keep only mine</Button>
        <span className="grow" />
        <Button tone="primary" onClick={() => onChoose(merged)}>
          Combine both
        </Button>
      </div>
    </>
  );
}

/** A `ConflictChoice` in a dialog of its own. `what` is the kind of document, such as "job". */
export function ConflictDialog<Document>({
  what,
  note = '',
  onChoose,
  ...props
}: ConflictProps<Document> & { what: string; note?: string }) {
  return (
    <DialogFrame
      title={useWhoChanged(props.author, what)}
      description={`Your changes are not saved yet. Choose how to go on, look it over, and save. ${note}`}
      size="medium"
    >
      <ConflictChoice
        {...props}
        onChoose={(next) => {
          closeDialog();
          onChoose(next);
        }}
      />
    </DialogFrame>
  );
}
