import { expect, test } from 'vitest';
import {
  clickButton,
  clickLink,
  clickMenuItem,
  csvFile,
  field,
  portalForFile,
  runState,
  tableCells,
  waitForText,
} from './portal.ts';

const { server, open, signIn } = portalForFile();

const messy = [
  'Sales report;;;;',
  '',
  'id;day;zip;amount;customer',
  '9007199254740993;31/12/2026;01234;1.234,50;Ærø Mill',
  '2;01/12/2026;99999;0,10;<img src=x onerror=alert(1)>',
  '3;02/12/2026;00501;2,00;Corner;a stray cell',
  '4;03/12/2026;00501;7,25;NA',
  '',
].join('\r\n');

async function upload(page, file) {
  await clickLink(page, 'Library');
  await clickButton(page, 'Upload');
  await field(page.getByRole('dialog'), 'File').setInputFiles(file);
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
}

async function putInInbox(page, file) {
  const chooser = page.waitForEvent('filechooser');
  await clickButton(page, 'Put files in the inbox');
  await (await chooser).setFiles(file);
  await waitForText(page, `${file.name} in the inbox.`);
}

async function addToQueue(page) {
  await clickButton(page, 'Add to Queue');
  await clickLink(page, 'View run');
}

test('a new user uploads a messy file, automates it and sees the run', async () => {
  const { key } = await server.tenant();
  const page = await open('/');
  await clickButton(page, 'Use an API key');
  await field(page, 'API key').fill(key);
  await clickButton(page, 'Sign in');
  await waitForText(page, 'Keep your first dataset fresh');

  await upload(page, csvFile('Q4 sales.csv', messy));
  await waitForText(page, 'Rows that cannot be read');
  await page.getByText('Parse options').click();
  expect(await field(page, 'Separator').locator(':checked').textContent()).toBe('Semicolon (detected)');
  await field(page, 'Words for null').fill('NA');
  await expect
    .poll(async () => (await tableCells(page.getByRole('region', { name: 'The first rows' }))).at(-1).at(-1))
    .toBe('null');
  await clickButton(page, 'Add to the library');

  const grid = page.getByRole('table', { name: 'Q4 sales' });
  await expect
    .poll(() => tableCells(grid))
    .toEqual([
      ['9007199254740993', '2026-12-31', '01234', '1234.50', 'Ærø Mill'],
      ['2', '2026-12-01', '99999', '0.10', '<img src=x onerror=alert(1)>'],
      ['4', '2026-12-03', '00501', '7.25', 'null'],
    ]);
  await clickLink(page, 'Rejects (1)');
  await waitForText(page, '3;02/12/2026;00501;2,00;Corner;a stray cell');

  await clickLink(page, 'Automate');
  await putInInbox(page, csvFile('january.csv', 'id;day;zip;amount;customer\n5;15/01/2027;00777;3,30;NA\n'));
  await field(page, 'Process mode').selectOption('Add new only');
  await page.getByRole('radio', { name: 'Daily' }).check();
  await field(page, 'At').fill('6:30 PM');
  await field(page, 'Time zone').fill('Asia/Tokyo');
  await expect
    .poll(() => page.getByRole('list', { name: 'Next times' }).getByRole('listitem').allTextContents())
    .toEqual(Array(5).fill(expect.stringMatching(/6:30\sPM GMT\+9/)));
  await clickButton(page, 'Create the job');
  await waitForText(page, 'At 18:30 every day (Asia/Tokyo)');

  await addToQueue(page);
  await expect.poll(() => runState(page)).toBe('Success');
  await waitForText(page.getByRole('region', { name: 'Log lines' }), 'Rows: 1 read, 1 loaded');
  await clickLink(page, 'View dataset');
  await expect
    .poll(async () => (await tableCells(grid)).slice(3))
    .toEqual([['5', '2027-01-15', '00777', '3.30', 'null']]);
});

test('an operator finds a failure, fixes the cause and retries', async () => {
  const page = await signIn(await server.tenant({ guardrails: { daily: 1 } }));
  await clickLink(page, 'New job');
  await field(page, 'Job name').fill('prices');
  await clickButton(page, 'Import');
  await field(page, 'Into the dataset').fill('prices');
  await field(page, 'Path').fill('prices.csv');
  await clickButton(page, 'Create the job');
  await clickButton(page, 'Add to Queue');

  await clickLink(page, 'Overview');
  await clickLink(page.locator('.card', { hasText: 'Needs attention' }), 'prices');
  await waitForText(page.getByRole('alert'), 'No file matches "prices.csv" in "inbox"');
  const failure = page.url();

  await clickLink(page, 'Files');
  await putInInbox(page, csvFile('prices.csv', 'sku,price\nrye,22.10\n'));
  await page.goBack();
  await clickButton(page, 'Retry');
  await expect.poll(() => runState(page)).toBe('Success');
  expect(page.url()).not.toBe(failure);
  await waitForText(page, /^Counts towards run limits\s*No$/);

  const saved = page.waitForEvent('download');
  await clickButton(page, 'Download the log');
  expect((await (await (await saved).createReadStream()).toArray()).join('')).toContain('Ended as success.');
  await clickLink(page, 'Overview');
  await waitForText(page, 'Latest dataset');
  await page.getByText('Needs attention').waitFor({ state: 'detached' });
});

test('an admin invites a viewer, who can look and not change', async () => {
  const admin = await signIn(await server.tenant({ name: 'Riverside' }));
  await upload(admin, csvFile('stock.csv', 'sku,bags\nrye,40\n'));
  await clickButton(admin, 'Add to the library');
  await clickLink(admin, 'Automate');
  await clickButton(admin, 'Create the job');
  await waitForText(admin, 'Why it is not running');
  await clickLink(admin.getByRole('navigation', { name: 'Main' }), 'Settings');
  await clickLink(admin, 'Members');
  await clickButton(admin, 'Invite');
  await field(admin, 'Email').fill('Viewer@example.com');
  await clickButton(admin.getByRole('dialog'), 'Invite');
  const link = await admin.getByRole('dialog', { name: 'The invitation is ready' }).locator('pre').textContent();

  const viewer = await open(link);
  await waitForText(viewer, 'Join Riverside');
  await field(viewer, 'New password').fill('a long enough phrase');
  await clickButton(viewer, 'Join');
  await waitForText(viewer, 'Latest dataset');

  const buttons = () =>
    viewer
      .getByRole('main')
      .getByRole('button', { disabled: false })
      .evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.textContent));
  await clickLink(viewer, 'Files');
  await waitForText(viewer, 'No files here');
  expect(await buttons()).toEqual([]);
  await clickLink(viewer, 'Library');
  await clickLink(viewer, 'stock');
  await expect.poll(() => tableCells(viewer.getByRole('table', { name: 'stock' }))).toEqual([['rye', '40']]);
  expect(await buttons()).toEqual(['Download']);
  await clickLink(viewer, 'View its job');
  await clickLink(viewer.getByRole('main'), 'Settings');
  await waitForText(viewer, 'Changing it needs the role editor.');
  expect(await field(viewer, 'Path').isDisabled()).toBe(true);
  expect(await buttons()).toEqual([]);

  await clickButton(viewer, 'Riverside');
  await clickMenuItem(viewer, 'Sign out');
  await field(viewer, 'Email').fill('viewer@example.com');
  await field(viewer, 'Password').fill('a long enough phrase');
  await clickButton(viewer, 'Sign in');
  await waitForText(viewer, 'Changing it needs the role editor.');

  await clickButton(admin, 'Done');
  await clickLink(admin, 'Audit log');
  await waitForText(admin, 'Add a member, or change their rights');
});

test('the operator creates a workspace with a limit, and its owner runs into that limit', async () => {
  const operator = await open('/', { expectedStatuses: [403] });
  await clickButton(operator, 'Use an API key');
  await field(operator, 'API key').fill(server.operator.key);
  await clickButton(operator, 'Sign in');
  await clickButton(operator, 'New workspace');
  await field(operator, 'Name').fill('Thrifty');
  await field(operator, 'Runs a day').fill('0');
  await clickButton(operator, 'Create');
  const owner = await open(
    await operator.getByRole('dialog', { name: 'Thrifty is ready' }).locator('pre').textContent(),
  );
  await clickLink(owner, 'New job');
  expect(owner.url()).not.toContain('key');
  await field(owner, 'Job name').fill('ask');
  await clickButton(owner, 'Approval');
  await clickButton(owner, 'Create the job');
  await addToQueue(owner);
  await expect.poll(() => runState(owner)).toBe('Over limit');

  await clickButton(operator, 'Done');
  await clickButton(operator, 'Thrifty');
  await field(operator, 'Runs a day').fill('');
  await clickButton(operator, 'Save');
  await operator.getByRole('dialog').waitFor({ state: 'detached' });
  await clickButton(owner, 'Retry');
  await clickButton(owner, 'Review and approve…');
  await clickButton(owner, 'Approve');
  await expect.poll(() => runState(owner)).toBe('Success');
});
