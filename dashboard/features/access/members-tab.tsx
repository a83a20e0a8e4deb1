import { ArrowRightLeft, Crown, Mail, Pencil, Trash2, UserPlus, Users } from 'lucide-react';
import type { Rights } from '../../../core/model/access.ts';
import { api, createOnly, readTagged } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import type { Listed } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog, type Submission } from '../../ui/forms/form-dialog.tsx';
import { FieldScope } from '../../ui/forms/form-state.tsx';
import { ResourceField } from '../../ui/forms/resource-field.tsx';
import { MenuItem, MenuSeparator, MoreMenu } from '../../ui/menu.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { roleLabels, useMe } from '../../ui/roles.tsx';
import { showSecret } from '../../ui/secret-dialog.tsx';
import { Badge } from '../../ui/state.tsx';
import { shortTime } from '../../ui/text/time.ts';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { connectionAccessText, RightsFields } from './rights-fields.tsx';

type Member = Listed<Rights> & { joined?: boolean };

async function invite(email: string) {
  const { link, expiresAt } = await api.call('POST /members/{name}/invitation', { name: email });
  const expiry = `It works until ${shortTime(expiresAt)}.`;
  if (link) showSecret('The invitation is ready', `Send this link to ${email}. ${expiry}`, link);
  else toast(`The invitation was mailed to ${email}. ${expiry}`);
}

function showMemberDialog(member?: Member) {
  async function save({ name, definition }: Member, { headers }: Submission) {
    if (member) return api.call('PUT /members/{name}', { name, body: definition, headers });
    const email = name.trim().toLowerCase();
    await api.call('PUT /members/{name}', { name: email, body: definition, headers: createOnly });
    await invite(email);
  }
  showDialog(
    <FormDialog<Member>
      title={member ? `Edit ${member.name}` : 'Invite a member'}
      initial={member ?? { name: '', definition: { role: 'viewer' } }}
      stored={
        member && {
          what: 'member',
          read: () => readTagged('GET /members/{name}', member, (definition) => ({ ...member, definition })),
        }
      }
      errorsUnder={['definition']}
      submitLabel={member ? 'Save' : 'Invite'}
      onSubmit={save}
    >
      <Fields>
        {!member && <TextField at="name" label="Email" type="email" required full />}
        <FieldScope at="definition">
          <RightsFields />
        </FieldScope>
      </Fields>
    </FormDialog>,
  );
}

const showTransferJobs = (name: string) =>
  showDialog(
    <FormDialog
      title={`Hand over the jobs of ${name}`}
      submitLabel="Hand over"
      onSubmit={(values: { to: string }) =>
        api
          .call('POST /members/{name}/transfer', { name, body: values })
          .then(() => toast('The jobs have a new owner.'))
      }
    >
      <ResourceField at="to" label="New owner" collection="members" />
    </FormDialog>,
  );

const confirmTransferWorkspace = (to: string) =>
  confirmAction({
    title: `Make ${to} the owner?`,
    description: 'They become an owner of this workspace, and you an admin. Only an owner can give it back.',
    submitLabel: 'Transfer ownership',
    danger: true,
    onSubmit: () =>
      api.call('POST /tenant/transfer', { body: { to } }).then(() => toast(`${to} now owns this workspace.`)),
  });

const confirmRemove = (name: string) =>
  confirmAction({
    title: `Remove ${name}?`,
    description: 'They lose access at once, and their keys stop working. Their jobs keep running.',
    submitLabel: 'Remove',
    danger: true,
    onSubmit: () => api.call('DELETE /members/{name}', { name }),
  });

export const inviteButton = (
  <Button tone="primary" icon={UserPlus} minRole="admin" onClick={() => showMemberDialog()}>
    Invite
  </Button>
);

export function MembersTab() {
  const me = useMe().data;
  const inviteAgain = useAction(invite);
  return (
    <QueryTable
      query={useFullList('GET /members')}
      empty={
        <Empty icon={Users} title="No members yet">
          So far this workspace is reached only with keys. Invite people, yourself first, so that they can sign in and
          be notified.
        </Empty>
      }
      label="Members"
      getKey={({ name }) => name}
      columns={[
        {
          head: 'Member',
          className: 'grow',
          cell: ({ name, joined }) => (
            <div className="line">
              <b className="clip">{name}</b>
              {name === me?.name ? <Badge>You</Badge> : !joined && <Badge tone="warn">Not joined</Badge>}
            </div>
          ),
        },
        { head: 'Role', cell: ({ definition }) => roleLabels[definition.role] },
        { head: 'Connections', className: 'muted hide-sm', cell: ({ definition }) => connectionAccessText(definition) },
      ]}
      actions={(member) => (
        <MoreMenu label={`More for ${member.name}`} minRole="admin">
          <MenuItem label="Change the role…" icon={Pencil} onSelect={() => showMemberDialog(member)} />
          {!member.joined && (
            <MenuItem label="Invite again" icon={Mail} onSelect={() => inviteAgain.mutate(member.name)} />
          )}
          <MenuItem
            label="Hand over their jobs…"
            icon={ArrowRightLeft}
            onSelect={() => showTransferJobs(member.name)}
          />
          {member.name !== me?.name && (
            <MenuItem
              label="Transfer ownership…"
              icon={Crown}
              minRole="owner"
              onSelect={() => confirmTransferWorkspace(member.name)}
            />
          )}
          <MenuSeparator />
          <MenuItem label="Remove…" icon={Trash2} danger onSelect={() => confirmRemove(member.name)} />
        </MoreMenu>
      )}
    />
  );
}
