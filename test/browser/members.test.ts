import { expect, test } from 'vitest';
import { clientWithKey, quickJob } from '../support/access.ts';
import { until } from '../support/api-client.ts';
import { invitationToken } from '../support/cookie-client.ts';
import { failingJob, settledDeliveries } from '../support/notifications.ts';
import { chooseForMember, inviteMember, join, rowWith, signedInAs, waitForWorkspace } from './people.ts';
import { clickButton, clickLink, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

const membersTab = '/settings?tab=members';
const menuItems = (page) => page.getByRole('menuitem').allTextContents();

test("a hand-over moves a member's jobs, drafts and failure mails, and Remove says what they still have", async () => {
  const tenant = await server.tenant();
  const [leaver, heir] = ['leaver@example.com', 'heir@example.com'];
  const leaving = await open('/settings?tab=keys', {
    ...(await signedInAs(tenant, leaver, 'editor')),
    expectedStatuses: [401],
  });
  const admin = await open(membersTab, await signedInAs(tenant, heir, 'admin'));
  const definition = { ...failingJob('absent.csv', [{ on: 'errors', email: leaver }]), owner: leaver };
  await tenant.put('/jobs/nightly', definition);
  for (const name of ['nightly', 'planned'])
    await tenant.put(`/jobs/${name}/draft`, { definition: { ...definition, description: 'An edit' } });
  await clickButton(leaving, 'New key');
  await field(leaving, 'Name').fill('Laptop');
  await clickButton(leaving, 'Create');
  await clickButton(leaving, 'Done');

  await chooseForMember(admin, leaver, 'Remove…');
  await waitForText(admin, 'They still own 1 job and 2 drafts: nightly, planned.');
  await waitForText(admin, '1 key will stop working: Laptop.');
  await clickButton(admin, 'Cancel');
  await chooseForMember(admin, leaver, 'Hand over their jobs…');
  await field(admin, 'New owner').selectOption(heir);
  await clickButton(admin, 'Hand over');
  await waitForText(admin, `${heir} has taken over 1 job and 2 drafts.`);
  expect((await tenant.post('/jobs/nightly/deploy')).state).toBe('success');
  await tenant.run('nightly');
  expect(await settledDeliveries(tenant)).toMatchObject([{ to: heir, state: 'delivered' }]);

  await tenant.put('/jobs/late', { ...quickJob, owner: leaver });
  await chooseForMember(admin, leaver, 'Remove…');
  await waitForText(admin, 'They still own 1 job: late.');
  await field(admin, 'Hand them over to').selectOption(heir);
  await clickButton(admin, 'Remove');
  await rowWith(admin, leaver).waitFor({ state: 'detached' });
  expect((await tenant.get('/jobs/late')).owner).toBe(heir);
  await waitForText(leaving, 'You no longer have access to that workspace.');
  await admin.goto('/alerts?tab=deliveries');
  await waitForText(rowWith(admin, heir), 'Not sent');
});

test('the last owner who has joined stays until another has, and only then can transfer the workspace', async () => {
  const tenant = await server.tenant({ name: 'Mill' });
  const [first, next] = ['first@example.com', 'next@example.com'];
  const token = await invitationToken(tenant, next, { role: 'owner' });
  const owner = await open(membersTab, { ...(await signedInAs(tenant, first, 'owner')), expectedStatuses: [409] });
  await clickButton(owner, `More for ${next}`);
  await expect
    .poll(() => menuItems(owner))
    .toEqual(['Change the role…', 'Invite again', 'Hand over their jobs…', 'Remove…']);
  await owner.keyboard.press('Escape');
  await chooseForMember(owner, first, 'Remove…');
  await clickButton(owner, 'Remove');
  await waitForText(owner, 'You are the only owner who has joined.');

  const successor = await open(`/invitation#token=${token}`);
  await join(successor);
  await waitForWorkspace(successor, 'Mill');
  await owner.reload();
  await chooseForMember(owner, next, 'Transfer ownership…');
  await clickButton(owner, 'Transfer ownership');
  await waitForText(rowWith(owner, first), 'Admin');
  await clickButton(owner, `More for ${next}`);
  await expect.poll(() => menuItems(owner)).toEqual(['Hand over their jobs…']);
});

test('with no mail server, an invitation is shown, listed and kept in the mailbox, and survives a reload', async () => {
  const tenant = await server.tenant({ name: 'Mill' });
  const admin = await open(membersTab, await signedInAs(tenant, 'inviter@example.com', 'admin'));
  await inviteMember(admin, 'guest@example.com');
  const link = await admin.getByRole('dialog', { name: 'The invitation is ready' }).locator('pre').textContent();
  await clickButton(admin, 'Done');
  await waitForText(rowWith(admin, 'guest@example.com'), 'Invited until');
  await clickLink(admin, 'Alerts');
  await clickLink(admin, 'Mailbox');
  expect(await admin.getByRole('link', { name: 'Join the workspace' }).getAttribute('href')).toBe(link);
  const colleague = await open('/alerts?tab=mailbox', await signedInAs(tenant, 'colleague@example.com', 'admin'));
  await waitForText(colleague, 'Only inviter@example.com, who sent this invitation, can see its link.');

  const guest = await open(link, { expectedStatuses: [400] });
  await waitForText(guest, 'Join Mill');
  await guest.reload();
  await join(guest);
  await waitForWorkspace(guest, 'Mill');
  await guest.goto(link);
  await waitForText(guest, 'This invitation has been used');
});

test('the list of keys marks one that has expired, and the last key of an owner is not revoked', async () => {
  const tenant = await server.tenant();
  const brief = await clientWithKey(tenant, { name: 'Brief', expiresAt: new Date(Date.now() + 5000).toISOString() });
  await until(async () => (await brief.send('GET', '/me')).status === 401);
  const page = await signIn(tenant, '/settings?tab=keys', { expectedStatuses: [401, 409] });
  await waitForText(rowWith(page, 'Brief'), 'Expired');
  await clickButton(page, 'Revoke From the operator');
  await waitForText(page, 'The keys that were made with it are revoked too: Brief. You will be signed out.');
  await clickButton(page, 'Revoke');
  await waitForText(page, 'Nobody could act as an owner after this.');

  await page.goto(`/#key=${brief.key}`);
  await waitForText(page, /The key expired at \w+ \d+, \d+:\d+/);
});
