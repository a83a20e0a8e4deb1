import { AuditTab } from '../access/audit-tab.tsx';
import { KeysTab, newKeyButton } from '../access/keys-tab.tsx';
import { inviteButton, MembersTab } from '../access/members-tab.tsx';
import { useMay } from '../access/rights.tsx';
import { serviceAccounts } from '../access/service-accounts.tsx';
import { useTenant } from '../api/queries.ts';
import { Loaded } from '../ui/feedback.tsx';
import { Page, useTabs } from '../ui/page.tsx';
import { UsageTab } from '../usage/usage-tab.tsx';
import { calendars } from './calendars.tsx';
import { Definitions, type Kind, NewButton } from './definitions.tsx';
import { environments } from './environments.tsx';
import { GeneralTab } from './general-tab.tsx';

const listOf = <Definition extends object>(kind: Kind<Definition>) => ({
  content: <Definitions key={kind.collection} kind={kind} />,
  action: <NewButton kind={kind} />,
});

export default function SettingsPage() {
  const tenant = useTenant();
  const [tab, tabs] = useTabs({
    general: 'General',
    usage: 'Usage',
    members: 'Members',
    'service-accounts': 'Service accounts',
    keys: 'Keys',
    environments: 'Environments',
    calendars: 'Calendars',
    audit: useMay('admin') && 'Audit log',
  });
  const { content, action } = {
    general: { content: <Loaded query={tenant}>{(found) => <GeneralTab tenant={found} />}</Loaded>, action: null },
    usage: { content: <UsageTab />, action: null },
    members: { content: <MembersTab />, action: inviteButton },
    'service-accounts': listOf(serviceAccounts),
    keys: { content: <KeysTab />, action: newKeyButton },
    environments: listOf(environments),
    calendars: listOf(calendars),
    audit: { content: <AuditTab />, action: null },
  }[tab];
  return (
    <Page title="Settings" tabs={tabs} actions={action}>
      {content}
    </Page>
  );
}
