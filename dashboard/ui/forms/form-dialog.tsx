import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type Remedy, withChange } from '../../../core/remedy.ts';
import { ApiError, type Path } from '../../api/errors.ts';
import { refreshAll } from '../../api/queries.ts';
import { Button } from '../button.tsx';
import { closeDialog, createDialogCloser, DialogFrame, type DialogProps } from '../dialog.tsx';
import { RemedyButtons } from '../remedy-buttons.tsx';
import { FormState } from './form-state.tsx';
import { fieldErrors, SubmitError } from './submit-error.tsx';

const maxRejectsShown = 3;

interface Props<Document> extends Omit<DialogProps, 'children'> {
  initial?: Document;
  /** The path of the request's body within the form's document, used to match the API's errors to fields. */
  errorsUnder?: Path;
  submitLabel: string;
  dismissLabel?: string;
  danger?: boolean;
  /** The dialog closes when the promise resolves, and shows the error when it rejects. */
  onSubmit(document: Document): Promise<unknown>;
  /** Extra buttons at the left of the footer. */
  aside?: ReactNode;
  children?: ReactNode | ((document: Document) => ReactNode);
}

export function FormDialog<Document extends object>({
  initial,
  errorsUnder,
  submitLabel,
  dismissLabel = 'Cancel',
  danger,
  onSubmit,
  aside,
  children,
  ...dialog
}: Props<Document>) {
  const [document, setDocument] = useState(initial ?? ({} as Document));
  const submit = useMutation({ mutationFn: onSubmit, onSuccess: refreshAll });
  /** Applies a remedy, which is a change to the request that the server suggested with its error, and submits again. */
  function resubmitWith({ change }: Remedy) {
    const changed = withChange(document, change);
    setDocument(changed);
    submit.mutate(changed, { onSuccess: createDialogCloser() });
  }
  const { remedies = [], rejects = [] } = submit.error instanceof ApiError ? submit.error : {};
  return (
    <DialogFrame {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!submit.isPending) submit.mutate(document, { onSuccess: createDialogCloser() });
        }}
      >
        <FormState value={document} onChange={setDocument} errors={fieldErrors(submit.error, errorsUnder)}>
          {children && (
            <div className="dialog-body">{typeof children === 'function' ? children(document) : children}</div>
          )}
          <div className="dialog-foot stack">
            <SubmitError error={submit.error}>
              {rejects.slice(0, maxRejectsShown).map(({ source, line, raw }) => (
                <p key={`${source}/${line}`} className="clip">
                  Line {line}: <code>{raw}</code>
                </p>
              ))}
              <RemedyButtons remedies={remedies} onChoose={resubmitWith} />
            </SubmitError>
            <div className="row">
              <div className="row grow">{aside}</div>
              <Button onClick={closeDialog}>{dismissLabel}</Button>
              <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={submit.isPending}>
                {submitLabel}
              </Button>
            </div>
          </div>
        </FormState>
      </form>
    </DialogFrame>
  );
}
