import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiClient } from '../support/api-client.ts';
import { cellsOf, choose, field, follow, portalForFile, press, sees } from './portal.ts';

const { server, open, signIn } = portalForFile({ args: ['--demo'] });

const closed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });

test("the first screen shows the demo's run and AnswerSet, and keeps the key out of the address", async () => {
  const page = await signIn({ key: readFileSync(join(server.data, 'demo.key'), 'utf8') });
  await page.locator('.card', { hasText: 'Latest runs' }).getByRole('img', { name: 'Success' }).waitFor();
  await expect
    .poll(
      async () => (await cellsOf(page.getByRole('region', { name: 'The first rows of revenue-by-segment' }))).length,
    )
    .toBe(8);
  expect(page.url()).toBe(`${server.url}/`);
  await page.keyboard.type('gs');
  await sees(page, 'Recent runs');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'nightly-sales' }).waitFor();
});

test('a key made for a service account has its role, until it is revoked', async () => {
  const page = await signIn(await server.tenant(), '/settings?tab=service-accounts');
  await press(page, 'New service account');
  await field(page, 'Name').fill('scheduler');
  await field(page, 'Only some connections').check();
  await page.getByRole('group', { name: 'May use' }).getByLabel('inbox').check();
  await press(page, 'Create');
  await sees(page, 'Uses 1 connection');
  await follow(page, 'Keys');
  await press(page, 'New key');
  await field(page, 'Name').fill('outside');
  await field(page, 'Holder').selectOption('scheduler');
  await press(page, 'Create');
  const client = apiClient(
    server.url,
    await page.getByRole('dialog', { name: 'Copy the key now' }).locator('pre').textContent(),
  );
  expect(await client.get('/me')).toMatchObject({
    name: 'scheduler',
    role: 'operator',
    connections: { use: ['inbox'] },
  });
  await press(page, 'Done');
  await press(page, 'Revoke outside');
  await press(page, 'Revoke');
  await closed(page);
  expect((await client.send('GET', '/me')).status).toBe(401);
});

test('the job form writes notifications, a date range, a monthly schedule and preferences as the API takes them', async () => {
  const tenant = await server.tenant();
  await tenant.put('/members/analyst@example.com', { role: 'viewer' });
  const page = await signIn(tenant, '/connections');
  await press(page, 'New connection');
  await field(page, 'Name').fill('hook');
  await field(page, 'Type').selectOption('Signed webhook');
  await field(page, 'Webhook URL').fill('https://example.com/hook');
  await press(page, 'Create');
  await closed(page);

  await page.goto('/new-job?dataset=orders');
  await page.getByRole('radio', { name: 'Monthly' }).check();
  await field(page, 'On').selectOption('A weekday');
  await field(page, 'Which').selectOption('Last');
  await page.getByRole('radio', { name: 'The last few' }).check();
  await field(page, 'Number of days').fill('30');
  await sees(page, 'Each run will process 30 days.');
  await field(page, 'Date column').fill('day');
  await field(page, 'Write strategy').selectOption('Update, or else insert');
  await field(page, 'Identifiers').fill('id, day');
  await press(page, 'Email');
  await field(page, 'Email').fill('analyst@example.com');
  await press(page, 'Slack, Teams or webhook');
  await field(page, 'Send to').selectOption('hook');
  await page.getByText('Perimeter and scale').click();
  await field(page, 'Limit the rows').selectOption('To listed values');
  await field(page, 'By the column').fill('region');
  await field(page, 'Values').fill('north, south');
  await field(page, 'Cut steps into segments').selectOption('By files');
  await press(page, 'Create the job');
  await sees(page, 'Created Load orders.');
  expect(await tenant.get('/jobs/Load orders')).toEqual({
    triggers: [{ monthly: { on: { weekday: 'Monday', nth: 'last' }, at: '7:00 AM' } }],
    dateRange: { days: 30, endingOn: 'yesterday' },
    notifications: [
      { on: 'errors', email: 'analyst@example.com' },
      { on: 'errors', connection: 'hook' },
    ],
    preferences: { perimeter: { column: 'region', values: ['north', 'south'] }, segmentation: { by: 'files' } },
    steps: {
      load: {
        type: 'import',
        dataset: 'orders',
        from: { connection: 'inbox', path: 'orders/*.csv' },
        dateColumn: 'day',
        write: 'upsert',
        identifiers: ['id', 'day'],
      },
    },
  });
});

test('an owner who forgot the password sets another from the mail, and can erase the workspace', async () => {
  const tenant = await server.tenant({ name: 'Doomed' });
  await tenant.put('/members/owner@example.com', { role: 'owner' });
  const page = await open((await tenant.post('/members/owner@example.com/invitation')).link, {
    refusals: [401, 403, 404],
  });
  await field(page, 'New password').fill('the first long phrase');
  await press(page, 'Join');
  await press(page, 'Doomed');
  await choose(page, 'Sign out');
  await press(page, 'Forgot your password?');
  await field(page, 'Email').fill('owner@example.com');
  await press(page, 'Send a link');
  await sees(page, 'a link is on its way');

  const operator = await signIn(server.operator, '/?tab=mailbox', { refusals: [403] });
  await page.goto(await operator.locator('a[href*="/reset-password"]').getAttribute('href'));
  await field(page, 'New password').fill('the second long phrase');
  await press(page, 'Set the password');
  await sees(page, 'Your password is set.');
  await follow(page, 'Go to sign-in');
  await field(page, 'Email').fill('owner@example.com');
  await field(page, 'Password').fill('the second long phrase');
  await press(page, 'Sign in');

  await follow(page, 'Settings');
  await press(page, 'Erase the workspace…');
  await field(page, "The workspace's name, to confirm").fill('Doomed');
  await press(page, 'Erase everything');
  await sees(page, 'Sign in to Millrace');
  expect((await tenant.send('GET', '/me')).status).toBe(401);
});

test('an owner transfers the workspace to a member and becomes an admin', async () => {
  const tenant = await server.tenant();
  await tenant.put('/members/next@example.com', { role: 'viewer' });
  const page = await signIn(tenant, '/settings?tab=members');
  await press(page, 'More for next@example.com');
  await choose(page, 'Transfer ownership…');
  await press(page, 'Transfer ownership');
  await sees(page.getByRole('table', { name: 'Members' }), /^Owner$/);
  expect((await tenant.get('/me')).role).toBe('admin');
});
