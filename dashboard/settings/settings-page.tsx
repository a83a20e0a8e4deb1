import { useTenant } from '../api/queries.ts';
import { Loaded } from '../ui/feedback.tsx';
import { Page, useTabs } from '../ui/page.tsx';
import { UsageTab } from '../usage/usage-tab.tsx';
import { calendars } from './calendars.tsx';
import { Definitions, NewButton } from './definitions.tsx';
import { environments } from './environments.tsx';
import { GeneralTab } from './general-tab.tsx';

export default function SettingsPage() {
  const tenant = useTenant();
  const [tab, tabs] = useTabs({
    general: 'General',
    usage: 'Usage',
    environments: 'Environments',
    calendars: 'Calendars',
  });
  const action =
    tab === 'environments' ? <NewButton kind={environments} /> : tab === 'calendars' && <NewButton kind={calendars} />;
  return (
    <Page title="Settings" tabs={tabs} actions={action}>
      {tab === 'general' && <Loaded query={tenant}>{(found) => <GeneralTab tenant={found} />}</Loaded>}
      {tab === 'usage' && <UsageTab />}
      {tab === 'environments' && <Definitions kind={environments} />}
      {tab === 'calendars' && <Definitions kind={calendars} />}
    </Page>
  );
}
