import { useMutation } from '@tanstack/react-query';
import { useBlocker } from '@tanstack/react-router';
import { type ReactNode, useRef, useState } from 'react';
import { queryClient } from '../api/queries.ts';
import type { Path } from '../api/request.ts';
import { Button } from '../ui/button.tsx';
import { Draft } from './draft.tsx';
import { faultsOf, Refusal } from './form-dialog.tsx';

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
  /** Followed until the first edit. */
  saved: Document;
  /** The button of a form for something new, which can be sent unchanged. */
  createLabel?: string;
  faultsUnder?: Path;
  onSubmit(document: Document): Promise<unknown>;
  /** More buttons for the bar. */
  aside?(document: Document): ReactNode;
  children: ReactNode;
}

/** A form that fills a page, with a bar that appears once there is something to save. */
export function PageForm<Document>({ saved, createLabel, faultsUnder, onSubmit, aside, children }: Props<Document>) {
  const [edited, setEdited] = useState<Document>();
  const document = edited ?? saved;
  const isChanged = JSON.stringify(document) !== JSON.stringify(saved);
  const isSending = useRef(false);
  const submit = useMutation({
    async mutationFn() {
      isSending.current = true;
      await onSubmit(document).finally(() => (isSending.current = false));
      await queryClient.invalidateQueries();
      setEdited((latest) => (latest === document ? undefined : latest));
    },
  });
  useBlocker({
    disabled: !isChanged,
    shouldBlockFn: () => !isSending.current && !confirm('Leave without saving your changes?'),
  });
  function discard() {
    setEdited(undefined);
    submit.reset();
  }
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!submit.isPending) submit.mutate();
      }}
    >
      <Draft
        value={document}
        onChange={(change) => setEdited((old) => change(old ?? saved))}
        faults={faultsOf(submit.error, faultsUnder)}
      >
        {children}
        {(isChanged || createLabel) && (
          <div className="floating save-bar">
            <Refusal error={submit.error} />
            <div className="row">
              <span className="grow muted">{createLabel ? 'Nothing is saved yet.' : 'You have unsaved changes.'}</span>
              {aside?.(document)}
              {!createLabel && <Button onClick={discard}>Discard</Button>}
              <Button type="submit" tone="primary" busy={submit.isPending}>
                {createLabel ?? 'Save'}
              </Button>
            </div>
          </div>
        )}
      </Draft>
    </form>
  );
}
