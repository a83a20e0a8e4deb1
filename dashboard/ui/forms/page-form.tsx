import { useBlocker } from '@tanstack/react-router';
import { type ReactNode, type Ref, useEffect, useImperativeHandle, useRef, useState } from 'react';
import { sameJson } from '../../../core/json.ts';
import type { Role } from '../../../core/model/access.ts';
import type { FieldIssue, Path } from '../../api/errors.ts';
import { queryClient, refreshAll } from '../../api/queries.ts';
import { Button } from '../button.tsx';
import { closeDialog, DialogFrame, showDialog } from '../dialog.tsx';
import { useHasPendingText } from '../editor/pending-text.ts';
import { useHasRole } from '../roles.tsx';
import { useOnce } from '../use-action.ts';
import { FormState } from './form-state.tsx';
import { conflictHeading, SettingsConflict } from './settings-conflict.tsx';
import { fieldErrors, SubmitError } from './submit-error.tsx';
import { EditConflict, type Precondition, type Stored, useConflictCheck } from './use-conflict-check.ts';

export const Section = ({ title, about, children }: { title: string; about: string; children: ReactNode }) => (
  <section className="form-section">
    <div>
      <h2>{title}</h2>
      <p className="muted">{about}</p>
    </div>
    <div className="stack">{children}</div>
  </section>
);

interface Props<Document> {
  /** The stored document. Until the user's first edit, the form follows any change to this prop. */
  saved: Document;
  /** Set if the edited document is held elsewhere, such as in `useDraft`. Otherwise the form holds it. */
  editor?: { document: Document; change(edit: (old: Document) => Document): void };
  /** Set if the form edits stored settings. Saving then never overwrites somebody else's change unasked. */
  stored?: Stored<Document>;
  /** Lets the form be submitted without any edit. */
  isNew?: boolean;
  /** The form is read-only below this role. */
  minRole: Role;
  /** Errors that the stored document already has. */
  errors?: FieldIssue[];
  /** The path of the request's body within the form's document, used to match the API's errors to fields. */
  errorsUnder?: Path;
  /** Submit handlers by button label. Enter triggers the first, and the last is styled as the primary button. */
  actions: Record<string, (document: Document, submission: { headers: Precondition }) => Promise<unknown>>;
  /** Gets a function for buttons outside the form. It submits any unsaved changes, and returns false if there are none. */
  submitRef?: Ref<(label: string) => boolean>;
  /** Called when the user gives up unsaved changes by going to another page of the portal. A reload does not call it. */
  onLeave?(): void;
  children: ReactNode;
}

interface Attempt<Document> {
  label: string;
  document: Document;
  base: Document | undefined;
}

/** A full-page form, with a save bar that appears when there are unsaved changes. */
export function PageForm<Document>(props: Props<Document>) {
  const { saved, stored, editor, isNew, minRole, errors, errorsUnder, actions, submitRef, onLeave, children } = props;
  /** `base` is what was saved when the user began to edit. */
  const [edited, setEdited] = useState<{ document: Document; base: Document | undefined }>();
  // Text that cannot be read is held by its field, and is discarded by mounting the fields anew.
  const [mounts, setMounts] = useState(0);
  const hasUnreadText = useHasPendingText();
  const canEdit = useHasRole(minRole);
  const document = editor?.document ?? edited?.document ?? saved;
  const isChanged = hasUnreadText || JSON.stringify(document) !== JSON.stringify(saved);
  // A ref, because a submit handler may navigate before the navigation blocker has re-rendered.
  const isSubmitted = useRef(false);
  const labels = Object.keys(actions);
  const saveChecked = useConflictCheck(stored);
  const submit = useOnce({
    isExclusive: true,
    async mutationFn({ label, document, base }: Attempt<Document>) {
      isSubmitted.current = true;
      await saveChecked(base, document, (headers) => actions[label]!(document, { headers }));
      await queryClient.invalidateQueries();
      setEdited(undefined);
    },
    onError(error, attempt) {
      isSubmitted.current = false;
      if (error instanceof EditConflict) showConflict(attempt, error.theirs);
    },
  });
  function showConflict({ label, document: mine, base }: Attempt<Document>, theirs: Document | undefined) {
    refreshAll();
    function saveChosen(chosen: Document) {
      closeDialog();
      setEdited({ document: chosen, base: theirs });
      submit.mutate({ label, document: chosen, base: theirs });
    }
    function takeTheirs() {
      closeDialog();
      discard();
    }
    showDialog(
      <DialogFrame {...conflictHeading(stored!, theirs)}>
        <SettingsConflict {...{ stored: stored!, base, mine, theirs }} onSave={saveChosen} onDiscard={takeTheirs} />
      </DialogFrame>,
    );
  }
  useBlocker({
    disabled: !isChanged,
    shouldBlockFn() {
      const isBlocked = (hasUnreadText || !isSubmitted.current) && !confirm('Leave without saving your changes?');
      if (!isBlocked) onLeave?.();
      return isBlocked;
    },
  });
  const form = useRef<HTMLFormElement>(null);
  const submitAs = (label: string) => submit.mutate({ label, document, base: edited?.base ?? saved });
  useImperativeHandle(submitRef, () => (label) => {
    if (isChanged && form.current!.reportValidity()) submitAs(label);
    return isChanged;
  });
  // A draft's failed save is settled once its conflict is resolved, or once the save turns out to have arrived.
  const error = editor && !sameJson(submit.variables?.base, saved) ? null : submit.error;
  useEffect(() => {
    if (submit.isError || submit.isSuccess)
      form.current?.querySelector('[aria-invalid]')?.scrollIntoView({ block: 'center' });
  }, [submit.isError, submit.isSuccess]);
  function edit(change: (old: Document) => Document) {
    // The form is inert during a submit, so a change then comes from a field setting its default, not from the user.
    if (!submit.isPending) isSubmitted.current = false;
    if (editor) editor.change(change);
    else
      setEdited((old) => {
        // Edits that have been undone, or that somebody else has saved too, leave nothing to conflict.
        const from = old && !sameJson(old.document, saved) ? old : { document: saved, base: saved };
        return { ...from, document: change(from.document) };
      });
  }
  function discard() {
    if (hasUnreadText) setMounts(mounts + 1);
    editor?.change(() => saved);
    setEdited(undefined);
    submit.reset();
  }
  return (
    <form
      ref={form}
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        const { submitter } = event.nativeEvent as SubmitEvent;
        if (submitter) submitAs(submitter.getAttribute('value')!);
      }}
    >
      <FormState value={document} onChange={edit} errors={error ? fieldErrors(error, errorsUnder) : errors}>
        {!canEdit && <p className="muted">You can look at this. Changing it needs the role {minRole}.</p>}
        <fieldset key={mounts} className="form" disabled={!canEdit} inert={submit.isPending}>
          {children}
        </fieldset>
        {canEdit && (isChanged || isNew) && (
          <div className="floating save-bar">
            <SubmitError error={error} />
            <div className="row">
              <span className="grow muted hide-sm">
                {isNew ? 'Nothing is saved yet.' : 'You have unsaved changes.'}
              </span>
              {!isNew && (
                <Button tone="quiet" onClick={discard}>
                  Discard
                </Button>
              )}
              {labels.map((label) => (
                <Button
                  key={label}
                  type="submit"
                  value={label}
                  tone={label === labels.at(-1) ? 'primary' : undefined}
                  busy={submit.isPending && submit.variables.label === label}
                >
                  {label}
                </Button>
              ))}
            </div>
          </div>
        )}
      </FormState>
    </form>
  );
}
