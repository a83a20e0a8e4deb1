import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { refreshAll } from '../api/queries.ts';
import { ApiError, type Path } from '../api/request.ts';
import { Button } from '../ui/button.tsx';
import { closeDialog, closerOfCurrent, Dialog, type DialogProps } from '../ui/dialog.tsx';
import { Notice } from '../ui/feedback.tsx';
import { Prose } from '../ui/links.tsx';
import { Draft } from './draft.tsx';

/** `under` is where the form's document holds what was sent. */
export const faultsOf = (error: Error | null, under: Path = []) =>
  error instanceof ApiError ? error.faults.map((fault) => ({ ...fault, keys: [...under, ...fault.keys] })) : [];

export function Refusal({ error }: { error: Error | null }) {
  if (!error) return null;
  const faults = faultsOf(error);
  return (
    <Notice tone="bad">
      {faults.length === 0 && (
        <p>
          <Prose text={error.message} />
        </p>
      )}
      {faults.slice(0, 5).map(({ path, message }) => (
        <p key={path + message}>
          {path && <code>{path}</code>} {message}
        </p>
      ))}
      {faults.length > 5 && <p>And {faults.length - 5} more.</p>}
    </Notice>
  );
}

interface Props<Document> extends Omit<DialogProps, 'children'> {
  initial?: Document;
  faultsUnder?: Path;
  submitLabel: string;
  dismissLabel?: string;
  danger?: boolean;
  /** The dialog closes once this is done, and shows what it throws. */
  onSubmit(document: Document): Promise<unknown>;
  /** More buttons, at the other end of the footer. */
  aside?: ReactNode;
  children?: ReactNode | ((document: Document) => ReactNode);
}

export function FormDialog<Document extends object>({
  initial,
  faultsUnder,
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
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!submit.isPending) submit.mutate(document, { onSuccess: closerOfCurrent() });
        }}
      >
        <Draft value={document} onChange={setDocument} faults={faultsOf(submit.error, faultsUnder)}>
          {children && (
            <div className="dialog-body">{typeof children === 'function' ? children(document) : children}</div>
          )}
          <div className="dialog-foot">
            <Refusal error={submit.error} />
            <div className="row">
              <div className="row grow">{aside}</div>
              <Button onClick={closeDialog}>{dismissLabel}</Button>
              <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={submit.isPending}>
                {submitLabel}
              </Button>
            </div>
          </div>
        </Draft>
      </form>
    </Dialog>
  );
}
