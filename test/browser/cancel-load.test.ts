import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { deferred } from '../support/deferred.ts';
import { clickButton, csvFile, field, portalForFile, waitForText } from './portal.ts';

const { server, signIn } = portalForFile({ allowHosts: ['127.0.0.1'] });

const loadRequest = (url) => url.pathname.endsWith('/versions') && url.searchParams.has('upload');

/** Opens the dialog that adds a row to the dataset "orders", which has one. */
async function prepareUpload(mode = 'Keep and add') {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n1\n', 'filename=orders.csv');
  const page = await signIn(tenant, '/library', { expectedStatuses: [504] });
  await clickButton(page, 'Upload');
  await field(page.getByRole('dialog'), 'File').setInputFiles(csvFile('orders.csv', 'id\n2\n'));
  await field(page, 'Process mode').selectOption(mode);
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
  return { tenant, page };
}

/** Submits the dialog. The server loads the file, but a gateway loses its response. */
async function loseResponse(page) {
  const lose = async (route) => route.fulfill({ response: await route.fetch(), status: 504, body: '' });
  await page.route(loadRequest, lose, { times: 1 });
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'status 504');
}

test('Cancel stops an upload whose request is still on its way', async () => {
  const { tenant, page } = await prepareUpload();
  const sending = deferred();
  await page.route(loadRequest, (route) => sending.resolve(route.request()));
  await clickButton(page, 'Add to the library');
  const request = await sending.promise;
  await clickButton(page, 'Cancel');
  await waitForText(page, 'The load was cancelled. Nothing was added.');
  const headers = { 'idempotency-key': request.headers()['idempotency-key'] };
  const arrived = await tenant.send('POST', request.url().split('/api/v1')[1], undefined, headers);
  expect(arrived.body.code).toBe('load-cancelled');
  expect(await tenant.rows('orders')).toEqual([[1]]);
});

test('Cancel stops an import that is reading its source, and frees the dataset', async () => {
  const reading = deferred();
  let isHeld = false;
  const source = createServer((_, response) => (isHeld ? reading.resolve(response) : response.end('id\n2\n')));
  await new Promise((resolve) => source.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void source.close().closeAllConnections());
  const tenant = await server.tenant();
  await tenant.put('/connections/web', { type: 'http', url: `http://127.0.0.1:${source.address().port}/` });
  const page = await signIn(tenant, '/library');
  await clickButton(page, 'Import');
  await field(page, 'Connection').selectOption('web');
  await field(page, 'Dataset').fill('orders');
  await field(page, 'Path').fill('orders.csv');
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
  isHeld = true;
  await clickButton(page, 'Add to the library');
  const response = await reading.promise;
  await clickButton(page, 'Cancel');
  await waitForText(page, 'The load was cancelled.');
  response.end('id\n2\n');
  expect(await tenant.upload('orders', 'id\n1\n')).toMatchObject({ version: 1 });
  expect(await tenant.get('/datasets/orders')).toMatchObject({ latest: 1 });
});

test('Cancel says that it came too late when the version has been added', async () => {
  const { page } = await prepareUpload();
  const loading = deferred();
  await page.route(loadRequest, (route) => loading.resolve(route.fetch()));
  await clickButton(page, 'Add to the library');
  await loading.promise;
  await clickButton(page, 'Cancel');
  await waitForText(page, 'It was too late to cancel. Version 2 of orders has 2 rows.');
});

test('a file that Add new only skips is no success, and loads under another mode', async () => {
  const { page } = await prepareUpload('Add new only');
  await clickButton(page, 'Add to the library');
  await waitForText(page.getByRole('dialog'), /Nothing was loaded.*"orders.csv" has changed since it was loaded/);
  expect(await page.locator('.toast').count()).toBe(0);
  await field(page, 'Process mode').selectOption('Keep and add');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of orders has 2 rows.');
});

test('after a lost response, a retry opens the version without loading the file again', async () => {
  const { tenant, page } = await prepareUpload();
  await loseResponse(page);
  await waitForText(page.getByRole('dialog'), 'Trying again does not add a second version.');
  expect(await page.getByText('this makes version').count()).toBe(0);
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'Version 2 of orders has 2 rows.');
  expect(await tenant.rows('orders')).toEqual([[1], [2]]);
});

test('after a lost response, a changed form tells what the first try did', async () => {
  const { page } = await prepareUpload();
  await loseResponse(page);
  await field(page, 'Dataset').fill('other');
  await clickButton(page, 'Add to the library');
  await waitForText(page, 'The earlier try had loaded it, without your later changes. Version 2 of orders');
});

test('after a lost response, Cancel tells that the file was loaded', async () => {
  const { page } = await prepareUpload();
  await loseResponse(page);
  await clickButton(page, 'Cancel');
  await waitForText(page, 'It was too late to cancel. Version 2 of orders has 2 rows.');
});
