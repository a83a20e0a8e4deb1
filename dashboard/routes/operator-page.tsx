import { Building2, Ellipsis, KeyRound, LogOut, Pencil, Plus, Trash2 } from 'lucide-react';
import { editableTenantSettings } from '../../core/model/editable-settings.ts';
import type { TenantSettings } from '../../core/model/tenant.ts';
import { signOut } from '../api/account.ts';
import { api, type Item, readTagged } from '../api/client.ts';
import { useFullList, useGet } from '../api/queries.ts';
import { Mailbox, useMailbox } from '../features/notifications/mailbox.tsx';
import { confirmErase } from '../features/workspace/erase-dialog.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { DialogOutlet, showDialog } from '../ui/dialog.tsx';
import { Empty } from '../ui/feedback.tsx';
import { TextFilter, useUrlParams } from '../ui/filters.tsx';
import { confirmAction } from '../ui/forms/confirm.tsx';
import { Fields, NumberField, ParsedField, TextField, ZoneField } from '../ui/forms/fields.tsx';
import { FormDialog, type Submission } from '../ui/forms/form-dialog.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { Page, useTabs } from '../ui/page.tsx';
import { QueryTable } from '../ui/query-table.tsx';
import { showSecret } from '../ui/secret-dialog.tsx';
import { RowButton } from '../ui/table.tsx';
import { includesText } from '../ui/text/labels.ts';
import { Time } from '../ui/time.tsx';
import { Toasts, toast } from '../ui/toasts.tsx';

const gigabytesFormat = {
  write: (bytes: number) => String(bytes / 1e9),
  read: (text: string) => (Number.isFinite(Number(text)) ? Math.round(Number(text) * 1e9) : -1),
};

const fields = (
  <Fields>
    <TextField at="name" label="Name" required />
    <ZoneField at="timeZone" label="Time zone" placeholder="UTC" />
    <NumberField at="slots" label="Run slots" min={1} placeholder="4" />
    <NumberField at={['guardrails', 'daily']} label="Runs a day" min={0} placeholder="No limit" />
    <NumberField at={['guardrails', 'weekly']} label="Runs a week" min={0} placeholder="No limit" />
    <NumberField at={['guardrails', 'monthly']} label="Runs a month" min={0} placeholder="No limit" />
    <ParsedField
      at={['limits', 'storageBytes']}
      label="Storage in GB"
      placeholder="No limit"
      format={gigabytesFormat}
    />
    <NumberField at={['limits', 'requestsPerMinute']} label="Requests a minute" min={1} placeholder="1200000" />
  </Fields>
);

const showOwnerLink = (title: string, key: string) =>
  showSecret(
    title,
    "Send this link to its owner. It signs in with the owner's key, and is not shown again.",
    `${location.origin}/#key=${key}`,
  );

async function createTenant(values: TenantSettings) {
  const { apiKey } = await api.call('POST /tenants', { body: values });
  showOwnerLink(`${values.name} is ready`, apiKey);
}

function EditDialog({ id }: { id: string }) {
  const { data, isFetchedAfterMount, isFetching } = useGet('GET /tenants/{id}', { id });
  // The form keeps the values that it opens with, so it waits for a copy that is being refreshed.
  if (!data || (isFetching && !isFetchedAfterMount)) return null;
  // A PATCH leaves an omitted setting unchanged, so a cleared field is sent as null.
  const save = (values: TenantSettings, { headers }: Submission) =>
    api.call('PATCH /tenants/{id}', {
      id,
      headers,
      body: {
        timeZone: null,
        slots: null,
        ...values,
        guardrails: { daily: null, weekly: null, monthly: null, ...values.guardrails },
        limits: { storageBytes: null, requestsPerMinute: null, ...values.limits },
      },
    });
  return (
    <FormDialog<TenantSettings>
      title={`Edit ${data.name}`}
      size="medium"
      initial={editableTenantSettings(data)}
      stored={{ what: 'workspace', read: () => readTagged('GET /tenants/{id}', { id }, editableTenantSettings) }}
      submitLabel="Save"
      onSubmit={save}
    >
      {fields}
    </FormDialog>
  );
}

type Listed = Item<'GET /tenants'>;

const confirmNewKey = ({ id, name }: Listed) =>
  confirmAction({
    title: `Issue an owner's key for ${name}?`,
    description:
      "Use this when its owners cannot sign in. The key gives full access, and the workspace's audit log records that you issued it. Other keys keep working.",
    submitLabel: 'Issue the key',
    async onSubmit() {
      showOwnerLink(`A new key for ${name}`, (await api.call('POST /tenants/{id}/keys', { id })).secret);
    },
  });

function WorkspaceMenu({ tenant }: { tenant: Listed }) {
  const { id, name } = tenant;
  async function erase(typed: string) {
    if (typed !== name) throw new Error("To erase the workspace permanently, give the workspace's name exactly.");
    await api.call('DELETE /tenants/{id}', { id });
    toast(`Erased ${name}.`);
  }
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}>
      <MenuItem label="Edit…" icon={Pencil} onSelect={() => showDialog(<EditDialog id={id} />)} />
      <MenuItem label="Issue an owner's key…" icon={KeyRound} onSelect={() => confirmNewKey(tenant)} />
      <MenuItem label="Erase…" icon={Trash2} danger onSelect={() => confirmErase(name, erase, `Its id is ${id}.`)} />
    </Menu>
  );
}

const actions = (
  <>
    <Button tone="quiet" icon={LogOut} onClick={signOut}>
      Sign out
    </Button>
    <Button
      tone="primary"
      icon={Plus}
      onClick={() =>
        showDialog(
          <FormDialog title="New workspace" size="medium" submitLabel="Create" onSubmit={createTenant}>
            {fields}
          </FormDialog>,
        )
      }
    >
      New workspace
    </Button>
  </>
);

/** The page for the service's operator, whose key can create, configure and erase workspaces but does not open them. */
export default function OperatorPage() {
  const [{ q }] = useUrlParams();
  const mails = useMailbox('GET /operator/mailbox');
  const [tab, tabs] = useTabs({ workspaces: 'Workspaces', mailbox: mails !== undefined && 'Mailbox' });
  const tenants = useFullList('GET /tenants');
  return (
    <div className="shell no-sidebar">
      <main>
        <Page title="Millrace operator" actions={actions} tabs={tabs}>
          {tab === 'mailbox' ? (
            <Mailbox mails={mails!} />
          ) : (
            <QueryTable
              query={tenants}
              empty={
                <Empty icon={Building2} title="No workspaces yet">
                  Create one for each team, and set its limits.
                </Empty>
              }
              header={<TextFilter label="Filter workspaces" />}
              filter={({ id, name }) => includesText(`${name} ${id}`, q)}
              label="Workspaces"
              getKey={({ id }) => id}
              columns={[
                {
                  head: 'Workspace',
                  className: 'grow',
                  cell: ({ id, name }) => (
                    <RowButton onClick={() => showDialog(<EditDialog id={id} />)}>{name}</RowButton>
                  ),
                },
                { head: 'Id', className: 'muted mono hide-sm', cell: ({ id }) => id },
                { head: 'Created', className: 'number muted', cell: ({ createdAt }) => <Time at={createdAt} /> },
              ]}
              actions={(tenant) => <WorkspaceMenu tenant={tenant} />}
            />
          )}
        </Page>
      </main>
      <DialogOutlet />
      <Toasts />
    </div>
  );
}
