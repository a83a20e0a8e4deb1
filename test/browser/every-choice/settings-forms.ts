import { goTo, via } from './walk.ts';

const resource = (source, path, noun, more) => ({
  name: `New ${noun}`,
  sources: ['ui/forms/resource-list.tsx', source],
  open: via(path, `New ${noun}`),
  ...more,
});

/** A dialog about a member who owns a job. */
const leaving = (item) => ({
  name: item,
  sources: ['features/access/leaving-dialogs.tsx'],
  async open(page, { tenant, name }) {
    const owner = `${name}@example.com`;
    await tenant.put(`/members/${owner}`, { role: 'editor' });
    await tenant.put(`/jobs/${name}`, { owner, steps: { join: { type: 'logic' } } });
    await page.reload();
    await via('/settings?tab=members', `More for ${owner}`, item)(page);
  },
});

export const settingsForms = [
  resource('features/connections/connection-fields.tsx', '/connections', 'connection', {
    needs: [[/^Secret access key/, 'Access key ID = …']],
    samples: () => ({
      Bucket: 'sales',
      Endpoint: 'https://s3.example.com',
      'Base URL': 'https://api.example.com/',
      'Tenant URL': 'https://qlik.example.com',
      'Webhook URL': 'https://hooks.example.com/a',
      Host: 'db.example.com',
      'Host key': `SHA256:${'A'.repeat(43)}`,
      Headers: 'Accept: text/csv',
      'Secret headers': 'X-Api-Key: secret',
      Paging: 'type: link-header',
    }),
  }),
  resource('features/connections/events-page.tsx', '/events', 'Event', {
    samples: () => ({ 'Check every': '5m' }),
  }),
  resource('features/jobs/calendars.tsx', '/settings?tab=calendars', 'calendar', {
    samples: () => ({ Holidays: '2027-03-26 Good Friday' }),
  }),
  resource('features/jobs/environments.tsx', '/settings?tab=environments', 'environment'),
  resource('features/access/service-accounts.tsx', '/settings?tab=service-accounts', 'service account'),
  {
    name: 'Invite a member',
    sources: ['features/access/members-tab.tsx'],
    open: via('/settings?tab=members', 'Invite'),
    samples: (name) => ({ Email: `${name}@example.com` }),
  },
  leaving('Hand over their jobs'),
  leaving('Remove'),
  {
    name: 'New key',
    sources: ['features/access/keys-tab.tsx'],
    open: via('/settings?tab=keys', 'New key'),
    samples: () => ({ 'Only for launching these jobs': 'child', Expires: '2099-01-01T00:00' }),
  },
  {
    name: 'Warning at 80%',
    sources: ['features/usage/usage-warning.tsx'],
    root: 'main form',
    async open(page, { tenant }) {
      await tenant.put('/usage/notifications', {});
      await page.goto('/settings?tab=usage');
    },
  },
  {
    name: 'General',
    sources: ['features/workspace/general-tab.tsx'],
    root: 'main form',
    async open(page) {
      await goTo(page, '/settings');
      await page.getByLabel('Time zone').fill('Asia/Tokyo');
    },
  },
  {
    name: 'New workspace',
    sources: ['routes/operator-page.tsx'],
    isForOperator: true,
    open: (page) => page.getByRole('button', { name: 'New workspace' }).click(),
    samples: () => ({ 'Storage in GB': '2' }),
  },
];
