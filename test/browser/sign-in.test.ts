import { expect, test } from 'vitest';
import { clientWithKey, quickJob } from '../support/access.ts';
import { cookieClient, invitationToken, mailedToken, password } from '../support/cookie-client.ts';
import { failingJob, settledDeliveries } from '../support/notifications.ts';
import { enterPassword, signedInAs, signOut, waitForWorkspace } from './people.ts';
import { clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

const waitForSignInPage = (page) => waitForText(page, 'Sign in to Millrace');

/** Returns the workspaces First and Second, and the options with which a member of both has First open. */
async function twoWorkspaces(email) {
  const [first, second] = [await server.tenant({ name: 'First' }), await server.tenant({ name: 'Second' })];
  const options = await signedInAs(first, email, 'editor');
  await cookieClient(server.url).auth('join', { token: await invitationToken(second, email), password });
  return { first, second, options };
}

async function failureLink(tenant, email) {
  await tenant.put('/jobs/nightly', failingJob('absent.csv', [{ on: 'errors', email }]));
  await tenant.run('nightly');
  await settledDeliveries(tenant);
  return (await tenant.get('/mailbox')).items[0].link.url;
}

test('after ten wrong passwords, a reset lets the person in at once', async () => {
  const email = 'forgetful@example.com';
  await signedInAs(await server.tenant({ name: 'Mill' }), email, 'viewer');
  for (let guess = 0; guess < 10; guess++) await cookieClient(server.url).auth('sign-in', { email, password: 'wrong' });
  const page = await open('/', { expectedStatuses: [429] });
  await enterPassword(page, email);
  await waitForText(page, 'too many attempts');
  await clickButton(page, 'Forgot your password?');
  await field(page, 'Email').fill(email);
  await clickButton(page, 'Send a link');
  await waitForText(page, 'This service sends no mail.');
  await page.goto(`/reset-password#token=${await mailedToken(server, email)}`);
  await field(page, 'New password').waitFor();
  await page.reload();
  await field(page, 'New password').fill('another long phrase');
  await clickButton(page, 'Set the password');
  await waitForText(page, 'Your password is set.');
  await clickLink(page, 'Go to sign-in');
  await enterPassword(page, email, 'another long phrase');
  await waitForWorkspace(page, 'Mill');
});

test('signing out on the choice of workspaces shows the sign-in', async () => {
  const page = await open('/', (await twoWorkspaces('chooser@example.com')).options);
  await clickButton(page, 'First');
  await clickMenuItem(page, 'Switch workspace');
  await waitForText(page, 'Choose a workspace');
  await clickButton(page, 'Sign out');
  await waitForSignInPage(page);
});

test("signing out over a key's link also ends the person's sign-in", async () => {
  const { second, options } = await twoWorkspaces('layered@example.com');
  const page = await signIn(second, '/', options);
  await waitForWorkspace(page, 'Second');
  await signOut(page);
  await waitForSignInPage(page);
  await page.reload();
  await waitForSignInPage(page);
  expect(await page.context().cookies()).toEqual([]);
});

test('a link with a dead key says why, and does not cost the key that was in use', async () => {
  const tenant = await server.tenant({ name: 'Mill' });
  const revoked = await clientWithKey(tenant);
  await tenant.delete(`/keys/${revoked.keyId}`);
  const page = await signIn(tenant, '/', { expectedStatuses: [401] });
  for (const [key, reason] of [
    [revoked.key, 'has been revoked'],
    [tenant.key.slice(0, -3), 'Check that you copied all of it.'],
  ]) {
    await waitForWorkspace(page, 'Mill');
    await page.goto(`/#key=${key}`);
    await waitForText(page, reason);
    await clickButton(page, 'Go back to your workspace');
  }
  await waitForWorkspace(page, 'Mill');
});

test('a key that is limited to jobs is explained, in a link and in the form', async () => {
  const tenant = await server.tenant();
  await tenant.put('/jobs/nightly', quickJob);
  const limited = await clientWithKey(tenant, { jobs: ['nightly'] });
  const page = await signIn(limited, '/', { expectedStatuses: [401, 403] });
  await waitForText(page, 'This key can only launch nightly');
  await clickButton(page, 'Use an API key');
  await field(page, 'API key').fill(limited.key);
  await clickButton(page, 'Sign in');
  await waitForText(page.getByRole('alert'), 'This key can only launch nightly');
});

test("a mail's link opens its own workspace, and leaves another tab where it is", async () => {
  const email = 'reader@example.com';
  const { second, options } = await twoWorkspaces(email);
  const link = await failureLink(second, email);
  const working = await open('/new-job', options);
  await field(working, 'Job name').fill('unsaved');
  const tab = await working.context().newPage();
  await tab.goto(link);
  await waitForWorkspace(tab, 'Second');
  await waitForText(tab, 'absent.csv');
  expect(await field(working, 'Job name').inputValue()).toBe('unsaved');
  await working.reload();
  await waitForWorkspace(working, 'First');
});

test("a mail's link explains itself to somebody who is not in its workspace", async () => {
  const email = 'insider@example.com';
  const { first, second, options } = await twoWorkspaces(email);
  const link = await failureLink(second, email);
  const outsider = await open(link, await signedInAs(first, 'outsider@example.com', 'viewer'));
  await waitForText(outsider, 'outsider@example.com, who is not a member of it');
  await clickButton(outsider, 'Sign in as somebody else');
  await enterPassword(outsider, email);
  await waitForText(outsider, 'absent.csv');

  const withKey = await signIn(first, link, options);
  await waitForText(withKey, 'a key that does not belong to it');
  await clickButton(withKey, `Open it as ${email}`);
  await waitForText(withKey, 'absent.csv');
});
