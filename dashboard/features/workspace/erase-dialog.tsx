import { showDialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';

/** Asks for the workspace's name, and passes what was typed to `erase`. */
export const confirmErase = (name: string, erase: (typedName: string) => Promise<unknown>, note: string) =>
  showDialog(
    <FormDialog
      title={`Erase ${name}?`}
      description={`Every dataset, file, project, job, run, key and membership is deleted for good. ${note}`}
      submitLabel="Erase everything"
      danger
      onSubmit={(values: { name: string }) => erase(values.name)}
    >
      <TextField at="name" label="The workspace's name, to confirm" required />
    </FormDialog>,
  );
