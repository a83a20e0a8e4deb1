import { expect, test } from 'vitest';
import { clientWithKey } from '../support/access.ts';
import { chooseForMember, signedInAs } from './people.ts';
import { a11yViolations, clickButton, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

const dialogClosed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });
const theirChanges = (page) => page.getByRole('region', { name: 'Their changes' });

/** Opens a page for two admins, each in a browser context of their own. */
async function twoAdmins(tenant, path) {
  const openAs = async (email) =>
    open(path, { ...(await signedInAs(tenant, email, 'admin')), expectedStatuses: [404, 412] });
  return [await openAs('first@example.com'), await openAs('second@example.com')];
}

async function save(page) {
  await clickButton(page, 'Save');
  await dialogClosed(page);
}

async function paste(input, text) {
  await input.page().context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await input.evaluate((_, copied) => navigator.clipboard.writeText(copied), text);
  await input.press('ControlOrMeta+v');
}

test.each([
  [
    'calendars',
    '/settings?tab=calendars',
    {},
    (page) => field(page, 'Holidays').fill('12-25'),
    { holidays: ['12-25'] },
  ],
  [
    'environments',
    '/settings?tab=environments',
    { preferences: {} },
    (page) => field(page, 'Timeout').fill('5m'),
    { preferences: { timeout: '5m' } },
  ],
  [
    'service-accounts',
    '/settings?tab=service-accounts',
    { role: 'viewer' },
    (page) => field(page, 'Role').selectOption('Editor'),
    { role: 'editor' },
  ],
  ['events', '/events', { connection: 'inbox', path: 'a' }, (page) => field(page, 'Path').fill('b'), { path: 'b' }],
  [
    'connections',
    '/connections',
    { type: 'http', url: 'https://example.com/a' },
    (page) => page.getByLabel('URL').first().fill('https://example.com/b'),
    { url: 'https://example.com/b' },
  ],
])(
  "two people's changes to one of the %s conflict, and can be combined",
  async (collection, path, first, edit, mine) => {
    const tenant = await server.tenant();
    await tenant.put(`/${collection}/shared`, first);
    const [me, colleague] = await twoAdmins(tenant, path);
    for (const page of [me, colleague]) await clickButton(page, 'shared');
    await field(colleague, 'Description').fill('From the colleague');
    await save(colleague);

    await edit(me);
    await clickButton(me, 'Save');
    await waitForText(theirChanges(me), 'From the colleague');
    expect(await tenant.get(`/${collection}/shared`)).toEqual({ ...first, description: 'From the colleague' });
    await clickButton(me, 'Combine both');
    await dialogClosed(me);
    expect(await tenant.get(`/${collection}/shared`)).toEqual({ ...first, ...mine, description: 'From the colleague' });
  },
);

test('a calendar that changed after the list loaded conflicts, and one that was deleted returns only on request', async () => {
  const tenant = await server.tenant();
  await tenant.put('/calendars/office', { description: 'Old' });
  const [me, colleague] = await twoAdmins(tenant, '/settings?tab=calendars');
  async function describeAs(page, text) {
    await clickButton(page, 'office');
    await field(page, 'Description').fill(text);
    await clickButton(page, 'Save');
  }
  await waitForText(me, 'Old');
  await describeAs(colleague, 'Theirs');
  await dialogClosed(colleague);
  await describeAs(me, 'Mine');
  await waitForText(me.getByRole('region', { name: 'You both changed' }), 'Theirs');
  expect(await a11yViolations(me)).toEqual([]);
  await clickButton(me, 'Keep only theirs');
  await dialogClosed(me);
  expect(await tenant.get('/calendars/office')).toEqual({ description: 'Theirs' });

  await clickButton(me, 'office');
  await clickButton(colleague, 'Delete office');
  await clickButton(colleague, 'Delete');
  await dialogClosed(colleague);
  await field(me, 'Description').fill('Mine');
  await clickButton(me, 'Save');
  await waitForText(me, 'Somebody else has removed this calendar');
  expect((await tenant.send('GET', '/calendars/office')).status).toBe(404);
  await clickButton(me, 'Create it again');
  await dialogClosed(me);
  expect(await tenant.get('/calendars/office')).toEqual({ description: 'Mine' });
});

test("two people's changes to the default working days are both kept", async () => {
  const tenant = await server.tenant();
  await tenant.put('/calendars/office', {});
  const [me, colleague] = await twoAdmins(tenant, '/settings?tab=calendars');
  for (const page of [me, colleague]) await clickButton(page, 'office');
  await field(colleague, 'Sat').check();
  await field(colleague, 'Holidays').fill('2027-01-01 New Year');
  await save(colleague);
  await field(me, 'Fri').uncheck();
  await clickButton(me, 'Save');
  await waitForText(theirChanges(me), '2027-01-01 New Year');
  const myChanges = me.getByRole('region', { name: 'Your changes' }).getByRole('listitem');
  expect(await myChanges.allTextContents()).toEqual(['Working daysRemovedFri']);
  await clickButton(me, 'Combine both');
  await dialogClosed(me);
  expect((await tenant.get('/calendars/office')).workingWeekdays).toEqual(['Mon', 'Tue', 'Wed', 'Thu', 'Sat']);
});

test('a dialog names each bad line by its field, and asks before a reload loses what was typed', async () => {
  const page = await signIn(await server.tenant(), '/settings?tab=calendars', { expectedStatuses: [400, 422] });
  const questions = [];
  page.on('dialog', (question) => {
    questions.push(question.type());
    return question.accept();
  });
  await clickButton(page, 'New calendar');
  await field(page, 'Holidays').waitFor();
  await page.reload();
  expect(questions).toEqual([]);

  await clickButton(page, 'New calendar');
  await field(page, 'Name').fill('office');
  await field(page, 'Holidays').fill('2027-02-30\n31/12/2027 Last day');
  await clickButton(page, 'Create');
  await waitForText(page, 'Holidays: The holiday "2027-02-30" is on a day that does not exist.');
  await waitForText(page, /Holidays: Write a holiday as .* "31\/12\/2027 Last day"/);
  await page.reload();
  expect(questions).toEqual(['beforeunload']);
});

test('changing the role of a member who was just removed does not bring them back', async () => {
  const tenant = await server.tenant();
  await tenant.put('/members/leaver@example.com', { role: 'viewer' });
  const [me, colleague] = await twoAdmins(tenant, '/settings?tab=members');
  await chooseForMember(me, 'leaver@example.com', 'Change the role…');
  await chooseForMember(colleague, 'leaver@example.com', 'Remove…');
  await clickButton(colleague, 'Remove');
  await dialogClosed(colleague);
  await field(me, 'Role').selectOption('Editor');
  await clickButton(me, 'Save');
  await waitForText(me, 'Somebody else has removed this member');
  await clickButton(me, 'Discard my changes');
  await me.getByText('leaver@example.com').waitFor({ state: 'detached' });
  expect((await tenant.send('GET', '/members/leaver@example.com')).status).toBe(404);
});

test("a page's form conflicts over the time zone, and combines two people's recipients", async () => {
  const tenant = await server.tenant();
  const [me, colleague] = await twoAdmins(tenant, '/settings');
  await field(me, 'Time zone').fill('Asia/Tokyo');
  await field(colleague, 'Time zone').fill('Europe/Paris');
  await clickButton(colleague, 'Save');
  await waitForText(colleague, 'Saved the time zone.');
  await clickButton(me, 'Save');
  await waitForText(theirChanges(me), 'Europe/Paris');
  // Closing the dialog chooses nothing, although the page has by now loaded their change.
  await clickButton(me, 'Close');
  await clickButton(me, 'Save');
  await clickButton(me, 'Keep only mine');
  await waitForText(me, 'Saved the time zone.');
  expect((await tenant.get('/tenant')).timeZone).toBe('Asia/Tokyo');

  for (const page of [me, colleague]) {
    await page.goto('/settings?tab=usage');
    await clickButton(page, 'Email');
  }
  await paste(field(me, 'Email'), 'A <a@example.com>; b@example.com');
  await field(colleague, 'Email').fill('c@example.com');
  await clickButton(colleague, 'Save');
  await waitForText(colleague, 'Saved who is warned.');
  await clickButton(me, 'Save');
  await clickButton(me, 'Combine both');
  await waitForText(me, 'Saved who is warned.');
  const { recipients } = await tenant.get('/usage/notifications');
  expect(recipients.map(({ email }) => email[0]).sort()).toEqual(['a', 'b', 'c']);
});

test("a dataset's retention says what it deletes, and does not erase a colleague's description", async () => {
  const tenant = await server.tenant();
  for (const id of [1, 2, 3]) await tenant.upload('orders', `id\n${id}\n`);
  const [me, colleague] = await twoAdmins(tenant, '/library/orders');
  for (const page of [me, colleague]) {
    await clickButton(page, 'More for orders');
    await clickMenuItem(page, 'Description and retention…');
  }
  await field(colleague, 'Description').fill('From the shop');
  await save(colleague);
  await field(me, 'Versions to keep').fill('1');
  await waitForText(me, 'Saving deletes 2 versions permanently');
  await clickButton(me, 'Save');
  await clickButton(me, 'Combine both');
  await dialogClosed(me);
  expect(await tenant.get('/datasets/orders')).toMatchObject({
    description: 'From the shop',
    retention: { versions: 1 },
  });
});

test("the operator's form does not undo a change of the time zone", async () => {
  const tenant = await server.tenant({ name: 'Contested' });
  const operator = await open('/');
  await operator.evaluate(
    (key) => localStorage.setItem('millrace.session', JSON.stringify({ key, isOperator: true })),
    server.operator.key,
  );
  await operator.reload();
  await clickButton(operator, 'Contested');
  await field(operator, 'Run slots').fill('9');
  const admin = await signIn(tenant, '/settings');
  await field(admin, 'Time zone').fill('Asia/Tokyo');
  await clickButton(admin, 'Save');
  await waitForText(admin, 'Saved the time zone.');
  await clickButton(operator, 'Save');
  await clickButton(operator, 'Combine both');
  await dialogClosed(operator);
  expect(await tenant.get('/tenant')).toMatchObject({ slots: 9, timeZone: 'Asia/Tokyo' });
});

test('three dates on one line are three holidays, and a pasted column is a list', async () => {
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/settings?tab=calendars');
  await clickButton(page, 'New calendar');
  await field(page, 'Name').fill('office');
  await field(page, 'Holidays').fill('2027-03-26, 2027-03-29, 2027-05-03');
  await waitForText(page, '3 holidays.');
  await clickButton(page, 'Create');
  await dialogClosed(page);
  expect(await tenant.get('/calendars/office')).toEqual({ holidays: ['2027-03-26', '2027-03-29', '2027-05-03'] });

  await page.goto('/settings?tab=keys');
  await clickButton(page, 'New key');
  const jobs = page.getByRole('dialog').getByLabel(/jobs/i);
  await paste(jobs, 'nightly sales\nweekly\n');
  await expect.poll(() => jobs.inputValue()).toBe('nightly sales, weekly');
});

test('deleting a service account first names every key that stops working, even one that was made meanwhile', async () => {
  const tenant = await server.tenant();
  await tenant.put('/service-accounts/robot', { role: 'admin' });
  await tenant.put('/service-accounts/other', { role: 'viewer' });
  const robot = await clientWithKey(tenant, { name: 'Nightly loader', serviceAccount: 'robot' });
  await clientWithKey(robot, { name: 'Wallboard', serviceAccount: 'other' });
  const page = await signIn(tenant, '/settings?tab=service-accounts');
  const named = async () => (await page.getByRole('dialog').getByRole('listitem').allTextContents()).sort();
  await clickButton(page, 'Delete robot');
  await waitForText(page, '2 keys will stop working');
  expect(await named()).toEqual(['Nightly loader', expect.stringContaining('Wallboard (held by other')]);

  await clientWithKey(tenant, { name: 'Late', serviceAccount: 'robot' });
  await clickButton(page, 'Delete');
  await waitForText(page, '3 keys will stop working');
  expect((await robot.send('GET', '/me')).status).toBe(200);
  await clickButton(page, 'Delete');
  await dialogClosed(page);
  expect((await robot.send('GET', '/me')).status).toBe(401);
});

test('unreadable YAML is not dropped unasked by a switch to the form', async () => {
  const page = await signIn(await server.tenant(), '/settings?tab=calendars');
  await clickButton(page, 'New calendar');
  await page.getByRole('radio', { name: 'YAML' }).check();
  await field(page, 'Definition').fill('holidays: [12-25');
  page.once('dialog', (question) => question.dismiss());
  await page.getByRole('radio', { name: 'Form' }).click();
  expect(await field(page, 'Definition').inputValue()).toBe('holidays: [12-25');
  await field(page, 'Definition').fill('holidays: [12-25]');
  await page.getByRole('radio', { name: 'Form' }).check();
  expect(await field(page, 'Holidays').inputValue()).toBe('12-25');
});
