import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiClient } from '../support/api-client.ts';
import { inviteAndSignIn } from '../support/cookie-client.ts';
import { clickButton, clickLink, clickMenuItem, field, portalForFile, tableCells, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile({ args: ['--demo'] });

const waitForDialogToClose = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });

test("the first screen shows the demo's run and AnswerSet, and keeps the key out of the URL", async () => {
  const page = await signIn({ key: readFileSync(join(server.data, 'demo.key'), 'utf8') });
  await page.locator('.card', { hasText: 'Latest runs' }).getByRole('img', { name: 'Success' }).waitFor();
  await expect
    .poll(
      async () => (await tableCells(page.getByRole('region', { name: 'The first rows of revenue-by-segment' }))).length,
    )
    .toBe(8);
  expect(page.url()).toBe(`${server.url}/`);
  await page.keyboard.type('gs');
  await waitForText(page, 'Recent runs');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'nightly-sales' }).waitFor();
});

test('a key made for a service account has its role, until it is revoked', async () => {
  const page = await signIn(await server.tenant(), '/settings?tab=service-accounts');
  await clickButton(page, 'New service account');
  await field(page, 'Name').fill('scheduler');
  await field(page, 'Only some connections').check();
  await page.getByRole('group', { name: 'May use' }).getByLabel('inbox').check();
  await clickButton(page, 'Create');
  await waitForText(page, 'Uses 1 connection');
  await clickLink(page, 'Keys');
  await clickButton(page, 'New key');
  await field(page, 'Name').fill('outside');
  await field(page, 'Holder').selectOption('scheduler');
  await clickButton(page, 'Create');
  const client = apiClient(
    server.url,
    await page.getByRole('dialog', { name: 'Copy the key now' }).locator('pre').textContent(),
  );
  expect(await client.get('/me')).toMatchObject({
    name: 'scheduler',
    role: 'operator',
    connections: { use: ['inbox'] },
  });
  await clickButton(page, 'Done');
  await clickButton(page, 'Revoke outside');
  await clickButton(page, 'Revoke');
  await waitForDialogToClose(page);
  expect((await client.send('GET', '/me')).status).toBe(401);
});

test('the job form writes notifications, a date range, a monthly schedule and preferences as the API takes them', async () => {
  const tenant = await server.tenant();
  await tenant.put('/members/analyst@example.com', { role: 'viewer' });
  const page = await signIn(tenant, '/connections');
  await clickButton(page, 'New connection');
  await field(page, 'Name').fill('hook');
  await field(page, 'Type').selectOption('Signed webhook');
  await field(page, 'Webhook URL').fill('https://example.com/hook');
  await clickButton(page, 'Create');
  await waitForDialogToClose(page);

  await page.goto('/new-job?dataset=orders');
  await page.getByRole('radio', { name: 'Monthly' }).check();
  await field(page, 'On').selectOption('A weekday');
  await field(page, 'Which').selectOption('Last');
  await page.getByRole('radio', { name: 'The last few' }).check();
  await field(page, 'Number of days').fill('30');
  await waitForText(page, 'Each run will process 30 days.');
  await field(page, 'Date column').fill('day');
  await field(page, 'Write strategy').selectOption('Update, or else insert');
  await field(page, 'Identifiers').fill('id, day');
  await clickButton(page, 'Email');
  await field(page, 'Email').fill('analyst@example.com');
  await clickButton(page, 'Slack, Teams or webhook');
  await field(page, 'Send to').selectOption('hook');
  await page.getByText('Perimeter and scale').click();
  await field(page, 'Limit the rows').selectOption('To listed values');
  await field(page, 'By the column').fill('region');
  await field(page, 'Values').fill('north, south');
  await field(page, 'Cut steps into segments').selectOption('By files');
  await clickButton(page, 'Create the job');
  await waitForText(page, 'Created Load orders.');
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
    expectedStatuses: [401, 403, 404],
  });
  await field(page, 'New password').fill('the first long phrase');
  await clickButton(page, 'Join');
  await clickButton(page, 'Doomed');
  await clickMenuItem(page, 'Sign out');
  await clickButton(page, 'Forgot your password?');
  await field(page, 'Email').fill('owner@example.com');
  await clickButton(page, 'Send a link');
  await waitForText(page, 'its operator now has a link for you');

  const operator = await signIn(server.operator, '/?tab=mailbox', { expectedStatuses: [403] });
  await page.goto(await operator.locator('a[href*="/reset-password"]').getAttribute('href'));
  await field(page, 'New password').fill('the second long phrase');
  await clickButton(page, 'Set the password');
  await waitForText(page, 'Your password is set.');
  await clickLink(page, 'Go to sign-in');
  await field(page, 'Email').fill('owner@example.com');
  await field(page, 'Password').fill('the second long phrase');
  await clickButton(page, 'Sign in');

  await clickLink(page, 'Settings');
  await clickButton(page, 'Erase the workspace…');
  await field(page, "The workspace's name, to confirm").fill('Doomed');
  await clickButton(page, 'Erase everything');
  await waitForText(page, 'Sign in to Millrace');
  expect((await tenant.send('GET', '/me')).status).toBe(401);
});

test('an owner transfers the workspace to a member and becomes an admin', async () => {
  const tenant = await server.tenant();
  await inviteAndSignIn(tenant, 'next@example.com', { role: 'viewer' });
  const page = await signIn(tenant, '/settings?tab=members');
  await clickButton(page, 'More for next@example.com');
  await clickMenuItem(page, 'Transfer ownership…');
  await clickButton(page, 'Transfer ownership');
  await waitForText(page.getByRole('table', { name: 'Members' }), /^Owner$/);
  expect((await tenant.get('/me')).role).toBe('admin');
});
