import { useNavigate } from '@tanstack/react-router';
import { Trash2 } from 'lucide-react';
import { api } from '../../api/client.ts';
import { confirmDelete } from '../../ui/forms/confirm.tsx';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { MenuItem, MoreMenu } from '../../ui/menu.tsx';
import type { BrowseItem } from './source-fields.tsx';

/** Makes a folder inside `folder` of the inbox, and opens it. */
export function NewFolderDialog({ folder }: { folder: string }) {
  const navigate = useNavigate();
  async function create({ name = '' }: { name?: string }) {
    const path = folder + name.replace(/^\/+|\/+$/g, '');
    await api.call('PUT /folders/{connection}/{path}', { connection: 'inbox', path });
    await navigate({ to: '/files', search: { path } });
  }
  return (
    <FormDialog title={`New folder in inbox/${folder}`} submitLabel="Create" onSubmit={create}>
      <Fields>
        <TextField at="name" label="Folder name" required full />
      </Fields>
    </FormDialog>
  );
}

export function FolderActions({ connection, folder: { name, path } }: { connection: string; folder: BrowseItem }) {
  const confirmRemoval = () =>
    confirmDelete(name, 'Only an empty folder can be deleted.', () =>
      api.call('DELETE /folders/{connection}/{path}', { connection, path }),
    );
  return (
    <MoreMenu minRole="editor" label={`More for ${name}`}>
      <MenuItem label="Delete…" icon={Trash2} danger onSelect={confirmRemoval} />
    </MoreMenu>
  );
}
