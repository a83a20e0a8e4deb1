import { useTenant } from '../api/queries.ts';
import { AuditTab } from '../features/access/audit-tab.tsx';
import { KeysTab, newKeyButton } from '../features/access/keys-tab.tsx';
import { inviteButton, MembersTab } from '../features/access/members-tab.tsx';
import { serviceAccounts } from '../features/access/service-accounts.tsx';
import { calendars } from '../features/jobs/calendars.tsx';
import { environments } from '../features/jobs/environments.tsx';
import { UsageTab } from '../features/usage/usage-tab.tsx';
import { GeneralTab } from '../features/workspace/general-tab.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { type ListedDefinition, NewButton, ResourceList, type ResourceType } from '../ui/forms/resource-list.tsx';
import { Page, useTabs } from '../ui/page.tsx';
import { useHasRole } from '../ui/roles.tsx';
import { settingsTabs } from './shell/navigation.ts';

const resourceTab = <Row extends ListedDefinition>(resource: ResourceType<Row>) => ({
  content: <ResourceList key={resource.collection} resource={resource} />,
  action: <NewButton resource={resource} />,
});

export default function SettingsPage() {
  const tenant = useTenant();
  const [tab, tabs] = useTabs({ ...settingsTabs, audit: useHasRole('admin') && settingsTabs.audit });
  const { content, action } = {
    general: { content: <Loaded query={tenant}>{(found) => <GeneralTab tenant={found} />}</Loaded>, action: null },
    usage: { content: <UsageTab />, action: null },
    members: { content: <MembersTab />, action: inviteButton },
    'service-accounts': resourceTab(serviceAccounts),
    keys: { content: <KeysTab />, action: newKeyButton },
    environments: resourceTab(environments),
    calendars: resourceTab(calendars),
    audit: { content: <AuditTab />, action: null },
  }[tab];
  return (
    <Page title="Settings" tabs={tabs} actions={action}>
      {content}
    </Page>
  );
}
