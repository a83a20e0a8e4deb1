import { useNavigate } from '@tanstack/react-router';
import { api, createOnly } from '../../api/client.ts';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { ResourceField } from '../../ui/forms/resource-field.tsx';

export function NewProjectDialog({ base }: { base?: string }) {
  const navigate = useNavigate();
  async function save({ name, base }: { name: string; base?: string }) {
    await api.call('PUT /projects/{name}', { name, body: { base: base!, steps: [] }, headers: createOnly });
    await navigate({ to: '/projects/$name', params: { name } });
  }
  return (
    <FormDialog
      title="New project"
      description="Its steps clean, combine and reshape a dataset, which itself stays as it is."
      initial={{ name: '', base }}
      submitLabel="Create"
      onSubmit={save}
    >
      <Fields>
        <TextField at="name" label="Name" required full />
        <ResourceField at="base" label="Base dataset" collection="datasets" full />
      </Fields>
    </FormDialog>
  );
}
