import { expect, test } from 'vitest';
import { workbookOf } from '../support/formats.ts';
import {
  clickButton,
  clickLink,
  clickMenuItem,
  csvFile,
  field,
  portalForFile,
  tableCells,
  waitForText,
} from './portal.ts';

const { server, signIn } = portalForFile();

const inbox = (path) => ({ connection: 'inbox', path });

async function chooseUpload(page, file) {
  await clickButton(page, 'Upload');
  await field(page.getByRole('dialog'), 'File').setInputFiles(file);
}

async function showImportDialog(page, dataset) {
  await clickButton(page, `More for ${dataset}`);
  await clickMenuItem(page, 'Import a new version…');
}

async function automate(tenant, answer) {
  const page = await signIn(tenant, '/new-job?dataset=orders');
  await field(page, 'Job name').fill('load');
  await waitForText(page, 'Do later files add or replace?');
  if (answer) await field(page, answer).check();
  await clickButton(page, 'Create the job');
  await waitForText(page, 'Created load.');
  return page;
}

test('Automate keeps the uploaded rows by default, loads the same file once, and makes its folder', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n1\n2\n', 'filename=jan.csv');
  await tenant.post('/datasets/orders/restore', { version: 1 });
  const page = await automate(tenant);
  await clickLink(page, 'Files');
  await clickLink(page, 'orders');
  await tenant.put('/files/inbox/orders/jan.csv', 'id\n1\n2\n');
  await tenant.put('/files/inbox/orders/feb.csv', 'id\n3\n');
  await tenant.run('load');
  await tenant.put('/files/inbox/orders/mar.csv', 'id\n4\n');
  await tenant.run('load');
  expect((await tenant.rows('orders')).flat().sort()).toEqual([1, 2, 3, 4]);
});

test('Automate replaces the uploaded rows if that is the answer', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n1\n2\n');
  await automate(tenant, 'Replace the rows');
  await tenant.put('/files/inbox/orders/feb.csv', 'id\n3\n');
  await tenant.run('load');
  expect(await tenant.rows('orders')).toEqual([[3]]);
});

test('an upload updates rows by the identifier id, and Automate goes on doing so', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,n\n1,10\n2,20\n');
  const page = await signIn(tenant, '/library');
  await chooseUpload(page, csvFile('orders.csv', 'id,n\n2,21\n3,30\n'));
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
  await field(page, 'Write strategy').selectOption('Update, or else insert');
  await field(page, 'Identifiers').fill('id');
  await field(page, 'Date column').focus();
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of orders has 3 rows.');
  await automate(tenant);
  await tenant.put('/files/inbox/orders/feb.csv', 'id,n\n1,11\n');
  await tenant.run('load');
  expect((await tenant.rows('orders')).map(([, n]) => n).sort()).toEqual([11, 21, 30]);
});

test("a one-off import becomes the job's source only if the user says so", async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/all.csv', 'id\n1\n2\n');
  await tenant.put('/files/inbox/one.csv', 'id\n1\n');
  await tenant.post('/datasets/orders/imports', { from: inbox('all.csv') });
  await tenant.put('/jobs/load', { steps: { load: { type: 'import', dataset: 'orders' } } });
  const page = await signIn(tenant, '/library/orders');
  const source = async () => (await tenant.get('/datasets/orders')).manual.from.path;
  await showImportDialog(page, 'orders');
  await field(page, 'Path').fill('one.csv');
  await waitForText(page, 'The job "load" will still repeat the earlier import, from inbox: all.csv.');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of orders has 1 row.');
  expect(await source()).toBe('all.csv');

  await showImportDialog(page, 'orders');
  await field(page, 'Path').fill('one.csv');
  await field(page, 'From now on').check();
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 3 of orders has 1 row.');
  expect(await source()).toBe('one.csv');
});

test('a one-off import replaces the days that the dialog asks for', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,day\n1,2027-01-01\n2,2027-01-02\n');
  await tenant.put('/files/inbox/a.csv', 'id,day\n3,2027-01-02\n');
  const page = await signIn(tenant, '/library/orders');
  await showImportDialog(page, 'orders');
  await field(page, 'Path').fill('a.csv');
  await field(page, 'Process mode').selectOption('Replace the date range');
  await field(page, 'Date column').fill('day');
  for (const label of ['First day', 'Last day']) await field(page, label).fill('2027-01-02');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of orders has 2 rows.');
  expect((await tenant.rows('orders')).map(([id]) => id)).toEqual([1, 3]);
});

test("the messages of an upload, a one-off import and a job's load are on the page of their version", async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,a,b,c\n1,1,1,1\n');
  const asText = (column) => ({ mode: 'keep', parse: { columnTypes: { [column]: 'text' } } });
  await tenant.put('/files/inbox/a.csv', 'id,a,b,c\n2,2,2,2\n');
  await tenant.upload('orders', 'id,a,b,c\n2,2,2,2\n', 'mode=keep&columnTypes=a:text');
  await tenant.post('/datasets/orders/imports', { from: inbox('a.csv'), ...asText('b') });
  await tenant.put('/jobs/load', { steps: { load: { type: 'import', dataset: 'orders', ...asText('c') } } });
  await tenant.run('load');
  const page = await signIn(tenant, '/library/orders');
  const converted = (column) => waitForText(page, `The earlier rows of the column "${column}" were converted to text.`);
  await converted('c');
  for (const [version, column] of Object.entries({ 3: 'b', 2: 'a' })) {
    await clickLink(page, 'Versions');
    const row = page.getByRole('row').filter({ has: page.getByRole('button', { name: `Compare version ${version}` }) });
    await row.getByRole('link', { name: /message/ }).click();
    await converted(column);
  }
});

test('a load that widens a type or drops a column says so on the page', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,price,note\n1,2,a\n');
  await tenant.upload('orders', 'id,price\n1,2.5\n');
  const page = await signIn(tenant, '/library/orders');
  await waitForText(page, 'Column "price" changed from integer to decimal');
  await waitForText(page, 'Column "note" was removed.');
});

test('the Rejects tab stays through another load and a restore, and goes with the corrected file or a dismissal', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,n\n1,10\n2,20,extra\n3,30\n', 'filename=a.csv');
  await tenant.upload('orders', 'id,n\n4,40\n', 'filename=b.csv&mode=keep');
  const page = await signIn(tenant, '/library/orders');
  const tab = page.getByRole('link', { name: 'Rejects (1)' });
  await tab.click();
  await waitForText(page, '2,20,extra');
  await tenant.upload('orders', 'id,n\n1,10\n2,20\n3,30\n', 'filename=a.csv&mode=add-new-and-replace-modified');
  await tab.waitFor({ state: 'detached' });
  await clickLink(page, 'Versions');
  await clickButton(page, 'Restore version 2');
  await clickButton(page, 'Restore');
  await tab.click();
  await waitForText(page, '2,20,extra');
  await clickButton(page, 'Dismiss…');
  await clickButton(page.getByRole('dialog'), 'Dismiss');
  await tab.waitFor({ state: 'detached' });
});

const workbook = async () =>
  Buffer.from(await workbookOf({ North: [['city'], ['Oslo']], Blank: [], '2027 South': [['city'], ['Rome']] }));

test("a workbook's sheet is chosen from a list, which stays when a sheet cannot be read", async () => {
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/library', { expectedStatuses: [422] });
  await chooseUpload(page, { name: 'cities.xlsx', mimeType: 'application/octet-stream', buffer: await workbook() });
  await waitForText(page, 'Oslo');
  const options = await field(page, 'Sheet').getByRole('option').allTextContents();
  expect(options).toEqual(['North (detected)', 'North', 'Blank', '2027 South']);
  await field(page, 'Sheet').selectOption({ label: 'Blank' });
  await waitForText(page, 'This cannot be read yet');
  await field(page, 'Sheet').selectOption({ label: '2027 South' });
  await clickButton(page, 'Add to the library');
  await expect.poll(() => tableCells(page.getByRole('table', { name: 'cities' }))).toEqual([['Rome']]);
});

test("a job's import form lists the sheets too", async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/cities.xlsx', await workbook());
  const page = await signIn(tenant, '/new-job?dataset=cities');
  await field(page, 'Job name').fill('load');
  await field(page, 'Path').fill('cities.xlsx');
  await page.locator('select').and(field(page, 'Sheet')).selectOption({ label: '2027 South' });
  await clickButton(page, 'Create the job');
  await waitForText(page, 'Created load.');
  await tenant.run('load');
  expect(await tenant.rows('cities')).toEqual([['Rome']]);
});
