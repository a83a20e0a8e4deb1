import { expect, test } from 'vitest';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const definition = {
  steps: {
    load: {
      type: 'import',
      dataset: 'orders',
      from: { connection: 'inbox', path: '{date}.csv' },
      mode: 'add-new-only',
    },
    publish: {
      type: 'publish',
      after: ['load'],
      project: 'doubled',
      lenses: [{ lens: 'out', export: { connection: 'exports', path: 'out.csv' } }],
    },
  },
};

async function workspace() {
  const tenant = await server.tenant();
  for (const day of [1, 2, 3]) await tenant.put(`/files/inbox/2027-01-0${day}.csv`, `n\n${day}1\n${day}2\n`);
  const steps = [
    { type: 'compute', column: 'n', expression: 'n * 2' },
    { type: 'lens', name: 'out' },
  ];
  await tenant.put('/projects/doubled', { base: 'orders', steps });
  await tenant.put('/jobs/j/draft', { definition });
  async function preview(options, dataset = 'out') {
    const run = await tenant.run('j', { kind: 'test', ...options });
    expect(run.state, run.message).toBe('success');
    return (await tenant.get(`/runs/${run.id}/previews/${dataset}`)).rows.flat();
  }
  return { ...tenant, preview };
}

test('a draft is tested, leaving nothing behind, then deployed, and its first run loads every file', async () => {
  const tenant = await workspace();
  const run = await tenant.run('j', { kind: 'test' });
  expect((await tenant.get(`/runs/${run.id}/previews`)).items).toMatchObject([
    { dataset: 'orders', rowCount: 6 },
    { dataset: 'out', rowCount: 6 },
  ]);
  for (const path of ['/datasets', '/files/exports', '/jobs']) expect((await tenant.get(path)).items, path).toEqual([]);
  expect((await tenant.get('/usage')).daily.used).toBe(0);
  expect((await tenant.get('/drafts')).items).toMatchObject([{ job: 'j', liveVersion: null }]);

  expect(await tenant.post('/jobs/j/deploy')).toMatchObject({ kind: 'deploy', state: 'success' });
  expect((await tenant.run('j')).state).toBe('success');
  expect(await tenant.get('/files/exports/out.csv')).toMatch(/^n\s+22\s+24\s+42\s+44\s+62\s+64\s+$/);
  expect((await tenant.get('/runs?kind=test,deploy')).items.map(({ kind }) => kind)).toEqual(['deploy', 'test']);
});

test('a test run takes record, file and preview limits, and a date range', async () => {
  const { preview } = await workspace();
  expect(await preview({ recordLimit: 3 })).toEqual([22, 24, 42]);
  expect(await preview({ fileLimit: 2 })).toEqual([22, 24, 42, 44]);
  expect(await preview({ previewLimit: 1 })).toEqual([22]);
  expect(await preview({ dateRange: { from: '2027-01-03', to: '2027-01-03' } })).toEqual([62, 64]);
});

test('a test run says which inputs its limits cut, and nothing when they cut none', async () => {
  const tenant = await workspace();
  const testWith = (limits) => tenant.run('j', { kind: 'test', ...limits });
  const logOf = ({ id }) => tenant.get(`/runs/${id}/log`);
  const load = { job: 'j', step: 'load', input: 'inbox/{date}.csv' };
  // The limit falls inside a file, and then between two files.
  for (const read of [3, 4])
    expect((await testWith({ recordLimit: read })).cuts).toEqual([{ ...load, unit: 'row', read }]);
  expect((await testWith({ fileLimit: 2 })).cuts).toEqual([{ ...load, unit: 'file', read: 2, total: 3 }]);
  const whole = await testWith({ recordLimit: 6, fileLimit: 3 });
  expect(whole.cuts).toBeUndefined();
  expect(await logOf(whole)).not.toMatch(/only/i);

  await tenant.post('/jobs/j/deploy');
  await tenant.run('j');
  const cut = await testWith({ recordLimit: 5, variables: { note: 'kept' } });
  expect(cut.cuts).toEqual([{ job: 'j', step: 'publish', input: 'orders', unit: 'row', read: 5, total: 6 }]);
  expect(await logOf(cut)).toMatch(/Only the first 5 of 6 rows of "orders" were read.*only part of its input/s);

  await tenant.put('/jobs/j/draft', { definition: { steps: { other: { type: 'logic' } } } });
  const again = await tenant.get(`/runs/${(await tenant.post(`/runs/${cut.id}/test-again`, {})).id}?wait=50`);
  expect(again).toMatchObject({ variables: { note: 'kept' }, steps: { publish: { result: { rowCount: 6 } } } });
  expect(again.cuts).toBeUndefined();
});

test('a test run starts from the datasets as they are, in the process mode that it is given', async () => {
  const tenant = await workspace();
  await tenant.post('/jobs/j/deploy');
  await tenant.run('j');
  await tenant.put('/files/inbox/2027-01-04.csv', 'n\n41\n');
  expect(await tenant.preview({}, 'orders')).toEqual([11, 12, 21, 22, 31, 32, 41]);
  expect(await tenant.preview({ recordLimit: 3 })).toEqual([22, 24, 42]);
  expect(await tenant.preview({ mode: 'drop-and-replace', fileLimit: 1 })).toEqual([22, 24]);
  expect((await tenant.get('/datasets')).items.map(({ version }) => version)).toEqual([1, 1]);
});

test("a test run leaves a publish's cached results as they are", async () => {
  const tenant = await workspace();
  const steps = [
    { type: 'group', aggregates: { total: 'sum(n)' } },
    { type: 'lens', name: 'out' },
  ];
  await tenant.put('/projects/doubled', { base: 'orders', steps });
  await tenant.upload(
    'orders',
    `n,pad\n${Array.from({ length: 40_000 }, (_, at) => `${at},${String(at).repeat(50)}\n`).join('')}`,
  );
  await tenant.put('/jobs/sum', { steps: { publish: { ...definition.steps.publish, after: [] } } });
  const reused = async (launch) => (await tenant.run('sum', launch)).steps.publish.result.lenses[0].partsReused;
  expect([await reused(), await reused({ kind: 'test', recordLimit: 39_999 })]).toEqual([0, 0]);
  expect((await tenant.run('sum')).steps.publish.result.lenses[0].partsRead).toBe(0);
});

test('limits belong to test runs, and versions and preferences are served', async () => {
  const tenant = await workspace();
  expect((await tenant.get('/jobs/j/preferences?draft=true')).job.logLevel).toMatchObject({ origin: 'default' });
  expect((await tenant.send('PUT', '/jobs/j/draft', { definition })).status).toBe(409);
  await tenant.post('/jobs/j/deploy');
  expect((await tenant.send('POST', '/jobs/j/runs', { recordLimit: 1 })).status).toBe(422);
  await tenant.put('/jobs/j', { ...definition, preferences: { retries: 1 } });
  const run = await tenant.post('/jobs/j/versions/1/restore');
  expect(await tenant.get('/jobs/j')).toEqual(definition);
  expect((await tenant.get('/jobs/j/versions')).items.map(({ version }) => version)).toEqual([3, 2, 1]);
  expect((await tenant.get('/jobs/j/versions/2')).definition.preferences).toEqual({ retries: 1 });
  expect((await tenant.get(`/runs/${run.id}/preferences`)).steps).toHaveLength(2);
  expect((await tenant.send('GET', '/jobs/j/versions/x')).body.code).toBe('invalid-version');
});
