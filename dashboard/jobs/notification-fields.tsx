import type { Notification } from '../../core/model/notification.ts';
import { optionsOf, SelectField, TextField } from '../forms/fields.tsx';
import { ListField } from '../forms/list-field.tsx';

const occasions = {
  errors: 'Errors',
  success: 'Success',
  recovery: 'Recovery',
  deadline: 'A missed deadline',
  chain: 'Chain alerts',
};

export const NotificationFields = () => (
  <ListField<Notification>
    at="notifications"
    noun="notification"
    bare
    additions={{ Email: { on: 'errors', email: '' } }}
  >
    {() => (
      <>
        <SelectField at="on" label="On" options={optionsOf(occasions)} />
        <TextField at="email" label="Email" type="email" required />
      </>
    )}
  </ListField>
);
