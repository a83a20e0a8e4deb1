import { expect, test } from 'vitest';
import { cellsOf, csv, field, portalForFile, press, sees, seriousFaults, stateOf } from './portal.ts';

const { server, signIn } = portalForFile();

test("a stopped run's page shows the rejected rows, and one press goes on", async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,amount\n1,10\n');
  await tenant.put('/files/inbox/orders.csv', 'id,amount\n1,10\n2,pending\n');
  const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'orders.csv' } };
  await tenant.put('/jobs/nightly', { steps: { load } });
  const page = await signIn(tenant, `/runs/${(await tenant.run('nightly')).id}`);
  await expect
    .poll(() => cellsOf(page.getByRole('table', { name: 'Rejected rows' })))
    .toEqual([[expect.stringContaining('orders.csv'), '3', expect.stringContaining('pending'), '2,pending']]);
  expect(await seriousFaults(page)).toEqual([]);

  await press(page, 'Read "pending" as missing in "amount", from now on');
  await expect.poll(() => stateOf(page)).toBe('Success');
  expect(await tenant.rows('orders')).toEqual([
    [1, 10],
    [2, null],
  ]);

  await page.goto('/jobs/nightly?tab=settings');
  const words = field(page, 'Words for null in "amount"');
  expect(await words.inputValue()).toBe('pending');
  await words.fill('');
  await words.fill('pending, tbd');
  await field(page, 'Header rows').fill('1');
  await page.getByRole('radio', { name: 'YAML' }).check();
  expect(await field(page, 'Definition').inputValue()).toMatch(/columnNullWords:\W+amount:\W+pending\W+tbd/);
});

test('a refused upload shows its rejected rows, and one press loads it', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,amount\n1,10\n');
  const page = await signIn(tenant, '/library', { refusals: [422] });
  await press(page, 'Upload');
  await field(page.getByRole('dialog'), 'File').setInputFiles(csv('orders.csv', 'id,amount\n2,20\n3,5O\n'));
  await page.getByRole('region', { name: 'The first rows' }).waitFor();
  await press(page, 'Add to the library');
  await sees(page, 'Nothing was loaded');
  await press(page, 'Load without this row');
  await sees(page, 'Version 2 of orders has 1 row.');
  expect(await tenant.rows('orders')).toEqual([[2, 20]]);
});

test('a changed schema is accepted in one press', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id\n1\n');
  await tenant.put('/projects/p', { base: 'orders', steps: [{ type: 'lens', name: 'out' }] });
  const publish = { type: 'publish', project: 'p', failOnSchemaChange: true, lenses: [{ lens: 'out' }] };
  await tenant.put('/jobs/nightly', { steps: { publish } });
  await tenant.upload('orders', 'id,note\n1,new\n');
  const page = await signIn(tenant, `/runs/${(await tenant.run('nightly')).id}`);
  await press(page, 'Accept the new columns, from now on');
  await expect.poll(() => stateOf(page)).toBe('Success');
  expect(await tenant.rows('out')).toEqual([[1, 'new']]);
});
