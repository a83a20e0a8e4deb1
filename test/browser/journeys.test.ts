import { expect, test } from 'vitest';
import { cellsOf, choose, csv, field, follow, portalForFile, press, sees, stateOf } from './portal.ts';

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
  await follow(page, 'Library');
  await press(page, 'Upload');
  await field(page.getByRole('dialog'), 'File').setInputFiles(file);
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
}

async function putInInbox(page, file) {
  const chooser = page.waitForEvent('filechooser');
  await press(page, 'Put files in the inbox');
  await (await chooser).setFiles(file);
  await sees(page, `${file.name} in the inbox.`);
}

async function addToQueue(page) {
  await press(page, 'Add to Queue');
  await follow(page, 'View run');
}

test('a new user uploads a messy file, automates it and sees the run', async () => {
  const { key } = await server.tenant();
  const page = await open('/');
  await press(page, 'Use an API key');
  await field(page, 'API key').fill(key);
  await press(page, 'Sign in');
  await sees(page, 'Keep your first dataset fresh');

  await upload(page, csv('Q4 sales.csv', messy));
  await sees(page, 'Rows that cannot be read');
  await page.getByText('Parse options').click();
  expect(await field(page, 'Separator').locator(':checked').textContent()).toBe('Semicolon (detected)');
  await field(page, 'Words for null').fill('NA');
  await expect
    .poll(async () => (await cellsOf(page.getByRole('region', { name: 'The first rows' }))).at(-1).at(-1))
    .toBe('null');
  await press(page, 'Add to the library');

  const grid = page.getByRole('table', { name: 'Q4 sales' });
  await expect
    .poll(() => cellsOf(grid))
    .toEqual([
      ['9007199254740993', '2026-12-31', '01234', '1234.50', 'Ærø Mill'],
      ['2', '2026-12-01', '99999', '0.10', '<img src=x onerror=alert(1)>'],
      ['4', '2026-12-03', '00501', '7.25', 'null'],
    ]);
  await follow(page, 'Rejects (1)');
  await sees(page, '3;02/12/2026;00501;2,00;Corner;a stray cell');

  await follow(page, 'Automate');
  await putInInbox(page, csv('january.csv', 'id;day;zip;amount;customer\n5;15/01/2027;00777;3,30;NA\n'));
  await field(page, 'Process mode').selectOption('Add new only');
  await page.getByRole('radio', { name: 'Daily' }).check();
  await field(page, 'At').fill('6:30 PM');
  await field(page, 'Time zone').fill('Asia/Tokyo');
  await expect
    .poll(() => page.getByRole('list', { name: 'Next times' }).getByRole('listitem').allTextContents())
    .toEqual(Array(5).fill(expect.stringMatching(/6:30\sPM GMT\+9/)));
  await press(page, 'Create the job');
  await sees(page, 'At 18:30 every day (Asia/Tokyo)');

  await addToQueue(page);
  await expect.poll(() => stateOf(page)).toBe('Success');
  await sees(page.getByRole('region', { name: 'Log lines' }), 'Rows: 1 read, 1 loaded');
  await follow(page, 'View dataset');
  await expect.poll(async () => (await cellsOf(grid)).slice(3)).toEqual([['5', '2027-01-15', '00777', '3.30', 'null']]);
});

test('an operator finds a failure, fixes the cause and retries', async () => {
  const page = await signIn(await server.tenant({ guardrails: { daily: 1 } }));
  await follow(page, 'New job');
  await field(page, 'Job name').fill('prices');
  await press(page, 'Import');
  await field(page, 'Into the dataset').fill('prices');
  await field(page, 'Path').fill('prices.csv');
  await press(page, 'Create the job');
  await press(page, 'Add to Queue');

  await follow(page, 'Overview');
  await follow(page.locator('.card', { hasText: 'Needs attention' }), 'prices');
  await sees(page.getByRole('alert'), 'No file matches "prices.csv" in "inbox"');
  const failure = page.url();

  await follow(page, 'Files');
  await putInInbox(page, csv('prices.csv', 'sku,price\nrye,22.10\n'));
  await page.goBack();
  await press(page, 'Retry');
  await expect.poll(() => stateOf(page)).toBe('Success');
  expect(page.url()).not.toBe(failure);
  await sees(page, /^Free$/);

  const saved = page.waitForEvent('download');
  await press(page, 'Download the log');
  expect((await (await (await saved).createReadStream()).toArray()).join('')).toContain('Ended as success.');
  await follow(page, 'Overview');
  await sees(page, 'Latest dataset');
  await page.getByText('Needs attention').waitFor({ state: 'detached' });
});

test('an admin invites a viewer, who can look and not change', async () => {
  const admin = await signIn(await server.tenant({ name: 'Riverside' }));
  await upload(admin, csv('stock.csv', 'sku,bags\nrye,40\n'));
  await press(admin, 'Add to the library');
  await follow(admin, 'Automate');
  await press(admin, 'Create the job');
  await sees(admin, 'Why it is not running');
  await follow(admin.getByRole('navigation', { name: 'Main' }), 'Settings');
  await follow(admin, 'Members');
  await press(admin, 'Invite');
  await field(admin, 'Email').fill('Viewer@example.com');
  await press(admin.getByRole('dialog'), 'Invite');
  const link = await admin.getByRole('dialog', { name: 'The invitation is ready' }).locator('pre').textContent();

  const viewer = await open(link);
  await sees(viewer, 'Join Riverside');
  await field(viewer, 'New password').fill('a long enough phrase');
  await press(viewer, 'Join');
  await sees(viewer, 'Latest dataset');

  const buttons = () =>
    viewer
      .getByRole('main')
      .getByRole('button', { disabled: false })
      .evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.textContent));
  await follow(viewer, 'Files');
  await sees(viewer, 'No files here');
  expect(await buttons()).toEqual([]);
  await follow(viewer, 'Library');
  await follow(viewer, 'stock');
  await expect.poll(() => cellsOf(viewer.getByRole('table', { name: 'stock' }))).toEqual([['rye', '40']]);
  expect(await buttons()).toEqual(['Download']);
  await follow(viewer, 'View its job');
  await follow(viewer.getByRole('main'), 'Settings');
  await sees(viewer, 'Changing it needs the role editor.');
  expect(await field(viewer, 'Path').isDisabled()).toBe(true);
  expect(await buttons()).toEqual([]);

  await press(viewer, 'Riverside');
  await choose(viewer, 'Sign out');
  await field(viewer, 'Email').fill('viewer@example.com');
  await field(viewer, 'Password').fill('a long enough phrase');
  await press(viewer, 'Sign in');
  await sees(viewer, 'Changing it needs the role editor.');

  await press(admin, 'Done');
  await follow(admin, 'Audit log');
  await sees(admin, 'PUT /members/viewer');
});

test('the operator creates a workspace with a limit, and its owner meets that limit', async () => {
  const operator = await open('/', { refusals: [403] });
  await press(operator, 'Use an API key');
  await field(operator, 'API key').fill(server.operator.key);
  await press(operator, 'Sign in');
  await press(operator, 'New workspace');
  await field(operator, 'Name').fill('Thrifty');
  await field(operator, 'Runs a day').fill('0');
  await press(operator, 'Create');
  const owner = await open(
    await operator.getByRole('dialog', { name: 'Thrifty is ready' }).locator('pre').textContent(),
  );
  await follow(owner, 'New job');
  expect(owner.url()).not.toContain('key');
  await field(owner, 'Job name').fill('ask');
  await press(owner, 'Approval');
  await press(owner, 'Create the job');
  await addToQueue(owner);
  await expect.poll(() => stateOf(owner)).toBe('Over limit');

  await press(operator, 'Done');
  await press(operator, 'Thrifty');
  await field(operator, 'Runs a day').fill('');
  await press(operator, 'Save');
  await operator.getByRole('dialog').waitFor({ state: 'detached' });
  await press(owner, 'Retry');
  await press(owner, 'Review and approve…');
  await press(owner, 'Approve');
  await expect.poll(() => stateOf(owner)).toBe('Success');
});
