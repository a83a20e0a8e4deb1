import { expect, test } from 'vitest';
import { heldBucket } from '../support/held-bucket.ts';
import { serverForFile } from '../support/shared-server.ts';
import { exported, runExport } from '../support/transfers.ts';

const server = serverForFile({ allowHosts: ['127.0.0.1'] });
const file = { connection: 'far', path: 'out.csv' };

async function setUp({ onTestFinished }, conditions) {
  const bucket = await heldBucket(conditions);
  onTestFinished(bucket.close);
  const t = await server.tenant();
  await t.put('/connections/far', bucket.connection);
  return { t, bucket };
}

const rowsOf = (word, count) => `word\n${`${word.repeat(300)}\n`.repeat(count)}`;

test.for([
  ['a new file', 'honours', 1, false],
  ['a file that is there', 'honours', 1, true],
  ['a file in parts', 'honours', 10_000, true],
  ['a file in parts, where the store ignores conditions', 'ignores', 10_000, true],
])('an export that is held up does not land on a newer one: %s', async ([, conditions, count, isThere], context) => {
  const { t, bucket } = await setUp(context, conditions);
  await t.upload('d', rowsOf('one', 1));
  if (isThere) await exported(t, 'd', file);
  await t.upload('d', rowsOf('old', count));
  const held = bucket.holdNextCommit();
  const older = runExport(t, 'd', file);
  const release = await held;
  await t.upload('d', rowsOf('new', 1));
  await exported(t, 'd', file);
  release();
  expect(await older).toMatchObject({ state: 'success', log: expect.stringMatching(/a newer one has been sent/) });
  expect(bucket.read('out.csv') === rowsOf('new', 1)).toBe(true);
});

test('retrying a failed export does not undo a newer one, also in a store that takes no conditions', async (context) => {
  const { t, bucket } = await setUp(context, 'refuses');
  await t.upload('d', 'n\n1\n');
  bucket.holdNextCommit().then((release) => release('refuse'));
  const failed = await runExport(t, 'd', file);
  expect(failed.state).toBe('completed-with-errors');
  await t.upload('d', 'n\n2\n');
  await exported(t, 'd', file);
  const retry = await t.post(`/runs/${failed.id}/retry`);
  expect((await t.finished(retry.id)).state).toBe('success');
  expect(bucket.read('out.csv')).toBe('n\n2\n');
});

test('the built-in store takes one export after another, whole and in parts', async () => {
  const t = await server.tenant();
  for (const text of [rowsOf('one', 1), rowsOf('two', 10_000), rowsOf('six', 10_000), rowsOf('ten', 1)]) {
    await t.upload('d', text);
    await exported(t, 'd', { connection: 'exports', path: 'out.csv' }, { preferences: { retries: 0 } });
    expect((await t.get('/files/exports/out.csv')) === text).toBe(true);
  }
});
