import { api } from '../../api/client.ts';
import { isNotFound } from '../../api/errors.ts';
import { useFullList } from '../../api/queries.ts';
import { Button } from '../button.tsx';
import { closeDialog, Dialog, showDialog } from '../dialog.tsx';
import { confirmDelete } from '../forms/confirm.tsx';
import { QueryTable } from '../query-table.tsx';
import { useHasRole } from '../roles.tsx';
import { pluralize } from '../text/numbers.ts';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';
import { confirmReplace, type DraftEditor, listNames } from './replace-draft.tsx';

/** An action that loads the earlier draft of a given revision into the editor. */
export const useBringBack = (editor: DraftEditor) =>
  useAction(async (revision: string) => {
    const { kind, name } = editor;
    const { definition } = await api.call('GET /earlier-drafts/{kind}/{name}/{revision}', { kind, name, revision });
    closeDialog();
    confirmReplace(editor, { title: 'Replace the draft?', submitLabel: 'Replace it' }, () =>
      editor.bringBack(definition),
    );
  });

function EarlierDrafts(editor: DraftEditor) {
  const { kind, name } = editor;
  const list = useFullList('GET /earlier-drafts/{kind}/{name}', { kind, name });
  const bringBack = useBringBack(editor);
  const count = list.data?.length ?? 0;
  const removeAll = () =>
    confirmDelete(
      pluralize(count, 'earlier draft'),
      `Nobody can bring them back afterwards. The ${kind} and its present draft stay.`,
      () => api.call('DELETE /earlier-drafts/{kind}/{name}', { kind, name }),
    );
  return (
    <Dialog
      title="Earlier drafts"
      description="Bringing one back replaces what is in the editor."
      size="medium"
      footer={useHasRole('admin') && count > 0 && <Button onClick={removeAll}>Delete all…</Button>}
    >
      <QueryTable
        query={isNotFound(list.error) ? { ...list, data: [], error: null } : list}
        label="Earlier drafts"
        empty={<p className="muted">No draft of this {kind} has been replaced or discarded.</p>}
        getKey={({ revision }) => revision}
        columns={[
          { head: 'Work by', className: 'grow', cell: ({ authors }) => listNames(authors) || 'Not recorded' },
          { head: 'When', className: 'number', cell: ({ savedAt }) => <Time at={savedAt} /> },
        ]}
        actions={({ revision }) => <Button onClick={() => bringBack.mutate(revision)}>Bring back</Button>}
      />
    </Dialog>
  );
}

export const showEarlierDrafts = (editor: DraftEditor) => showDialog(<EarlierDrafts {...editor} />);
