import { expect, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const lookup = { type: 'lookup', dataset: 'shops', on: { shop: 'id' } };
const lens = (name) => ({ type: 'lens', name });
const totals = { type: 'group', by: ['town'], aggregates: { total: 'sum(amount)' } };

async function workspace(publish = {}, { steps = [lookup, totals, lens('out')], variables, job } = {}) {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'shop,amount\n1,0.10\n1,0.20\n2,5.00\n');
  await tenant.upload('shops', 'id,town\n1,Oslo\n');
  await tenant.put('/projects/sales', { base: 'orders', variables, steps });
  await tenant.put('/jobs/sales', {
    ...job,
    steps: { publish: { type: 'publish', project: 'sales', lenses: [{ lens: 'out' }], ...publish } },
  });
  return tenant;
}

const statusOf = async (tenant, path) => (await tenant.send('GET', path)).status;

test('a missing column is refused on save, with the step and the position', async () => {
  const tenant = await workspace();
  const { status, body } = await tenant.send('PUT', '/projects/sales', {
    base: 'orders',
    steps: [lookup, { type: 'filter', keep: 'shop = 1 and twon is null' }],
  });
  expect(status).toBe(422);
  expect(body.detail).toBe('steps[1].keep at character 14: There is no column named "twon". Did you mean town?');
});

test('a Latest input is resolved as the step starts, and a Current one stays as it was when the job was saved', async () => {
  const tenant = await workspace({ inputs: { shops: 'current' } });
  await tenant.upload('orders', 'shop,amount\n1,7\n');
  await tenant.upload('shops', 'id,town\n1,Bern\n');
  await tenant.run('sales');
  expect(await tenant.rows('out')).toEqual([['Oslo', 7]]);
});

test('a job keeps the project version that it names, and each run records its inputs without touching the project', async () => {
  const tenant = await workspace({ projectVersion: 1 });
  const edited = { base: 'orders', steps: [lens('out')] };
  await tenant.put('/projects/sales', edited);
  const run = await tenant.run('sales');
  expect(await tenant.rows('out')).toEqual([
    ['Oslo', 0.3],
    [null, 5],
  ]);
  expect(await tenant.get('/projects/sales')).toEqual(edited);
  const inputs = ['orders', 'shops'].map((dataset) => ({ dataset, version: 1 }));
  expect((await tenant.get('/projects/sales/versions')).items).toMatchObject([
    { version: 3, stepsOf: 1, runId: run.id, inputs },
    { version: 2 },
    { version: 1 },
  ]);
  expect((await tenant.get('/projects/sales/versions?limit=1&cursor=3')).nextCursor).toBe('2');
  expect((await tenant.get('/projects/sales/versions/3')).steps).toHaveLength(3);
  expect(await statusOf(tenant, '/projects/sales/versions/4')).toBe(404);
});

test('with failOnSchemaChange a new column fails the run, showing the difference, until it is accepted', async () => {
  const tenant = await workspace({ failOnSchemaChange: true });
  await tenant.upload('orders', 'shop,amount,note\n1,0.5,new\n');
  const run = await tenant.run('sales');
  expect(run).toMatchObject({ state: 'error', reason: 'schema-changed' });
  expect(await tenant.get(`/runs/${run.id}/log`)).toContain('Column "note" (text) was added.');
  await tenant.post('/jobs/sales/accept-schema');
  expect((await tenant.run('sales')).state).toBe('success');

  await tenant.upload('orders', 'shop,amount,note,clerk\n1,0.5,new,7\n');
  const retry = await tenant.post(`/runs/${(await tenant.run('sales')).id}/remedy`, { remedy: 1 });
  expect((await tenant.finished(retry.id)).state).toBe('success');
});

test('without failOnSchemaChange only a step that breaks fails, naming the step and the column, and the last version stays', async () => {
  const tenant = await workspace();
  await tenant.upload('orders', 'note,amount,shop\nnew,1,1\n');
  expect((await tenant.run('sales')).state).toBe('success');
  await tenant.upload('orders', 'shop,price\n1,2\n');
  const run = await tenant.run('sales');
  expect(run).toMatchObject({ state: 'error', reason: 'step-broken' });
  expect(await tenant.get(`/runs/${run.id}/log`)).toContain('Step 2 (group): There is no column named "amount".');
  expect(await tenant.rows('out')).toEqual([['Oslo', 1]]);
});

test('a job saves with no lens switched on, and its run is then an Error', async () => {
  const tenant = await workspace({ lenses: [{ lens: 'out', enabled: false }] });
  expect(await tenant.run('sales')).toMatchObject({ state: 'error', reason: 'no-lenses' });
});

test('a job that names a lens which its project lacks is refused', async () => {
  await expect(workspace({ lenses: [{ lens: 'ot' }] })).rejects.toThrow('steps.publish.lenses[0].lens');
});

test('all lenses commit together, or none does', async () => {
  const steps = [lens('first'), { type: 'join', kind: 'cross', dataset: 'shops', maxRows: 2 }, lens('second')];
  const tenant = await workspace({ lenses: [{ lens: 'first' }, { lens: 'second' }] }, { steps });
  expect(await tenant.run('sales')).toMatchObject({ state: 'error', reason: 'join-too-large' });
  expect(await statusOf(tenant, '/datasets/first')).toBe(404);
  await tenant.upload('orders', 'shop\n1\n');
  expect((await tenant.run('sales')).state).toBe('success');
  expect([await tenant.rows('first'), await tenant.rows('second')]).toEqual([[[1]], [[1, 1, 'Oslo']]]);
});

test('a run reports matches, and the count and examples of cells that failed', async () => {
  const tenant = await workspace(
    {},
    { steps: [lookup, { type: 'compute', column: 'x', expression: 'amount / (shop - 2)' }, lens('out')] },
  );
  const run = await tenant.run('sales');
  expect(run.state).toBe('success');
  const log = await tenant.get(`/runs/${run.id}/log`);
  expect(log).toContain('Step 1 (lookup): 2 rows matched and 1 did not.');
  expect(log).toContain('Step 2 (compute): 1 cell became null. For example: Division by zero. (amount = 5, shop = 2)');
});

test("a job's variables override a project's defaults, and a launch's override both", async () => {
  const steps = [{ type: 'filter', keep: 'shop = wanted' }, lens('out')];
  const tenant = await workspace({}, { steps, variables: { wanted: 0 }, job: { variables: { wanted: 1 } } });
  await tenant.run('sales');
  expect(await tenant.rows('out')).toHaveLength(2);
  await tenant.run('sales', { variables: { wanted: 2 } });
  expect(await tenant.rows('out')).toEqual([[2, 5]]);
});

test('a second run reuses the results of unchanged parts, unless flushCaches is set', async () => {
  const tenant = await workspace();
  await tenant.upload(
    'orders',
    `shop,amount,note\n${Array.from({ length: 200_000 }, (_, at) => `1,1,note ${at}\n`).join('')}`,
  );
  const reused = async () => (await tenant.run('sales')).steps.publish.result.lenses[0].partsReused;
  expect(await reused()).toBe(0);
  expect(await reused()).toBeGreaterThan(1);
  await tenant.put('/jobs/sales', { ...(await tenant.get('/jobs/sales')), preferences: { flushCaches: true } });
  expect(await reused()).toBe(0);
  expect(await tenant.rows('out')).toEqual([['Oslo', 200_000]]);
});

test('a long publish continues across invocations and a hard kill, and loses and duplicates nothing', async () => {
  const count = 400_000;
  const steps = [
    { type: 'sort', by: ['shop'] },
    lens('sorted'),
    { type: 'window', columns: { place: 'row_number()' } },
    { type: 'group', aggregates: { rows: 'count()', inPlace: 'sum(shop = place)' } },
    lens('out'),
  ];
  const job = { preferences: { cpuLimit: '10ms', logLevel: 'debug' } };
  const tenant = await workspace({ lenses: [{ lens: 'sorted' }, { lens: 'out' }] }, { steps, job });
  const lines = Array.from({ length: count }, (_, at) => `${1 + ((at * 7919) % count)},note ${at % 10}\n`);
  await tenant.upload('orders', `shop,note\n${lines.join('')}`);
  const { id } = await tenant.launch('sales');
  await until(async () => (await tenant.get(`/runs/${id}/log`)).includes('Saved a checkpoint'));
  expect(await statusOf(tenant, '/datasets/sorted')).toBe(404);
  await server.kill();
  const killedAt = Date.now();
  await server.restart();
  const { state, finishedAt } = await tenant.finished(id);
  expect(state).toBe('success');
  expect(Date.parse(finishedAt)).toBeGreaterThan(killedAt);
  expect(await tenant.rows('out')).toEqual([[count, count]]);
  expect(await tenant.get('/datasets/sorted')).toMatchObject({ version: 1, rowCount: count });
}, 120_000);

test('two lenses that would export to one file are refused on save', async () => {
  const target = { connection: 'exports', path: 'out.csv' };
  const lenses = ['one', 'two'].map((dataset) => ({ lens: 'out', dataset, export: target }));
  await expect(workspace({ lenses })).rejects.toThrow(/lenses\[1\]\.export\.path: Another lens is already exported/);
});

test('the median of two decimals is rounded once', async () => {
  const middle = { type: 'group', by: ['shop'], aggregates: { middle: 'median(amount)' } };
  const tenant = await workspace({}, { steps: [middle, lens('out')] });
  await tenant.run('sales');
  expect(await tenant.rows('out')).toEqual([
    [1, 0.15],
    [2, 5],
  ]);
});

test("an older run's export has that run's rows and format, or says that they are gone", async () => {
  const target = { connection: 'exports', path: 'out/sales.csv', separator: ';' };
  const tenant = await workspace({ lenses: [{ lens: 'out', export: target }] });
  const exportOf = ({ id }) => tenant.send('GET', `/runs/${id}/exports/out/sales.csv`);
  const older = await tenant.run('sales');
  const asWritten = await tenant.get('/files/exports/out/sales.csv');
  await tenant.upload('orders', 'shop,amount\n1,7\n');
  const newer = await tenant.run('sales');
  const replacement = await tenant.get('/files/exports/out/sales.csv');
  expect(replacement).not.toBe(asWritten);
  expect([(await exportOf(older)).body, (await exportOf(newer)).body]).toEqual([asWritten, replacement]);
  expect(await statusOf(tenant, `/runs/${older.id}/exports/other.csv`)).toBe(404);

  await tenant.patch('/datasets/out', { retention: { versions: 1 } });
  await tenant.post('/storage/clean-up');
  await tenant.delete('/files/exports/out/sales.csv');
  expect((await exportOf(newer)).body).toBe(replacement);
  expect(await exportOf(older)).toMatchObject({ status: 404, body: { code: 'export-gone' } });
});
