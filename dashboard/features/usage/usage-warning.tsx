import type { UsageNotifications } from '../../../core/model/notification.ts';
import { api, readTagged } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { useField } from '../../ui/forms/form-state.tsx';
import { PageForm, Section } from '../../ui/forms/page-form.tsx';
import { RecipientFields } from '../../ui/forms/recipient-fields.tsx';
import { toast } from '../../ui/toasts.tsx';

function DefaultRecipientsNote() {
  const { value } = useField<UsageNotifications['recipients']>('recipients');
  return (
    !value?.length && (
      <p className="muted">
        {value ? 'Nobody is warned.' : 'With nobody listed, the owners and admins are warned by email.'}
      </p>
    )
  );
}

export function UsageWarning() {
  const { data } = useGet('GET /usage/notifications');
  return (
    data && (
      <PageForm
        saved={data}
        stored={{ what: 'list of recipients', read: () => readTagged('GET /usage/notifications', {}, (all) => all) }}
        minRole="admin"
        actions={{
          Save: (body, { headers }) =>
            api.call('PUT /usage/notifications', { body, headers }).then(() => toast('Saved who is warned.')),
        }}
      >
        <Section title="Warning at 80%" about="Sent with a forecast when most of a limit is used.">
          <DefaultRecipientsNote />
          <RecipientFields at="recipients" />
        </Section>
      </PageForm>
    )
  );
}
