import { afterAll, expect, test } from 'vitest';
import { clientWithKey, quickJob } from '../support/access.ts';
import { webServer } from '../support/loopback.ts';
import { signedInAs } from './people.ts';
import { clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const source = await webServer();
afterAll(source.close);
const { server, open, signIn } = portalForFile({ allowHosts: [`127.0.0.1:${source.port}`] });

const rowOf = (page, text) => page.getByRole('row').filter({ hasText: text });

test('the list, the page and the triggers of a job say that it will not fire, as soon as that is so', async () => {
  const tenant = await server.tenant();
  await tenant.put('/events/arrived', { connection: 'inbox', path: '*.csv' });
  await tenant.put('/jobs/load', { ...quickJob, triggers: [{ event: 'arrived' }] });
  const page = await signIn(tenant, '/schedules');
  await waitForText(rowOf(page, 'load'), 'On a trigger');
  await tenant.post('/tenant/deactivate', { reason: 'Moving house' });
  await waitForText(rowOf(page, 'load'), 'Will not fire');
  await waitForText(rowOf(page, 'load'), 'The workspace is deactivated: Moving house');
  await clickLink(page, 'load');
  await waitForText(page.locator('.page-title'), 'Will not fire');
  await clickLink(page, 'Triggers');
  await waitForText(rowOf(page, 'sees a file'), 'Will not fire');
  await tenant.post('/tenant/reactivate');
  await waitForText(rowOf(page, 'sees a file'), 'Waiting');
});

test('an Event shows that its connection fails, that it has recovered, and when it fired', async () => {
  const tenant = await server.tenant();
  let served = (response) => response.writeHead(404).end();
  source.routes.set('/orders.csv', (response) => served(response));
  await tenant.put('/connections/partner', { type: 'http', url: source.url });
  await tenant.put('/events/arrived', { connection: 'partner', path: 'orders.csv', every: '1s' });
  const page = await signIn(tenant, '/events');
  const row = rowOf(page, 'arrived');
  await waitForText(row, 'Watching');
  served = (response) => response.writeHead(401).end();
  await waitForText(row, 'Failing');
  await waitForText(row, '401');
  await clickLink(page, 'Overview');
  await waitForText(page, 'Event failing');
  await clickLink(page, 'arrived');
  served = (response) => response.end('n\n1\n');
  await waitForText(row, 'Watching');
  await waitForText(row, 'just now');
});

test('an Event on SFTP shows that it waits by default, and can be told not to', async () => {
  const tenant = await server.tenant();
  await tenant.put('/connections/drop', {
    type: 'sftp',
    host: '127.0.0.1',
    port: source.port,
    user: 'u',
    password: 'p',
  });
  const page = await signIn(tenant, '/events');
  await clickButton(page, 'New Event');
  await field(page, 'Name').fill('arrived');
  await field(page, 'Connection').selectOption('drop');
  await field(page, 'Path').fill('*.csv');
  await expect.poll(() => field(page, 'A file is ready').locator(':checked').textContent()).toMatch(/unchanged for 5s/);
  await field(page, 'A file is ready').selectOption('At once');
  await clickButton(page, 'Create');
  await waitForText(rowOf(page, 'arrived'), 'At once');
  expect((await tenant.get('/events/arrived')).readiness).toEqual({ type: 'at-once' });
});

test('typing into a saved secret replaces it', async () => {
  const tenant = await server.tenant();
  source.routes.set('/', (response) => response.end());
  await tenant.put('/connections/partner', { type: 'http', url: source.url, token: 'old-token' });
  const page = await signIn(tenant, '/connections?open=partner');
  await field(page, 'Bearer token').click();
  await page.keyboard.type('new-token');
  await clickButton(page.getByRole('dialog'), 'Test');
  await expect.poll(() => source.requests.map(({ headers }) => headers.authorization)).toContain('Bearer new-token');
});

test('jobs that use each other are deleted together', async () => {
  const tenant = await server.tenant();
  await tenant.put('/jobs/a', quickJob);
  await tenant.put('/jobs/b', { ...quickJob, triggers: [{ job: 'a' }] });
  const page = await signIn(tenant, '/schedules', { expectedStatuses: [409] });
  await field(page, 'Select all').check();
  await clickButton(page, 'Delete');
  await waitForText(page, 'with its versions and drafts');
  await clickButton(page.getByRole('dialog'), 'Delete');
  await waitForText(page, 'No jobs yet');
});

test('a backfill names the days with no file, leaves out future days, and can be dismissed once it has stopped', async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/2026-05-02.csv', 'n\n"open\n');
  const from = { connection: 'inbox', path: '{date}.csv' };
  await tenant.put('/jobs/days', {
    steps: { load: { type: 'import', dataset: 'days', mode: 'replace-date-range', from } },
  });
  const page = await signIn(tenant, '/jobs/days');
  await clickButton(page, 'More for days');
  await clickMenuItem(page, 'Backfill…');
  await field(page, 'To').fill('2099-01-01');
  await waitForText(page, 'days after today are left out');
  await field(page, 'From').fill('2026-05-01');
  await field(page, 'To').fill('2026-05-02');
  await waitForText(page, '1 day has no file: 2026-05-01.');
  await clickButton(page, 'Start the backfill');
  await waitForText(page, 'Backfill stopped');
  await waitForText(page, '1 day has no file: 2026-05-01.');
  await clickButton(page, 'Dismiss the backfill');
  await page.getByText('Backfill stopped').waitFor({ state: 'detached' });
});

test('the meters follow a changed limit, and say when it is reached', async () => {
  const tenant = await server.tenant({ guardrails: { monthly: 5 } });
  await tenant.put('/jobs/often', { ...quickJob, triggers: [{ every: '1h' }] });
  await tenant.run('often');
  const page = await signIn(tenant, '/schedules');
  const meter = page.locator('.meter').last();
  await waitForText(meter, 'of 5');
  await server.operator.patch(`/tenants/${tenant.id}`, { guardrails: { monthly: 1 } });
  await waitForText(meter, 'Limit reached');
});

test("a refresh's toast and breadcrumb say what is refreshed", async () => {
  const tenant = await server.tenant();
  await tenant.put('/jobs/report', quickJob);
  const page = await signIn(tenant, '/schedules');
  await clickButton(page, 'More for report');
  await clickMenuItem(page, 'Refresh with upstream');
  await waitForText(page, 'Refreshing report');
  await clickLink(page, 'View run');
  await waitForText(page.locator('.breadcrumb'), 'Refresh of report');
});

test('the zip is offered with what it holds and lacks, and erasing repeats what it lacks', async () => {
  const page = await signIn(await server.tenant(), '/settings');
  await waitForText(page, /The zip holds .*latest version/);
  const lacks = /no drafts, older versions .* run logs/;
  await waitForText(page, lacks);
  await clickButton(page, 'Erase the workspace…');
  await waitForText(page.getByRole('dialog'), lacks);
});

test("the audit log finds a revoked key's acts and a removed member's, and puts details into words", async () => {
  const tenant = await server.tenant();
  const script = await clientWithKey(tenant, { name: 'Nightly script' });
  await script.put('/members/ann%40example.com', { role: 'viewer' });
  await script.put('/members/ann%40example.com', { role: 'editor' });
  const leaver = 'leaver@example.com';
  const theirPage = await open('/schedules', await signedInAs(tenant, leaver, 'operator'));
  await tenant.put('/jobs/theirs', quickJob);
  await clickButton(theirPage, 'Add to Queue: theirs');
  await waitForText(theirPage, 'theirs is in the queue');
  await theirPage.close();
  for (const path of [`/members/${leaver}`, `/keys/${script.keyId}`])
    expect((await tenant.send('DELETE', path)).status).toBe(204);

  const page = await signIn(tenant, '/settings?tab=audit');
  const paths = () => page.locator('tbody .mono').allTextContents();
  const ann = ['/members/ann@example.com', '/members/ann@example.com'];
  await clickLink(page, 'What this key did');
  await expect.poll(paths).toEqual(ann);
  await waitForText(rowOf(page, 'Role: viewer → editor'), 'The key "Nightly script"');
  await clickButton(page, 'Clear filters');
  await clickButton(page, 'Who');
  await page.getByRole('menuitemcheckbox', { name: leaver }).click();
  await expect.poll(paths).toEqual(['/jobs/theirs/runs', expect.any(String)]);
  await clickButton(page, 'Clear filters');
  await field(page, 'Filter by name or path').fill('ann@');
  await expect.poll(paths).toEqual(ann);
});

test('the palette opens a page of the settings, and a connection', async () => {
  const tenant = await server.tenant();
  await tenant.put('/connections/partner', { type: 'http', url: source.url });
  const page = await signIn(tenant);
  async function choose(text, name) {
    await page.getByRole('button', { name: /^Search/ }).click();
    await page.getByRole('combobox').fill(text);
    await page.getByRole('option', { name }).click();
  }
  await choose('holidays', 'Calendars');
  await waitForText(page, 'No calendars yet');
  await choose('part', 'partner');
  await page.getByRole('dialog', { name: 'Edit partner' }).waitFor();
});

test('Help follows what the page is about', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'n\n1\n');
  await tenant.put('/projects/report', { base: 'orders', steps: [{ type: 'lens', name: 'report' }] });
  const steps = { pause: { type: 'wait', delay: '1h' }, review: { type: 'wait', approval: {} } };
  await tenant.put('/jobs/asks', { steps });
  const { id } = await tenant.post('/jobs/asks/runs');
  const page = await signIn(tenant);
  for (const [path, guide] of [
    ['/new-job?project=report', 'publish-and-export'],
    [`/runs/${id}`, 'ask-for-approval'],
    ['/settings', 'look-after-the-workspace'],
  ]) {
    await page.goto(path);
    await page.locator(`a[href="/docs/guide/${guide}"]`).waitFor();
  }
});
