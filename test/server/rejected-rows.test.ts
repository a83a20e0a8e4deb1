import { expect, test } from 'vitest';
import { clientWithKey } from '../support/access.ts';
import { until } from '../support/api-client.ts';
import { commandFor } from '../support/command.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const ragged = 'id,amount\n1,10\n2,20,extra\n3,30\n4,40\n';
const importOf = (more = {}) => ({
  type: 'import',
  dataset: 'orders',
  from: { connection: 'inbox', path: 'orders.csv' },
  ...more,
});

/** Creates a job, and runs it once so that it has exported the total 30. */
async function setUpNightlyJob(more = {}) {
  const t = await server.tenant();
  await t.put('/files/inbox/orders.csv', 'id,amount\n1,10\n2,20\n');
  const group = { type: 'group', by: [], aggregates: { orders: 'count(amount)' } };
  await t.put('/projects/total', { base: 'orders', steps: [group, { type: 'lens', name: 'total' }] });
  const lenses = [{ lens: 'total', export: { connection: 'exports', path: 'total.csv' } }];
  const publish = { type: 'publish', after: ['load'], project: 'total', lenses };
  await t.put('/jobs/nightly', { steps: { load: importOf(more), publish } });
  expect(await t.run('nightly')).toMatchObject({ state: 'success' });
  async function runWith(content) {
    await t.put('/files/inbox/orders.csv', content);
    return t.run('nightly');
  }
  const remedy = async (run, number) => t.finished((await t.post(`/runs/${run.id}/remedy`, { remedy: number })).id);
  return { t, runWith, remedy, exported: () => t.get('/files/exports/total.csv') };
}

test('a rejected row stops the run before anything is loaded, published or exported, and can be downloaded', async () => {
  const { t, runWith, exported } = await setUpNightlyJob();
  const run = await runWith(ragged);
  expect(run).toMatchObject({
    state: 'error',
    reason: 'rows-rejected',
    steps: { load: { hasRejects: true }, publish: { state: 'blocked' } },
  });
  expect(run.message).toMatch(/1 row rejected, the first at line 3 of ".*orders\.csv"/);
  expect(await t.get('/datasets/orders')).toMatchObject({ version: 1 });
  expect(await exported()).toBe('orders\n2\n');
  expect(await t.get(`/runs/${run.id}/rejects?format=json`)).toMatchObject([{ line: 3, text: '2,20,extra' }]);
  expect((await t.send('GET', `/runs/${run.id}/rejects?step=publish`)).status).toBe(404);
});

test.each([
  [1, 'completed-with-errors'],
  ['25%', 'completed-with-errors'],
  ['24.9%', 'error'],
  [0, 'error'],
])('with maxRejected %s, one bad row of four ends the run as %s', async (maxRejected, state) => {
  const { runWith, exported } = await setUpNightlyJob({ maxRejected });
  expect(await runWith(ragged)).toMatchObject({ state, reason: 'rows-rejected' });
  expect(await exported()).toBe(`orders\n${state === 'error' ? 2 : 3}\n`);
});

test('the rejects of all segments count together', async () => {
  const t = await server.tenant();
  for (const name of ['a', 'b', 'c']) await t.put(`/files/inbox/in/${name}.csv`, ragged);
  const preferences = { segmentation: { by: 'files', bucketSize: 1 } };
  const from = { connection: 'inbox', path: 'in/*.csv' };
  await t.put('/jobs/cut', { steps: { load: importOf({ from, preferences, maxRejected: 2 }) } });
  const run = await t.run('cut');
  expect(run).toMatchObject({ state: 'error', reason: 'rows-rejected' });
  expect(await t.get(`/runs/${run.id}/rejects?format=json`)).toHaveLength(3);
  expect(await t.get(`/runs/${run.id}/rejects?format=json&limit=2`)).toHaveLength(2);
});

test('loading without the rows holds for one retry, happens once, and leaves the job as strict as it was', async () => {
  const { t, runWith, remedy, exported } = await setUpNightlyJob();
  const job = await t.get('/jobs/nightly');
  const failed = await runWith(ragged);
  expect(failed.steps.load.remedies).toEqual([
    { label: 'Load without this row', change: { maxRejected: 1 }, once: true },
  ]);
  expect(await remedy(failed, 1)).toMatchObject({ state: 'completed-with-errors', retryOf: failed.id });
  expect(await exported()).toBe('orders\n3\n');
  expect((await t.send('POST', `/runs/${failed.id}/remedy`, { remedy: 1 })).status).toBe(409);
  expect(await t.get('/jobs/nightly')).toEqual(job);
  expect(await t.run('nightly')).toMatchObject({ state: 'error' });
});

test('a word among numbers can be read as missing from then on, by somebody who may edit the job', async () => {
  const { t, runWith, remedy, exported } = await setUpNightlyJob({ parse: { nullWords: ['unknown'] } });
  const failed = await runWith('id,amount\n1,10\n2,pending\n3,unknown\n');
  expect(failed.steps.load.remedies.map(({ label }) => label)).toEqual([
    'Load without this row',
    'Read "pending" as missing in "amount"',
    'Read "amount" as text',
  ]);
  const operator = await clientWithKey(t, { role: 'operator' });
  expect((await operator.send('POST', `/runs/${failed.id}/remedy`, { remedy: 2 })).status).toBe(403);
  expect((await t.send('POST', `/runs/${failed.id}/remedy`, { remedy: 4 })).status).toBe(404);

  expect(await remedy(failed, 2)).toMatchObject({ state: 'success' });
  expect(await exported()).toBe('orders\n1\n');
  expect((await t.get('/jobs/nightly')).steps.load.parse).toEqual({
    nullWords: ['unknown'],
    columnNullWords: { amount: ['pending'] },
  });

  // Applying the remedy a second time is rejected, and changes nothing.
  expect((await t.send('POST', `/runs/${failed.id}/remedy`, { remedy: 3 })).status).toBe(409);
  expect((await t.get('/jobs/nightly')).steps.load.parse.columnTypes).toBeUndefined();
});

test('a remedy reaches an import inside a loop', async () => {
  const t = await server.tenant();
  await t.upload('orders', 'id\n1\n');
  await t.put('/files/inbox/orders.csv', 'id\n3A\n');
  const each = { type: 'for-each', items: ['a'], variable: 'x', steps: { load: importOf({ mode: 'keep' }) } };
  await t.put('/jobs/loop', { steps: { each } });
  const failed = await t.run('loop');
  const retry = await t.post(`/runs/${failed.id}/remedy`, { step: 'each[1]/load', remedy: 1 });
  expect(await t.finished(retry.id)).toMatchObject({ state: 'success' });
  expect(await t.rows('orders')).toEqual([['1'], ['3A']]);
});

test("a remedy for a value that cannot be converted changes the project, and moves the job's pin", async () => {
  const t = await server.tenant();
  await t.upload('raw', 'amount\n10\n5O\n');
  const steps = [
    { type: 'compute', column: 'n', expression: 'to_number(amount)' },
    { type: 'lens', name: 'clean' },
  ];
  await t.put('/projects/clean', { base: 'raw', steps });
  const publish = { type: 'publish', project: 'clean', projectVersion: 1, lenses: [{ lens: 'clean' }] };
  await t.put('/jobs/clean', { steps: { publish } });
  const failed = await t.run('clean');
  const retry = await t.post(`/runs/${failed.id}/remedy`, { remedy: 1 });
  expect(await t.finished(retry.id)).toMatchObject({ state: 'success' });
  expect((await t.get('/projects/clean')).steps[0].onError).toBe('empty');
  expect((await t.get('/jobs/clean')).steps.publish.projectVersion).toBe(2);
});

test('a first upload loads the good rows, and a later one is rejected with its bad rows and the remedies', async () => {
  const t = await server.tenant();
  expect(await t.upload('orders', ragged)).toMatchObject({ version: 1, counts: { rejected: 1 } });
  expect(await t.send('POST', '/datasets/orders/versions?filename=b.csv', ragged)).toMatchObject({
    status: 422,
    body: {
      code: 'rows-rejected',
      rejects: [{ source: 'b.csv', line: 3, raw: '2,20,extra' }],
      remedies: [{ change: { maxRejected: 1 } }],
    },
  });
  expect(await t.upload('orders', ragged, 'filename=b.csv&maxRejected=25%25')).toMatchObject({ version: 2 });
  expect((await t.send('POST', '/datasets/new/versions?maxRejected=0', ragged)).status).toBe(422);
  expect((await t.send('POST', '/datasets/orders/versions?maxRejected=some', ragged)).body.detail).toContain('1%');
});

test('a stream continues past a record that does not fit, and keeps that record in the inbox', async () => {
  const t = await server.tenant();
  await t.upload('clicks', 'n\n1\n');
  await t.put('/jobs/clicks', { steps: { load: { type: 'import', dataset: 'clicks', stream: { every: '100ms' } } } });
  const run = await t.launch('clicks');
  const bad = JSON.stringify({ n: 'x'.repeat(20_000) });
  await t.post('/ingest/clicks', `{"n":2}\n\n${bad}\n{"n":3}\n`);
  await until(async () => (await t.rows('clicks')).length === 3);
  const { items } = await t.get('/files/inbox?prefix=rejected/clicks/');
  expect(await (await t.raw('GET', `/files/inbox/${items[0].path}`)).text()).toBe(`${bad}\n`);
  await t.post(`/runs/${run.id}/cancel`);
});

const remedyCommand = (output, label) =>
  output
    .split('\n')
    .find((_, at, lines) => lines[at - 1]?.trim() === `${label}:`)
    .trim();
const splitArguments = (line) =>
  [...line.matchAll(/'([^']*)'|(\S+)/g)].map(([, quoted, plain]) => quoted ?? plain).slice(1);

test('the command prints a line for each remedy of a run, and that line works', async () => {
  const { t, exported } = await setUpNightlyJob();
  const cli = commandFor(t);
  await t.put('/files/inbox/orders.csv', ragged);
  const { code, stdout } = await cli.run('run', 'nightly');
  expect(code).toBe(1);
  expect(stdout).toMatch(/orders\.csv, line 3: .* \| 2,20,extra/);
  const line = remedyCommand(stdout, 'Load without this row');
  await cli.run('download', `run:${splitArguments(line)[1]}`, '-o', 'rejects.csv');
  expect(cli.read('rejects.csv')).toContain('"2,20,extra"');
  await cli.run(...splitArguments(line));
  expect(await exported()).toBe('orders\n3\n');
});

test("the line for an upload keeps the upload's own options", async () => {
  const t = await server.tenant();
  const cli = commandFor(t);
  await t.upload('orders', 'id,zip\n1,100\n');
  cli.write('more orders.csv', 'id,zip\n3A,200\n');
  const uploadArgs = ['more orders.csv', '--to', 'orders', '--mode', 'keep', '--set', 'columnTypes=zip:text'];
  const { code, stderr } = await cli.run('upload', ...uploadArgs);
  expect(code).toBe(2);
  expect(await cli.run(...splitArguments(remedyCommand(stderr, 'Read "id" as text')))).toMatchObject({ code: 0 });
  expect(await t.rows('orders')).toEqual([
    ['1', '100'],
    ['3A', '200'],
  ]);
});

test('with no server, the command says what to add to the file', async () => {
  const cli = commandFor();
  cli.write('orders.csv', ragged);
  cli.write('millrace.yaml', {
    inbox: { 'orders.csv': 'orders.csv' },
    jobs: { load: { steps: { load: importOf() } } },
  });
  const { stdout } = await cli.run('run', 'millrace.yaml');
  expect(remedyCommand(stdout, 'Load without this row')).toBe('add to the step "load": maxRejected: 1');
});

test('rejected rows are listed through later loads and restores, until they are loaded or dismissed', async () => {
  const t = await server.tenant();
  const listed = async () => {
    const rejects = await t.get('/datasets/orders/rejects?format=json');
    expect((await t.get('/datasets/orders')).rejectCount ?? 0).toBe(rejects.length);
    return rejects.map(({ source, line }) => `${source}:${line}`);
  };
  await t.upload('orders', ragged, 'filename=a.csv');
  await t.upload('orders', 'id,amount\n5,50\n', 'filename=b.csv&mode=keep');
  expect(await listed()).toEqual(['a.csv:3']);
  await t.upload('orders', ragged.replace(',extra', ''), 'filename=a.csv&mode=add-new-and-replace-modified');
  expect(await listed()).toEqual([]);
  await t.post('/datasets/orders/restore', { version: 2 });
  expect(await listed()).toEqual(['a.csv:3']);

  const stale = await t.send('DELETE', '/datasets/orders/rejects?version=2');
  expect(stale).toMatchObject({ status: 409, body: { code: 'dataset-changed' } });
  expect(await t.delete('/datasets/orders/rejects?version=4')).toMatchObject({ version: 5, rowCount: 4 });
  await t.upload('orders', 'id,amount\n6,60\n', 'filename=c.csv&mode=keep');
  expect(await listed()).toEqual([]);
  expect(await t.get('/datasets/orders?version=4')).toMatchObject({ rejectCount: 1 });
});
