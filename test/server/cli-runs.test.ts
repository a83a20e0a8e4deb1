import { expect, test } from 'vitest';
import { clientWithKey, quickJob } from '../support/access.ts';
import { until } from '../support/api-client.ts';
import { commandFor } from '../support/command.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const review = { type: 'wait', approval: { message: 'Look \u001b[2J at\n${what}' } };

test('a followed log survives a restart, has each line once, and sends no control characters to the terminal', async () => {
  const t = await server.tenant();
  const cli = commandFor(t);
  await t.put('/jobs/close', { variables: { what: '' }, steps: { review } });
  const id = (await cli.run('run', 'close', '--detach', '--var', 'what=1.50')).stdout.trim();
  const following = cli.start('logs', id, '--follow');
  await until(() => following.seen.stderr.includes(`millrace approve ${id}`));
  await server.restart();
  expect((await cli.run('approve', 'close', '--comment', 'Fine')).code).toBe(0);
  const log = await t.get(`/runs/${id}/log`);
  expect(await following.ended).toMatchObject({ code: 0, stdout: log.replace('\u001b', '\ufffd') });

  const entries = (await cli.run('logs', 'close', '--step', 'review', '--json')).stdout.trim().split('\n');
  expect(entries.map((line) => JSON.parse(line))).toMatchObject([
    { level: 'info', message: '[review] Waiting for approval: Look \u001b[2J at\n1.50' },
    { level: 'notice', message: expect.stringMatching(/^\[review\] Approved by .+: Fine$/) },
  ]);
});

test('runs are listed, rejected, retried and cancelled, and a launch waits for a run in progress', async () => {
  const t = await server.tenant();
  const cli = commandFor(t);
  const each = { type: 'for-each', items: ['a'], variable: 'what', steps: { review } };
  await t.put('/jobs/child', { steps: { each } });
  await t.put('/jobs/parent', { steps: { call: { type: 'job', job: 'child' } } });
  await t.launch('parent');
  expect((await cli.run('reject', 'parent')).stdout).toContain('Rejected "each[1]/review"');
  expect((await cli.run('logs', 'parent', '-f')).code).toBe(1);

  const retried = await cli.json('retry', 'parent', '--detach');
  const next = cli.start('run', 'parent', '--approve');
  await until(() => next.seen.stderr.includes(retried.id));
  await cli.run('cancel', retried.id);
  expect((await next.ended).code).toBe(0);

  const { stdout } = await cli.run('runs', 'parent');
  expect(stdout.match(/parent +\w+/g).map((row) => row.split(/ +/)[1])).toEqual(['success', 'cancelled', 'error']);
  expect((await cli.json('runs', '--state', 'cancelled', '--limit', '1')).items).toMatchObject([
    { state: 'cancelled' },
  ]);
  expect([(await cli.run('runs', 'absent')).code, (await cli.run('logs', 'absent')).code]).toEqual([4, 4]);
});

test('a key for one job is enough to run it', async () => {
  const t = await server.tenant();
  await t.put('/jobs/quick', quickJob);
  const cli = commandFor(await clientWithKey(t, { jobs: ['quick'] }));
  expect(await cli.json('run', 'quick', '--from', '2027-01-01')).toMatchObject({
    code: 0,
    dateRange: { from: '2027-01-01', to: '2027-01-01' },
  });
  expect((await cli.run('runs')).code).toBe(3);
});

test('a backfill is previewed, kept within the guardrails, and resumed after a bad day', async () => {
  const t = await server.tenant({ guardrails: { daily: 5 } });
  const cli = commandFor(t);
  const from = { connection: 'inbox', path: '{date}.csv' };
  await t.put('/jobs/load', { steps: { load: { type: 'import', dataset: 'days', from, mode: 'replace-date-range' } } });
  for (const day of [1, 2, 3, 6, 7, 8]) await t.put(`/files/inbox/2026-12-0${day}.csv`, day === 2 ? '' : `n\n${day}\n`);
  const backfill = (to, ...rest) => cli.json('backfill', 'load', '--from', '2026-12-01', '--to', to, ...rest);

  expect(await backfill('2026-12-09')).toMatchObject({ code: 2, error: { code: 'over-limit' } });
  expect(await backfill('2026-12-03', '--dry-run')).toMatchObject({ code: 0, runs: 3 });
  expect((await t.get('/runs')).items).toEqual([]);
  expect(await backfill('2026-12-03')).toMatchObject({ code: 1, state: 'stopped', done: 1 });
  await t.put('/files/inbox/2026-12-02.csv', 'n\n2\n');
  expect(await cli.json('backfill', 'load', '--resume')).toMatchObject({ code: 0, state: 'done', done: 3 });
  expect(await t.rows('days')).toEqual([[1], [2], [3]]);
  expect((await backfill('2026-12-05')).noFile).toEqual([{ from: '2026-12-04', to: '2026-12-05' }]);
});

test('jobs and events say what will not fire, and why', async () => {
  const t = await server.tenant();
  const cli = commandFor(t);
  await t.put('/events/arrived', { connection: 'inbox', path: '*.csv' });
  await t.put('/files/inbox/a.csv', 'n\n1\n');
  await t.put('/jobs/load', { ...quickJob, triggers: [{ event: 'arrived' }] });
  await t.post('/jobs/load/deactivate', { trigger: 0, reason: 'Migration' });
  const [list, one, events] = await Promise.all([cli.run('jobs'), cli.run('jobs', 'load'), cli.run('events')]);
  expect(list.stdout).toMatch(/^load +will not fire\. The trigger is deactivated: Migration$/m);
  expect(one.stdout).toMatch(/sees a file +will not fire/);
  expect(events.stdout).toMatch(/^arrived +inbox:\*\.csv +\d{4}-[\d :-]+ watching$/m);
});

test('approvals are listed, a fixed project is retried with --update, and runs and their exports are picked out', async () => {
  const t = await server.tenant();
  const cli = commandFor(t);
  await t.upload('orders', 'id\n1\n1\n');
  const project = (...steps) => ({ base: 'orders', steps: [...steps, { type: 'lens', name: 'out' }] });
  await t.put('/projects/p', project({ type: 'checks', checks: [{ unique: ['id'] }] }));
  const lenses = [{ lens: 'out', export: { connection: 'exports', path: 'out.csv' } }];
  const publish = { type: 'publish', project: 'p', projectVersion: 1, lenses, after: ['review'] };
  await t.put('/jobs/close', { variables: { what: 'totals' }, steps: { review, publish } });
  const { id } = await t.launch('close');
  expect((await cli.run('approvals')).stdout).toMatch(new RegExp(`${id} +close +review .* at totals`));
  await cli.run('approve', 'close');
  expect((await t.finished(id)).state).toBe('error');

  await t.put('/projects/p', project());
  expect(await cli.run('retry', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('--update') });
  const fixed = await cli.json('retry', 'close', '--update');
  expect(fixed.state).toBe('success');
  await t.put('/files/exports/out.csv', 'replaced');
  expect((await cli.run('download', 'exports:out.csv', '--run', fixed.id, '-o', '-')).stdout).toMatch(
    /^id\s+1\s+1\s+$/,
  );
  await t.delete('/jobs/close');
  expect((await cli.json('runs', '--job-deleted', '--trigger', 'api')).items).toMatchObject([{ id }]);
});
