import { KeyRound, Plus, Trash2 } from 'lucide-react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import type { KeyRequest } from '../../../core/model/access.ts';
import { api } from '../../api/client.ts';
import { useFullList, useNames } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { CommaListField, Fields, InstantField, SelectField, TextField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { ResourceField } from '../../ui/forms/resource-field.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { RequireRole, roleLabels, useMe, useRoleOptions } from '../../ui/roles.tsx';
import { showSecret } from '../../ui/secret-dialog.tsx';
import { Badge } from '../../ui/state.tsx';
import { listNames } from '../../ui/text/labels.ts';
import { Time, useNow } from '../../ui/time.tsx';

async function createKey(values: KeyRequest) {
  const { id, secret } = await api.call('POST /keys', { body: values });
  showSecret('Copy the key now', `It is not shown again. Its id, for trading it for a token, is ${id}.`, secret);
}

const NewKeyDialog = () => (
  <FormDialog title="New key" submitLabel="Create" onSubmit={createKey}>
    <Fields>
      <TextField at="name" label="Name" required full placeholder="What will use it" />
      <RequireRole minRole="admin">
        <ResourceField at="serviceAccount" label="Holder" collection="service-accounts" unset="Me" />
      </RequireRole>
      <SelectField at="role" label="Role" options={useRoleOptions()} unset="The holder's" />
      <CommaListField
        at="jobs"
        label="Only for launching these jobs"
        placeholder="No such limit"
        hint="Such a key cannot sign in to the portal."
        suggestions={useNames('jobs')}
        full
      />
      <InstantField at="expiresAt" label="Expires" hint="Leave it empty for never." full />
    </Fields>
  </FormDialog>
);

export const newKeyButton = (
  <Button tone="primary" icon={Plus} onClick={() => showDialog(<NewKeyDialog />)}>
    New key
  </Button>
);

type Key = ApiResponse<'Key'>;

const descendantsOf = (key: Key, all: Key[]): Key[] =>
  all.filter(({ madeBy }) => madeBy === key.id).flatMap((child) => [child, ...descendantsOf(child, all)]);

function confirmRevoke(key: Key, all: Key[], ownKey: string | undefined) {
  const descendants = descendantsOf(key, all);
  const signsOut = [key, ...descendants].some(({ id }) => id === ownKey);
  const sentences = [
    'Whatever uses it loses access at once.',
    descendants.length > 0 &&
      `The keys that were made with it are revoked too: ${listNames(descendants.map(({ name }) => name))}.`,
    signsOut && 'You will be signed out.',
  ];
  confirmAction({
    title: `Revoke ${key.name}?`,
    description: sentences.filter(Boolean).join(' '),
    submitLabel: 'Revoke',
    danger: true,
    onSubmit: () => api.call('DELETE /keys/{id}', { id: key.id, query: { keepOwner: true } }),
  });
}

export function KeysTab() {
  const ownKey = useMe().data?.key;
  const keys = useFullList('GET /keys');
  const now = useNow(20_000);
  return (
    <QueryTable
      query={keys}
      empty={
        <Empty icon={KeyRound} title="You have no keys">
          A key lets a script or an outside system use the <a href="/reference">API</a> with your rights, or fewer.
        </Empty>
      }
      label="Keys"
      getKey={({ id }) => id}
      columns={[
        {
          head: 'Key',
          className: 'grow wrap',
          cell: ({ id, name, holder, jobs, expiresAt }) => (
            <>
              <div className="line">
                <b className="clip">{name}</b>
                {id === ownKey && <Badge>In use here</Badge>}
                {expiresAt && Date.parse(expiresAt) <= now && <Badge tone="warn">Expired</Badge>}
              </div>
              <div className="subtitle">
                Held by {holder}
                {jobs && `, only for launching ${jobs.join(', ')}`}
              </div>
            </>
          ),
        },
        { head: 'Role', cell: ({ effectiveRole }) => roleLabels[effectiveRole] },
        { head: 'Last used', className: 'muted hide-sm', cell: ({ lastUsedAt }) => <Time at={lastUsedAt} /> },
        {
          head: 'Expires',
          className: 'muted hide-sm',
          cell: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : 'Never'),
        },
      ]}
      actions={(key) => (
        <IconButton
          minRole={key.effectiveRole}
          icon={Trash2}
          label={`Revoke ${key.name}`}
          onClick={() => confirmRevoke(key, keys.data!, ownKey)}
        />
      )}
    />
  );
}
