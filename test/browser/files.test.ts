import { expect, test } from 'vitest';
import { clientWithRole } from '../support/access.ts';
import { deferred } from '../support/deferred.ts';
import { signedInAs } from './people.ts';
import { clickButton, clickLink, clickMenuItem, csvFile, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

async function putInInbox(page, ...files) {
  const choosing = page.waitForEvent('filechooser');
  await clickButton(page, 'Put files in the inbox');
  await (await choosing).setFiles(files);
}

test('a file whose name is taken replaces the other only when the user agrees', async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/a.csv', 'old');
  const page = await signIn(tenant, '/files');
  await putInInbox(page, csvFile('a.csv', 'new'), csvFile('b.csv', 'new'));
  await waitForText(page, 'Put b.csv in the inbox.');
  await clickButton(page, 'Keep the existing file');
  expect(await tenant.get('/files/inbox/a.csv')).toBe('old');
  await putInInbox(page, csvFile('a.csv', 'new'));
  await clickButton(page, 'Replace it');
  await waitForText(page, 'Put a.csv in the inbox.');
  expect(await tenant.get('/files/inbox/a.csv')).toBe('new');
});

test("a colleague's file is safe when it arrives during the upload, or while the question is open", async () => {
  const tenant = await server.tenant();
  const mine = await open('/files', {
    ...(await signedInAs(tenant, 'first@example.com', 'editor')),
    expectedStatuses: [412],
  });
  const theirs = await open('/files', await signedInAs(tenant, 'second@example.com', 'editor'));
  const sending = deferred();
  await mine.route('**/files/inbox/a.csv', sending.resolve, { times: 1 });
  await putInInbox(mine, csvFile('a.csv', 'mine'));
  const held = await sending.promise;
  await putInInbox(theirs, csvFile('a.csv', 'theirs'));
  await waitForText(theirs, 'Put a.csv in the inbox.');
  await held.continue();
  await waitForText(mine, 'a.csv (6 B');

  await putInInbox(theirs, csvFile('a.csv', 'their second'));
  await clickButton(theirs, 'Replace it');
  await expect.poll(() => tenant.get('/files/inbox/a.csv')).toBe('their second');
  await clickButton(mine, 'Replace it');
  await waitForText(mine, 'a.csv (12 B');
  expect(await tenant.get('/files/inbox/a.csv')).toBe('their second');
});

test('the question about a taken name leaves the import dialog as it was', async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/a.csv', 'n\n1\n');
  const page = await signIn(tenant, '/library');
  await clickButton(page, 'Import');
  await field(page, 'Dataset').fill('numbers');
  await putInInbox(page, csvFile('a.csv', 'n\n2\n3\n'));
  await clickButton(page, 'Replace it');
  await waitForText(page, 'Preview of a.csv');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 1 of numbers has 2 rows.');
});

test('a folder is made, stays while it is empty, takes files, and is deleted', async () => {
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/files');
  await clickButton(page, 'New folder');
  await field(page, 'Folder name').fill('orders');
  await clickButton(page, 'Create');
  await page.getByRole('heading', { name: 'inbox/orders/' }).waitFor();
  await clickLink(page, 'Up');
  await clickLink(page, 'orders');
  await putInInbox(page, csvFile('a.csv', 'n\n1\n'));
  await waitForText(page, 'Put orders/a.csv in the inbox.');
  await tenant.delete('/files/inbox/orders/a.csv');
  await clickLink(page, 'Up');
  await clickButton(page, 'More for orders');
  await clickMenuItem(page, 'Delete…');
  await clickButton(page, 'Delete');
  await waitForText(page, 'No files here');
});

test('every file of a folder of 1,030 can be reached: by an editor, by a viewer and in an import', async () => {
  const tenant = await server.tenant();
  const names = Array.from({ length: 1030 }, (_, at) => `${String(at + 1).padStart(4, '0')}.csv`);
  for (let at = 0; at < names.length; at += 50)
    await Promise.all(names.slice(at, at + 50).map((name) => tenant.put(`/files/inbox/${name}`, 'n\n1\n')));
  async function expectAll(page) {
    await waitForText(page, '1000.csv');
    await page.getByText('Show more').click();
    await waitForText(page, '1030.csv');
    expect(await page.getByText('Show more').count()).toBe(0);
  }
  await expectAll(await signIn(tenant, '/files'));
  await expectAll(await signIn(await clientWithRole(tenant, 'viewer'), '/files'));
  const page = await signIn(tenant, '/library');
  await clickButton(page, 'Import');
  await clickButton(page, 'Browse');
  await expectAll(page);
});

test('a file whose name looks like a pattern is added to the library alone', async () => {
  const tenant = await server.tenant();
  await tenant.put(`/files/inbox/${encodeURIComponent('a?.csv')}`, 'n\n1\n');
  await tenant.put('/files/inbox/ab.csv', 'n\n2\n');
  const page = await signIn(tenant, '/files');
  await clickButton(page, 'More for a?.csv');
  await clickMenuItem(page, 'Add to the library…');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 1 of a has 1 row.');
});
