import { expect, test } from 'vitest';
import { clickButton, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

const openOperatorPage = () => signIn(server.operator, '/', { expectedStatuses: [403] });

test("clearing a workspace's slots, zone and limits restores their defaults", async () => {
  const tenant = await server.tenant({ name: 'Cleared', slots: 9, timeZone: 'Asia/Tokyo', guardrails: { daily: 5 } });
  const page = await openOperatorPage();
  await clickButton(page, 'Cleared');
  for (const label of ['Time zone', 'Run slots', 'Runs a day']) await field(page, label).fill('');
  await clickButton(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await tenant.get('/tenant')).toMatchObject({ slots: 4, timeZone: 'UTC', guardrails: { daily: null } });
});

test("the operator issues an owner's key, whose link signs in", async () => {
  await server.tenant({ name: 'Locked' });
  const page = await openOperatorPage();
  await clickButton(page, 'More for Locked');
  await clickMenuItem(page, "Issue an owner's key…");
  await clickButton(page, 'Issue the key');
  const owner = await open(await page.getByText('/#key=').textContent());
  await owner.getByRole('button', { name: 'Locked' }).waitFor();
});

test('the operator erases a workspace, only after typing its name', async () => {
  const tenant = await server.tenant({ name: 'Doomed' });
  const page = await openOperatorPage();
  await clickButton(page, 'More for Doomed');
  await clickMenuItem(page, 'Erase…');
  await field(page, "The workspace's name, to confirm").fill('Other');
  await clickButton(page, 'Erase everything');
  await waitForText(page, 'name exactly');
  expect((await tenant.send('GET', '/me')).status).toBe(200);
  await field(page, "The workspace's name, to confirm").fill('Doomed');
  await clickButton(page, 'Erase everything');
  await page.getByRole('button', { name: 'More for Doomed' }).waitFor({ state: 'detached' });
  expect((await tenant.send('GET', '/me')).status).toBe(401);
});
