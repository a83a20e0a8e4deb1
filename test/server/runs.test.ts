import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const set = (variable, value, rest) => ({ type: 'expression', assignments: [{ variable, value }], ...rest });
const quick = { steps: { only: set('n', '1') } };
const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'orders.csv' } };
const soon = (ms) => new Date(Date.now() + ms).toISOString();

async function tenantWith(job, settings) {
  const tenant = await server.tenant(settings);
  await tenant.put('/jobs/job', job);
  return tenant;
}

test('a launch that finds a slot free does not say that it waits for one', async () => {
  const t = await server.tenant();
  await t.put('/files/inbox/a.csv', 'n\n1\n');
  await t.put('/jobs/load', {
    steps: { load: { type: 'import', dataset: 'a', from: { connection: 'inbox', path: 'a.csv' } } },
  });
  const { state, reason } = await t.post('/jobs/load/runs');
  expect([state, reason]).toEqual(['running', undefined]);
});

test('40 launches at once against a limit of 10 give exactly 10 runs and 30 Over limit', async () => {
  const tenant = await tenantWith(
    { preferences: { concurrent: true }, steps: { load } },
    { guardrails: { daily: 10 } },
  );
  await tenant.put('/files/inbox/orders.csv', 'a\n1\n');
  const runs = await Promise.all(Array.from({ length: 40 }, () => tenant.run('job')));
  const count = (state) => runs.filter((run) => run.state === state).length;
  expect([count('success'), count('over-limit'), (await tenant.get('/usage')).daily.used]).toEqual([10, 30, 10]);
  expect((await tenant.get('/datasets/orders')).version).toBe(10);
  expect((await tenant.get('/runs?state=over-limit')).items).toHaveLength(30);
});

test('an Idempotency-Key makes one run, both in a race and after the run has moved to history', async () => {
  const tenant = await tenantWith(quick);
  const launch = async (key) => (await tenant.post('/jobs/job/runs', {}, { 'idempotency-key': key })).id;
  const ids = await Promise.all(Array.from({ length: 10 }, () => launch('one')));
  expect((await tenant.get('/runs')).items).toHaveLength(1);
  expect(new Set([...ids, await launch('one')]).size).toBe(1);
  expect(await launch('two')).not.toBe(ids[0]);
});

test('a launch takes variables and a range, and its snapshot and log outlive edits and the job', async () => {
  const job = {
    variables: { region: 'north', id: 0 },
    steps: { note: set('text', "region & ' ' & id & ' ' & dateRange.to") },
  };
  const tenant = await tenantWith(job);
  const run = await tenant.run(
    'job',
    '{"variables": {"id": 9007199254740993}, "dateRange": {"from": "2027-01-01", "to": "2027-01-02"}}',
  );
  expect(run).toMatchObject({
    job: 'job',
    kind: 'production',
    state: 'success',
    variables: { text: 'north 9007199254740993 2027-01-02' },
  });
  await tenant.put('/jobs/job', quick);
  await tenant.delete('/jobs/job');
  expect((await tenant.get('/runs?job=job')).items).toEqual([run]);
  expect(await tenant.get(`/runs/${run.id}`)).toEqual(run);
  expect(await tenant.get(`/runs/${run.id}/snapshot`)).toMatchObject({ version: 1, definition: job, timeZone: 'UTC' });
  expect(await tenant.get(`/runs/${run.id}/log`)).toContain('[note] Set text to north');
});

test("a launch that misspells one of the job's variables is refused", async () => {
  const tenant = await tenantWith({ ...quick, variables: { region: 'north' } });
  const { status, body } = await tenant.send('POST', '/jobs/job/runs', { variables: { Regoin: 'south' } });
  expect([status, body.detail]).toEqual([
    422,
    'variables.Regoin: The job has no such variable. Did you mean "region"?',
  ]);
  expect((await tenant.run('job', { variables: { note: 'more' } })).variables).toMatchObject({ note: 'more' });
});

test('a second launch gets 409; a cancel ends the run, and a retry resumes it', async () => {
  const tenant = await tenantWith({
    steps: {
      gate: { type: 'wait', approval: { message: 'Close ${run.job}?' } },
      next: set('n', '1', { after: ['gate'] }),
    },
  });
  const { id, message } = await tenant.launch('job');
  expect(message).toBe('gate: Waiting for approval: Close job?');
  expect((await tenant.send('POST', '/jobs/job/runs')).status).toBe(409);
  expect((await tenant.get(`/runs/${id}?wait=0.05`)).state).toBe('running');
  expect((await tenant.post(`/runs/${id}/cancel`)).state).toBe('cancelled');
  expect((await tenant.send('POST', `/runs/${id}/approve`, { step: 'gate' })).status).toBe(409);

  const rejected = await tenant.post(`/runs/${(await tenant.post(`/runs/${id}/retry`)).id}/reject`, {
    step: 'gate',
    comment: 'Too early',
  });
  expect(rejected).toMatchObject({ state: 'error', reason: 'rejected', steps: { next: { state: 'blocked' } } });
  const approved = await tenant.post(`/runs/${(await tenant.post(`/runs/${rejected.id}/retry`)).id}/approve`, {
    step: 'gate',
  });
  expect(approved.state).toBe('success');
  for (const action of ['retry', 'cancel'])
    expect((await tenant.send('POST', `/runs/${approved.id}/${action}`)).status).toBe(409);
});

test('a wait ends on its signed callback, and a calendar wait at its time', async () => {
  const at = soon(500);
  const steps = {
    tell: set('url', 'callbacks.hook'),
    hook: { type: 'wait', callback: { variable: 'sent' }, after: ['tell'] },
    time: { type: 'wait', calendar: { once: at } },
  };
  const tenant = await tenantWith({ steps });
  const { id, variables } = await tenant.launch('job');
  expect((await fetch(variables.url, { method: 'POST', body: '{"ok": true}' })).status).toBe(204);
  const run = await tenant.finished(id);
  expect([run.state, run.variables.sent, run.steps.time.finishedAt >= at]).toEqual(['success', { ok: true }, true]);
  expect((await fetch(variables.url, { method: 'POST' })).status).toBe(409);
});

test('runs are listed newest first, filtered and paged', async () => {
  const tenant = await tenantWith(quick);
  await tenant.put('/jobs/failing', { steps: { load } });
  const runs = [await tenant.run('job'), await tenant.run('failing'), await tenant.run('job')];
  const expected = {
    '': '210',
    'job=job': '20',
    'state=error': '1',
    'type=import': '1',
    'kind=test': '',
    'state=success,error,success': '210',
    'state=success,error&limit=2': '21',
    'kind=test,production&job=job': '20',
    [`startedAfter=${runs[1].startedAt}&startedBefore=${runs[1].startedAt}`]: '1',
    'finishedAfter=2999-01-01': '',
    [`startedAfter=${runs[1].startedAt}`]: '21',
    [`finishedBefore=${runs[0].finishedAt}`]: '0',
    [`limit=2&cursor=${(await tenant.get('/runs?limit=2')).nextCursor}`]: '0',
  };
  for (const [query, order] of Object.entries(expected)) {
    expect(
      (await tenant.get(`/runs?${query}`)).items.map(({ id }) => runs.findIndex((run) => run.id === id)).join(''),
      query,
    ).toBe(order);
  }
});

test('runs are found by what started them, by a deleted job, and by their time even if they never started', async () => {
  const tenant = await server.tenant({ guardrails: { daily: 2 } });
  await tenant.put('/jobs/job', quick);
  await tenant.put('/jobs/failing', { steps: { load } });
  const failed = await tenant.run('failing');
  const retry = await tenant.finished((await tenant.post(`/runs/${failed.id}/retry`)).id);
  const runs = [failed, retry, await tenant.run('job'), await tenant.run('job')];
  await tenant.delete('/jobs/failing');
  const expected = {
    [`state=over-limit&startedAfter=${failed.queuedAt}`]: '3',
    [`state=over-limit&startedBefore=${failed.queuedAt}`]: '',
    'trigger=retry': '1',
    'trigger=api,schedule': '320',
    'jobDeleted=true': '10',
    'jobDeleted=false': '32',
    'jobDeleted=true&trigger=api': '0',
  };
  for (const [query, order] of Object.entries(expected)) {
    const { items } = await tenant.get(`/runs?${query}`);
    expect(items.map(({ id }) => runs.findIndex((run) => run.id === id)).join(''), query).toBe(order);
  }
  expect((await tenant.get('/deleted-jobs')).items).toEqual([{ name: 'failing' }]);
  const retriedBy = { id: retry.id, state: 'error' };
  expect((await tenant.get('/runs?job=failing')).items.map((run) => run.retriedBy)).toEqual([undefined, retriedBy]);
  expect((await tenant.get(`/runs/${failed.id}`)).retriedBy).toEqual(retriedBy);
});

test('a run with a long log and large variables is whole in history', async () => {
  const loop = { type: 'while', when: 'n < 20000', steps: { count: set('n', 'n + 1') } };
  const tenant = await tenantWith({
    variables: { n: 0, text: 'é'.repeat(200_000) },
    preferences: { logLevel: 'debug' },
    steps: { loop },
  });
  const run = await tenant.run('job');
  const log = await tenant.get(`/runs/${run.id}/log`);
  expect((await tenant.get('/runs')).items).toMatchObject([{ id: run.id, abridged: true }]);
  expect([await tenant.get(`/runs/${run.id}`), await tenant.get(`/runs/${run.id}/log`)]).toEqual([run, log]);
  expect(log).toMatch(/The log is full.*\n.*Ended as success.\n$/);
});

test('cron and Once triggers fire by alarm, never early and once each', async () => {
  const tenant = await tenantWith({ ...quick, triggers: [{ cron: '* * * * * ?' }] });
  await tenant.put('/jobs/once', { ...quick, triggers: [{ once: soon(700) }] });
  const runs = await tenant.runsOf('job', 3);
  await tenant.post('/tenant/deactivate');
  expect(new Set(runs.map(({ scheduledFor }) => scheduledFor)).size).toBe(runs.length);
  expect(runs.filter(({ scheduledFor, startedAt }) => startedAt < scheduledFor)).toEqual([]);
  expect(await tenant.runsOf('once', 1)).toMatchObject([{ state: 'success', trigger: 'schedule' }]);
});

test('the sweep revives a tenant whose alarm was lost', async () => {
  const at = soon(1500);
  const tenant = await tenantWith({ ...quick, triggers: [{ once: at }] });
  await tenant.get('/runs');
  await server.kill();
  const alarms = readdirSync(server.data, { recursive: true }).filter((path) => /Tenant.metadata\.sqlite/.test(path));
  expect(alarms).not.toEqual([]);
  for (const path of alarms) rmSync(join(server.data, path));
  await until(() => new Date().toISOString() > at);
  await server.restart();
  const swept = new Date().toISOString();
  // Any request would wake the tenant, so the run must be older than the first.
  expect((await tenant.runsOf('job', 1)).map(({ startedAt }) => startedAt <= swept)).toEqual([true]);
});
