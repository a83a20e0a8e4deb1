import { expect, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

function jobOf(version) {
  const load = { type: 'import', mode: 'keep', from: { connection: 'inbox', path: `${version}.csv` } };
  return {
    preferences: { executionMode: 'always-up', concurrent: true },
    steps: { first: { ...load, dataset: 'first' }, second: { ...load, dataset: 'second', after: ['first'] } },
  };
}

test('edits to an always-up job under load lose no task and never mix versions in a run', async () => {
  const tenant = await server.tenant();
  for (const version of [1, 2, 3, 4]) await tenant.put(`/files/inbox/${version}.csv`, `version\n${version}\n`);
  const launched = [];
  for (const version of [1, 2, 3, 4]) {
    await tenant.put('/jobs/j', jobOf(version));
    launched.push(...(await Promise.all([1, 2, 3, 4].map(() => tenant.launch('j')))));
  }
  const runs = await Promise.all(launched.map(({ id }) => tenant.finished(id)));
  const [first, second] = await Promise.all(['first', 'second'].map(tenant.rows));
  const loaded = runs.map(({ steps }) => [
    first[steps.first.result.version - 1],
    second[steps.second.result.version - 1],
  ]);
  expect(loaded).toEqual(runs.map((_, at) => Array(2).fill([1 + (at >> 2)])));
  const [runner] = await until(async () => {
    const { items } = await tenant.get('/jobs/j/runners');
    return items.length === 1 && items;
  });
  expect(runner).toMatchObject({ version: 4, state: 'up', pendingTasks: 0 });
});

test('an always-up job runs after a restart, and is metered by time up alone', async () => {
  const tenant = await server.tenant();
  await tenant.put('/files/inbox/1.csv', 'version\n1\n');
  await tenant.put('/jobs/up', jobOf(1));
  await tenant.put('/jobs/plain', { ...jobOf(1), preferences: {} });
  await server.restart();
  for (const job of ['up', 'plain']) expect((await tenant.run(job)).state).toBe('success');
  const { jobs } = await tenant.get('/usage/time');
  expect(jobs.map(({ job, taskMs, upMs }) => [job, taskMs > 0, upMs > 0]).sort()).toEqual([
    ['plain', true, false],
    ['up', false, true],
  ]);
  expect((await tenant.send('GET', '/usage/time?month=January')).status).toBe(422);
});
