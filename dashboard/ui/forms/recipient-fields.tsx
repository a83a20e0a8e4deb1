import type { ClipboardEvent } from 'react';
import type { JobAlertKind, Recipient } from '../../../core/model/notification.ts';
import { useFullList, useNames } from '../../api/queries.ts';
import { emailsIn } from '../text/lists.ts';
import { labelOptions, SelectField, TextField, toOptions } from './fields.tsx';
import { useField } from './form-state.tsx';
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
  const { value: recipients = [], set } = useField<Recipient[]>(at);
  /** A pasted list of addresses becomes one recipient for each. */
  function pasteEmails(event: ClipboardEvent, position: number) {
    const text = event.clipboardData.getData('text/plain').trim();
    const emails = [...new Set(emailsIn(text))];
    if (emails.length === 0 || emails[0] === text) return;
    event.preventDefault();
    set(recipients.toSpliced(position, 1, ...emails.map((email) => ({ ...recipients[position], email }))));
  }
  return (
    <ListField<Recipient> at={at} noun="recipient" borderless additions={additions}>
      {({ email }, position) => (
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
              onPaste={(event) => pasteEmails(event, position)}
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
