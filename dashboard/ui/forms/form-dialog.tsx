import { type ReactNode, useEffect, useRef, useState } from 'react';
import { sameJson } from '../../../core/json.ts';
import { type Remedy, withChange } from '../../../core/remedy.ts';
import { ApiError, isUnanswered, type Path } from '../../api/errors.ts';
import { refreshAll } from '../../api/queries.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { Button } from '../button.tsx';
import { closeDialog, createDialogCloser, DialogFrame, type DialogProps } from '../dialog.tsx';
import { RemedyButtons } from '../remedy-buttons.tsx';
import { toast } from '../toasts.tsx';
import { useOnce } from '../use-action.ts';
import { CloseQuestion } from './close-question.tsx';
import { FormState } from './form-state.tsx';
import { conflictHeading, SettingsConflict } from './settings-conflict.tsx';
import { fieldErrors, SubmitError } from './submit-error.tsx';
import { EditConflict, type Precondition, type Stored, useConflictCheck } from './use-conflict-check.ts';

const maxRejectsShown = 3;

export interface Submission {
  /** Aborted when the user cancels a `stoppable` dialog. */
  signal: AbortSignal;
  /** The headers that the write of a `stored` document must send. */
  headers: Precondition;
}

interface Props<Document> extends Omit<DialogProps, 'children'> {
  initial?: Document;
  /** Set if the form edits a stored document. Saving then never overwrites somebody else's change unasked. */
  stored?: Stored<Document>;
  /** The path of the request's body within the form's document, used to match the API's errors to fields. */
  errorsUnder?: Path;
  submitLabel: string;
  dismissLabel?: string;
  danger?: boolean;
  /** Offers Cancel during a submit. `onSubmit` rejects with its signal's reason once the work has really stopped. */
  stoppable?: boolean;
  /** The dialog closes when the promise resolves, and shows the error when it rejects. */
  onSubmit(document: Document, submission: Submission): Promise<unknown>;
  /** Extra buttons at the left of the footer. */
  aside?: ReactNode;
  children?: ReactNode | ((document: Document) => ReactNode);
}

interface Attempt<Document> {
  document: Document;
  base: Document | undefined;
  stop: AbortController;
}

function useIsMounted() {
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    return () => {
      isMounted.current = false;
    };
  }, []);
  return isMounted;
}

export function FormDialog<Document extends object>({
  initial,
  stored,
  errorsUnder,
  submitLabel,
  dismissLabel = 'Cancel',
  danger,
  stoppable,
  onSubmit,
  aside,
  children,
  ...dialog
}: Props<Document>) {
  const [document, setDocument] = useState(initial ?? ({} as Document));
  const [base, setBase] = useState(initial);
  const [hasTyped, setHasTyped] = useState(false);
  const [isAsking, setAsking] = useState(false);
  const [isStopping, setStopping] = useState(false);
  const isMounted = useIsMounted();
  const isRefreshOwed = useRef(false);
  useEffect(() => () => void (isRefreshOwed.current && refreshAll()), []);
  const saveChecked = useConflictCheck(stored);
  const submit = useOnce({
    isExclusive: true,
    mutationFn: ({ document, base, stop: { signal } }: Attempt<Document>) =>
      saveChecked(base, document, (headers) => onSubmit(document, { signal, headers })).catch((error) => {
        if (!signal.aborted || error !== signal.reason) throw error;
      }),
    onError(error) {
      if (!isMounted.current) toast(`${dialog.title} – ${error.message}`, 'bad');
    },
    onSettled(_, error) {
      setAsking(false);
      setStopping(false);
      // Any failure but invalid input may mean that the page beneath is out of date.
      const isInvalid = error instanceof ApiError && [400, 422].includes(error.status);
      // After a lost response, the refresh waits until the dialog closes, so that a repeat is the same request.
      isRefreshOwed.current = isMounted.current && isUnanswered(error);
      if (!isInvalid && !isRefreshOwed.current) refreshAll();
    },
  });
  function save(next: Document, nextBase: Document | undefined) {
    setDocument(next);
    setBase(nextBase);
    setAsking(false);
    submit.mutate({ document: next, base: nextBase, stop: new AbortController() }, { onSuccess: createDialogCloser() });
  }
  /** Applies a remedy, which is a change to the request that the server suggested with its error, and submits again. */
  const resubmitWith = ({ change }: Remedy) => save(withChange(document, change), base);

  const { isPending, error } = submit;
  // Buttons and code editors change the document without a change event, and unreadable text does the opposite.
  useWindowEvent('beforeunload', (event) => {
    if (hasTyped || !sameJson(document, base ?? {})) event.preventDefault();
  });
  const canStop = isPending && stoppable && !isStopping;
  function leave() {
    if (!canStop) return closeDialog();
    submit.variables.stop.abort();
    setStopping(true);
    setAsking(false);
  }
  const conflict: EditConflict<Document> | undefined = error instanceof EditConflict ? error : undefined;
  function dismiss(by: 'escape' | 'button') {
    if (conflict) submit.reset();
    else if (by === 'escape' ? isPending || hasTyped : isPending && !canStop) setAsking(true);
    else leave();
  }
  const { remedies = [], rejects = [] } = error instanceof ApiError ? error : {};
  return (
    <DialogFrame {...dialog} {...(conflict && conflictHeading(stored!, conflict.theirs))} onDismiss={dismiss}>
      {conflict && (
        <SettingsConflict
          {...{ stored: stored!, base, mine: document, theirs: conflict.theirs }}
          onSave={(chosen) => save(chosen, conflict.theirs)}
          onDiscard={closeDialog}
        />
      )}
      <form
        hidden={conflict !== undefined}
        onChange={() => setHasTyped(true)}
        onSubmit={(event) => {
          event.preventDefault();
          save(document, base);
        }}
      >
        <FormState value={document} onChange={setDocument} errors={fieldErrors(error, errorsUnder)}>
          {children && (
            <div className="dialog-body">{typeof children === 'function' ? children(document) : children}</div>
          )}
          <div className="dialog-foot stack">
            <SubmitError error={conflict ? null : error}>
              {rejects.slice(0, maxRejectsShown).map(({ source, line, raw }) => (
                <p key={`${source}/${line}`} className="clip">
                  Line {line}: <code>{raw}</code>
                </p>
              ))}
              <RemedyButtons remedies={remedies} onChoose={resubmitWith} />
            </SubmitError>
            {isAsking && (
              <CloseQuestion
                about={canStop ? 'stoppable' : isPending ? 'unstoppable' : 'edits'}
                onStay={() => setAsking(false)}
                onLeave={leave}
              />
            )}
            <div className="row">
              <div className="row grow">{aside}</div>
              <Button disabled={isPending && !stoppable} busy={isStopping} onClick={leave}>
                {dismissLabel}
              </Button>
              <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={isPending}>
                {submitLabel}
              </Button>
            </div>
          </div>
        </FormState>
      </form>
    </DialogFrame>
  );
}
