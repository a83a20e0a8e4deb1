import { afterAll, afterEach, expect, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { cookieClient, extractToken, password } from '../support/cookie-client.ts';
import { startMailServer } from '../support/mail-server.ts';
import { failingJob } from '../support/notifications.ts';
import { chooseForMember, enterPassword, inviteMember, join, rowWith, waitForWorkspace } from './people.ts';
import { clickButton, clickLink, field, portalForFile, waitForText } from './portal.ts';

const smtp = await startMailServer();
const { server, open, signIn } = portalForFile(smtp.serverOptions());
afterEach(() => smtp.start());
afterAll(smtp.close);

const mailWith = (address, subject) =>
  until(() => smtp.received(address).findLast(({ headers }) => headers.subject.includes(subject)));
const linkIn = async (address, subject) => /http:\S+/.exec((await mailWith(address, subject)).text)[0];
const openMembers = (tenant) => signIn(tenant, '/settings?tab=members', { expectedStatuses: [502] });
const failureDialog = (page) => page.getByRole('dialog', { name: 'The invitation was not sent' });

async function tenantWithMember(email) {
  const tenant = await server.tenant({ name: 'Mill' });
  await tenant.put(`/members/${email}`, { role: 'viewer' });
  await tenant.post(`/members/${email}/invitation`);
  await cookieClient(server.url).auth('join', { token: extractToken(await linkIn(email, 'Join')), password });
  return tenant;
}

/** Runs a job that fails and mails `email`, and returns the page of alerts. */
async function failJob(tenant, email) {
  await tenant.put('/jobs/nightly', failingJob('absent.csv', [{ on: 'errors', email }]));
  const page = await signIn(tenant, '/jobs/nightly');
  await clickButton(page, 'Add to Queue');
  await waitForText(page, 'View run');
  await clickLink(page, 'Alerts');
  await clickLink(page, 'Deliveries');
  return page;
}

test('an invitation is mailed, its link is not shown to the inviter, and the guest joins by it', async () => {
  const admin = await openMembers(await server.tenant({ name: 'Mill' }));
  await inviteMember(admin, 'guest@example.com');
  await waitForText(admin, 'The invitation was mailed to guest@example.com.');
  await admin.getByRole('dialog').waitFor({ state: 'detached' });
  const guest = await open(await linkIn('guest@example.com', 'Join "Mill"'));
  await join(guest);
  await waitForWorkspace(guest, 'Mill');
  expect(smtp.received('guest@example.com')).toMatchObject([{ encrypted: true }]);
});

test('a refused invitation says why, and its member is listed and can be removed', async () => {
  const admin = await openMembers(await server.tenant());
  await inviteMember(admin, 'unknown@example.com');
  await waitForText(failureDialog(admin), '550 No such user');
  await waitForText(admin, 'Has no invitation');
  await clickButton(admin, 'Remove them…');
  await clickButton(admin, 'Remove');
  await waitForText(admin, 'No members yet');
});

test.each([
  ['is down', () => smtp.stop(), 'could not be reached', 'down@example.com'],
  ['has another password', () => smtp.start('changed'), "check the mail server's password", 'locked@example.com'],
])('an invitation is sent again after the mail server %s', async (_, breakMail, cause, email) => {
  const admin = await openMembers(await server.tenant({ name: 'Mill' }));
  await breakMail();
  await inviteMember(admin, email);
  await waitForText(failureDialog(admin), cause);
  await smtp.start();
  await clickButton(admin, 'Try again');
  await waitForText(rowWith(admin, email), 'Invited until');
  const link = await linkIn(email, 'Join');

  // An invitation that cannot be sent leaves the earlier one working.
  await breakMail();
  await chooseForMember(admin, email, 'Invite again');
  await waitForText(failureDialog(admin), cause);
  await waitForText(await open(link), 'Join Mill');
});

test('a password is reset by mail, and a link that was used leads to a new one', async () => {
  const email = 'forgetful@example.com';
  await tenantWithMember(email);
  const page = await open('/', { expectedStatuses: [400] });
  await clickButton(page, 'Forgot your password?');
  await field(page, 'Email').fill(email);
  await clickButton(page, 'Send a link');
  await waitForText(page, 'a link is on its way');
  const link = await linkIn(email, 'password');
  for (const outcome of ['Your password is set.', 'This link has been used']) {
    await page.goto('/');
    await page.goto(link);
    await field(page, 'New password').fill('another long phrase');
    await clickButton(page, 'Set the password');
    await waitForText(page, outcome);
  }
  await clickLink(page, 'Ask for a new link');
  await waitForText(page, 'Reset your password');
  await clickButton(page, 'Use a password');
  await enterPassword(page, email, 'another long phrase');
  await waitForWorkspace(page, 'Mill');
});

test("a job's failure is mailed, and its link leads through the sign-in to the run", async () => {
  const email = 'analyst@example.com';
  const admin = await failJob(await tenantWithMember(email), email);
  await waitForText(rowWith(admin, 'nightly failed'), 'Delivered');
  expect(await admin.getByRole('link', { name: 'Mailbox' }).count()).toBe(0);
  const reader = await open(await linkIn(email, 'nightly failed'));
  await enterPassword(reader, email);
  await waitForText(reader, 'absent.csv');
});

test("a job's mail to a refused recipient is shown as failed, with the server's reply", async () => {
  const tenant = await server.tenant();
  await tenant.put('/members/unknown@example.com', { role: 'viewer' });
  const page = await failJob(tenant, 'unknown@example.com');
  await waitForText(rowWith(page, '550 No such user'), /^Failed$/);
});

test.each([
  ['is down', () => smtp.stop(), 'could not be reached', 'Failing', 'waiting@example.com'],
  ['has another password', () => smtp.start('changed'), '535', 'Failed', 'turned-away@example.com'],
])("a job's mail arrives once when it is sent again after the server %s", async (_, breakMail, cause, state, email) => {
  const tenant = await server.tenant();
  await tenant.put(`/members/${email}`, { role: 'viewer' });
  await breakMail();
  const page = await failJob(tenant, email);
  await rowWith(page, cause).getByText(state, { exact: true }).waitFor();
  // The fourth attempt is a minute after the third, so it is the button that sends the mail.
  await until(async () =>
    (await tenant.get('/deliveries')).items.some((each) => each.state === 'failed' || each.attempts.length >= 3),
  );
  await smtp.start();
  await clickButton(page, 'Send it again');
  await waitForText(rowWith(page, 'nightly failed'), 'Delivered');
  expect(smtp.received(email)).toHaveLength(1);
});
