import { post } from '../api/request.ts';
import { FormDialog } from '../forms/form-dialog.tsx';
import { toast } from '../ui/toasts.tsx';
import { NewPasswordField, PasswordField } from './door-form.tsx';

async function change(given: object) {
  await post(['auth', 'change-password'], given);
  toast('Your password is changed.');
}

export default function PasswordDialog() {
  return (
    <FormDialog title="Change your password" submitLabel="Change it" onSubmit={change}>
      <PasswordField at="current" label="Current password" />
      <NewPasswordField />
    </FormDialog>
  );
}
