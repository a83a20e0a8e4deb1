import type { JobAlertKind, Recipient } from '../../../core/model/notification.ts';
import { useFullList, useNames } from '../../api/queries.ts';
import { labelOptions, SelectField, TextField, toOptions } from './fields.tsx';
import { ListField } from './list-field.tsx';

const eventLabels: Record<JobAlertKind, string> = {
  errors: 'Errors',
  success: 'Success',
  recovery: 'Recovery',
  deadline: 'A missed deadline',
  chain: 'Chain alerts',
  approval: 'A request for approval',
};

/** Edits a list of recipients. With `withEvent`, each recipient also has a dropdown for when to notify them. */
export function RecipientFields({ at, withEvent }: { at: string; withEvent?: boolean }) {
  const members = useNames('members');
  const channels = (useFullList('GET /connections').data ?? []).flatMap(({ name, definition }) =>
    'webhookUrl' in definition ? name : [],
  );
  const defaults = withEvent ? { on: 'errors' } : {};
  const additions = {
    Email: { ...defaults, email: '' },
    'Slack, Teams or webhook': { ...defaults, connection: channels[0] ?? '' },
  };
  const isNonMember = (email: string) => email.includes('@') && !members.includes(email.toLowerCase());
  return (
    <ListField<Recipient> at={at} noun="recipient" borderless additions={additions}>
      {({ email }) => (
        <>
          {withEvent && <SelectField at="on" label="On" options={labelOptions(eventLabels)} />}
          {email === undefined ? (
            <SelectField
              at="connection"
              label="Send to"
              wide
              options={toOptions(channels)}
              hint={channels.length === 0 ? 'First add such a connection on the Connections page.' : undefined}
            />
          ) : (
            <TextField
              at="email"
              label="Email"
              type="email"
              required
              wide
              suggestions={members}
              hint={
                isNonMember(email)
                  ? 'This is not a member, and only members get mail. Invite them in Settings.'
                  : undefined
              }
            />
          )}
        </>
      )}
    </ListField>
  );
}
