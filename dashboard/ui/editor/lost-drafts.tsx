import { type ReactNode, useEffect } from 'react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import type { DraftKind } from '../../../core/model/draft.ts';
import { api } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import { Button } from '../button.tsx';
import { Notice } from '../feedback.tsx';
import { CanvasLink, ProjectLink } from '../links.tsx';
import { useHasRole } from '../roles.tsx';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';
import { useBringBack } from './earlier-drafts.tsx';
import type { DraftEditor } from './replace-draft.tsx';

// These notices tell a user that somebody else has replaced or discarded a draft with their work in it.

function useLostDrafts(kind: DraftKind) {
  const { data = [] } = useFullList('GET /lost-drafts');
  return useHasRole('editor') ? data.filter((lost) => lost.kind === kind) : [];
}

function LostNotice({ lost, of, action }: { lost: ApiResponse<'LostDraft'>; of?: ReactNode; action?: ReactNode }) {
  const dismiss = useAction(() => api.call('DELETE /lost-drafts/{revision}', { revision: lost.revision }));
  const actions = (
    <>
      {action}
      <Button onClick={() => dismiss.mutate()}>Dismiss</Button>
    </>
  );
  return (
    <Notice tone="warn" action={actions}>
      <p>
        {lost.replacedBy ?? 'Somebody'} replaced or discarded your draft{of} <Time at={lost.replacedAt} />. It is kept
        under Earlier drafts.
      </p>
    </Notice>
  );
}

export function LostDraftNotice({ editor }: { editor: DraftEditor }) {
  const bringBack = useBringBack(editor);
  const losses = useLostDrafts(editor.kind).filter(({ name }) => name === editor.name);
  const newest = losses[0]?.revision;
  const { refetch } = editor;
  // Otherwise the editor would go on saying that the lost draft is saved.
  useEffect(() => void (newest && refetch()), [newest, refetch]);
  return losses.map((lost) => (
    <LostNotice
      key={lost.revision}
      lost={lost}
      action={<Button onClick={() => bringBack.mutate(lost.revision)}>Bring mine back</Button>}
    />
  ));
}

/** The same notices for a list page, where each links to its editor. */
export function LostDraftList({ kind }: { kind: DraftKind }) {
  const EditorLink = kind === 'job' ? CanvasLink : ProjectLink;
  return useLostDrafts(kind).map((lost) => (
    <LostNotice
      key={lost.revision}
      lost={lost}
      of={
        <>
          {' '}
          of <EditorLink name={lost.name} className="link" />
        </>
      }
    />
  ));
}
