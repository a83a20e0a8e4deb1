import { ArrowRightLeft, Crown, Mail, Pencil, Trash2, UserPlus, Users } from 'lucide-react';
import type { Rights } from '../../../core/model/access.ts';
import { api, createOnly, type Item, readTagged } from '../../api/client.ts';
import { useFullList } from '../../api/queries.ts';
import type { Listed } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { Fields, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog, type Submission } from '../../ui/forms/form-dialog.tsx';
import { FieldScope } from '../../ui/forms/form-state.tsx';
import { MenuItem, MenuSeparator, MoreMenu } from '../../ui/menu.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { RequireRole, roleLabels, useMe } from '../../ui/roles.tsx';
import { Badge } from '../../ui/state.tsx';
import { shortDay } from '../../ui/text/time.ts';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { invite } from './invite.tsx';
import { HandOverDialog, RemoveMemberDialog } from './leaving-dialogs.tsx';
import { connectionAccessText, RightsFields } from './rights-fields.tsx';

type Member = Listed<Rights>;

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

const confirmTransferWorkspace = (to: string) =>
  confirmAction({
    title: `Make ${to} the owner?`,
    description: 'They become an owner of this workspace, and you an admin. Only an owner can give it back.',
    submitLabel: 'Transfer ownership',
    danger: true,
    onSubmit: () =>
      api.call('POST /tenant/transfer', { body: { to } }).then(() => toast(`${to} now owns this workspace.`)),
  });

function invitationText({ joined, invitedUntil }: Item<'GET /members'>) {
  if (joined) return undefined;
  if (!invitedUntil) return 'Has no invitation';
  return `${Date.parse(invitedUntil) > Date.now() ? 'Invited until' : 'The invitation expired on'} ${shortDay(invitedUntil)}`;
}

function MemberMenu({ member }: { member: Item<'GET /members'> }) {
  const { name, definition, joined, invitedUntil } = member;
  const isMe = name === useMe().data?.name;
  const inviteAgain = useAction(invite);
  // Only an owner may change, invite or remove an owner.
  const minRole = definition.role === 'owner' ? 'owner' : 'admin';
  return (
    <MoreMenu label={`More for ${name}`} minRole="admin">
      <MenuItem label="Change the role…" icon={Pencil} minRole={minRole} onSelect={() => showMemberDialog(member)} />
      {!joined && (
        <MenuItem
          label={invitedUntil ? 'Invite again' : 'Send an invitation'}
          icon={Mail}
          minRole={minRole}
          onSelect={() => inviteAgain.mutate(name)}
        />
      )}
      <MenuItem
        label="Hand over their jobs…"
        icon={ArrowRightLeft}
        onSelect={() => showDialog(<HandOverDialog name={name} />)}
      />
      {joined && !isMe && (
        <MenuItem
          label="Transfer ownership…"
          icon={Crown}
          minRole="owner"
          onSelect={() => confirmTransferWorkspace(name)}
        />
      )}
      <RequireRole minRole={minRole}>
        <MenuSeparator />
        <MenuItem
          label="Remove…"
          icon={Trash2}
          danger
          onSelect={() => showDialog(<RemoveMemberDialog name={name} />)}
        />
      </RequireRole>
    </MoreMenu>
  );
}

export const inviteButton = (
  <Button tone="primary" icon={UserPlus} minRole="admin" onClick={() => showMemberDialog()}>
    Invite
  </Button>
);

export function MembersTab() {
  const me = useMe().data;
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
          cell: (member) => (
            <>
              <div className="line">
                <b className="clip">{member.name}</b>
                {member.name === me?.name ? (
                  <Badge>You</Badge>
                ) : (
                  !member.joined && <Badge tone="warn">Not joined</Badge>
                )}
              </div>
              <div className="subtitle clip">{invitationText(member)}</div>
            </>
          ),
        },
        { head: 'Role', cell: ({ definition }) => roleLabels[definition.role] },
        { head: 'Connections', className: 'muted hide-sm', cell: ({ definition }) => connectionAccessText(definition) },
      ]}
      actions={(member) => <MemberMenu member={member} />}
    />
  );
}
