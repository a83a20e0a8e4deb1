import { createHmac } from 'node:crypto';
import { afterAll, describe, expect, test } from 'vitest';
import { step as stepSchema } from '../../core/model/step.ts';
import { until } from '../support/api-client.ts';
import { undeclaredResults } from '../support/declared-results.ts';
import { fakeQlikCloud, fiftyTasks } from '../support/fake-qlik-cloud.ts';
import { webServer } from '../support/loopback.ts';
import { serverForFile } from '../support/shared-server.ts';

const [web, elsewhere, forbidden] = await Promise.all([webServer(), webServer(), webServer()]);
const server = serverForFile({ allowHosts: [web, elsewhere].map(({ port }) => `127.0.0.1:${port}`) });
afterAll(() => [web, elsewhere, forbidden].map((each) => each.close()));

const hangUp = (response) => response.destroy();
const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));

/** Serves the responses at a path in order, and then repeats the last. Returns the requests that arrived. */
function respondWith(path, ...responses) {
  web.routes.set(path, (response, request) =>
    (responses.length > 1 ? responses.shift() : responses[0])(response, request),
  );
  return () => web.requests.filter((request) => request.path === path);
}

async function tenantWith(call, rest = {}) {
  const tenant = await server.tenant();
  await tenant.put('/connections/api', { type: 'http', url: web.url, token: 'very-secret-token' });
  await tenant.put('/jobs/job', {
    ...rest,
    steps: { call: { type: 'call', connection: 'api', method: 'POST', ...call } },
  });
  return tenant;
}
const runCall = async (call, rest) => (await tenantWith(call, rest)).run('job');

describe('a call', () => {
  test("escapes values for their places, sends the connection's secret, and never shows it", async () => {
    const seen = respondWith('/echo', (response, { headers }) => json({ sent: headers.authorization })(response));
    const text = 'a&b="c" /é';
    const call = {
      url: 'echo?q=${text}',
      headers: { 'X-Run': '${run.job}' },
      body: { text: 'is ${text}', count: '${count}' },
      variable: 'answer',
    };
    const run = await runCall(call, { variables: { text, count: 3 } });
    const [{ query, headers, body }] = seen();
    expect([[...query], JSON.parse(body)]).toEqual([[['q', text]], { text: `is ${text}`, count: 3 }]);
    expect(headers).toMatchObject({
      authorization: 'Bearer very-secret-token',
      'x-run': 'job',
      'content-type': 'application/json',
    });
    expect(run).toMatchObject({ state: 'success', variables: { answer: { sent: expect.any(String) } } });
    expect(JSON.stringify(run)).not.toContain('very-secret-token');
  });

  test('is sent again with the same idempotency key after a 503 or 429, and fails at once on a 400', async () => {
    const seen = respondWith(
      '/flaky',
      json({}, 503),
      json({}, 429, { 'retry-after': '1' }),
      json({}),
      json('No such report', 400),
    );
    expect((await runCall({ url: 'flaky' })).state).toBe('success');
    expect(await runCall({ url: 'flaky' })).toMatchObject({
      state: 'error',
      message: expect.stringContaining('400: "No such report"'),
    });
    const keys = seen().map(({ headers }) => headers['idempotency-key']);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 3]);
  });

  test('that gets no response fails, is looked up, or is repeated only if that is harmless', async () => {
    const starts = respondWith('/lost', hangUp, hangUp, hangUp, json({}));
    respondWith('/lost/search', json({ id: 7 }));
    expect((await runCall({ url: 'lost' })).reason).toBe('outcome-unknown');
    const found = await runCall({ url: 'lost', lookup: { url: 'lost/search', found: 'response.body.id is not null' } });
    expect([found.steps.call.result.body, starts().length]).toEqual([{ id: 7 }, 2]);
    expect([(await runCall({ url: 'lost', idempotent: true })).state, starts().length]).toEqual(['success', 4]);
  });

  test('to a private address that was not allowed is refused', async () => {
    expect(await runCall({ connection: undefined, url: forbidden.url })).toMatchObject({
      state: 'error',
      message: expect.stringContaining('private'),
    });
    expect(forbidden.requests).toEqual([]);
  });

  const poll = (path) => ({
    url: `${path}/\${response.body.id}`,
    every: '10ms',
    succeeded: "response.body.state = 'done'",
    failed: "response.body.state = 'failed'",
  });

  test('polls through unknown statuses and failed polls, and attaches the remote log to a failure', async () => {
    respondWith('/work', json({ id: 'w1' }, 202));
    const polls = respondWith(
      '/work/w1',
      json({ state: 'odd' }),
      hangUp,
      json({ state: 'failed' }, 500),
      json('?', 404),
      json({ state: 'failed' }),
    );
    respondWith('/work/w1/log', (response) => response.end('line one\nOut of disk'));
    const tenant = await tenantWith({ url: 'work', poll: poll('work'), log: { url: 'work/${response.body.id}/log' } });
    const run = await tenant.run('job');
    expect([run.state, run.reason, polls().length]).toEqual(['error', 'remote-failure', 5]);
    expect(await tenant.get(`/runs/${run.id}/log?step=call`)).toContain(
      'The remote log ends:\n    line one\n    Out of disk',
    );
  });

  test('sends neither its secret nor its headers to a poll address on another origin', async () => {
    respondWith('/away', json({ url: `${elsewhere.url}/status` }));
    elsewhere.routes.set('/status', json({ state: 'done' }));
    const run = await runCall({
      url: 'away',
      headers: { 'X-Key': 'k' },
      poll: { ...poll(''), url: '${response.body.url}' },
    });
    expect([run.state, elsewhere.requests[0].headers.authorization, elsewhere.requests[0].headers['x-key']]).toEqual([
      'success',
      undefined,
      undefined,
    ]);
  });

  test('resumes polling after a hard kill without starting again, and cancels the remote work with the run', async () => {
    const starts = respondWith('/long', json({ id: 'w2' }));
    const polls = respondWith('/long/w2', json({ state: 'running' }));
    const cancels = respondWith('/long/w2/cancel', json({}));
    const tenant = await tenantWith({
      url: 'long',
      poll: { ...poll('long'), every: '1s' },
      cancel: { url: 'long/${response.body.id}/cancel' },
    });
    const { id } = await tenant.launch('job');
    await until(async () => (await tenant.get(`/runs/${id}`)).steps.call.state === 'waiting');
    await server.restart();
    const before = polls().length;
    await until(() => polls().length > before);
    await tenant.post(`/runs/${id}/cancel`);
    await until(() => cancels().length === 1);
    expect(starts()).toHaveLength(1);
  });

  test('ends on a signed callback, even one that arrives before the response to the start request', async () => {
    const statuses = [];
    respondWith('/calling', async (response, { headers }) => {
      const url = headers['millrace-callback'];
      for (const each of [`${url.slice(0, -2)}xx`, url])
        statuses.push((await fetch(each, { method: 'POST', body: '{"rows": 5}' })).status);
      response.end();
    });
    const run = await runCall({
      url: 'calling',
      callback: { succeeded: 'response.body.rows > 0' },
      variable: 'report',
    });
    expect([statuses, run.state, run.variables]).toEqual([[403, 204], 'success', { report: { rows: 5 } }]);
  });
});

describe('Qlik Cloud', () => {
  async function qlikTenant(options, step, connection = { apiKey: 'qlik-key' }) {
    const cloud = fakeQlikCloud(options);
    web.routes.set('*', async (response, { path, method, headers, query, body }) => {
      const qlikResponse = await cloud.handle(
        new Request(`${web.url}${path}?${query}`, { method, headers, body: body.length ? body : undefined }),
      );
      if (qlikResponse)
        response
          .writeHead(qlikResponse.status, Object.fromEntries(qlikResponse.headers))
          .end(await qlikResponse.text());
      else hangUp(response);
    });
    const tenant = await server.tenant();
    await tenant.put('/connections/qlik', { type: 'qlik', url: web.url, ...connection });
    await tenant.put('/jobs/job', { steps: { step } });
    return { cloud, tenant };
  }
  const reload = (app, rest) => ({ type: 'qlik-reload', connection: 'qlik', app, every: '20ms', ...rest });

  test('a chain of 50 reloads, read from datasets, starts each once and shows each state and log', async () => {
    const chain = { type: 'chain', first: { dataset: 'first' }, next: { dataset: 'next' }, task: reload('${task}') };
    const { cloud, tenant } = await qlikTenant({}, chain, { clientId: 'client', clientSecret: 'client-secret' });
    await tenant.upload('first', 'Task\nstart\n');
    await tenant.upload('next', `First\tNext\n${fiftyTasks().next}\n`);
    const { id, state, steps } = await tenant.run('job');
    expect([state, steps.step.result]).toEqual(['error', { tasks: 50, succeeded: 46, failed: 1, blocked: 3 }]);
    expect([cloud.reloads.length, new Set(cloud.reloads.map(({ appId }) => appId)).size]).toEqual([47, 47]);
    expect(steps.step.tasks.shared).toMatchObject({
      state: 'success',
      result: { status: 'SUCCEEDED', queuedAt: expect.any(String) },
    });
    expect(await tenant.get(`/runs/${id}/log?step=step/broken-7-2`)).toMatch(
      /QUEUED[\s\S]*Table not found[\s\S]*FAILED: Script error/,
    );
    expect((await tenant.get('/usage')).daily.used).toBe(1);
  });

  test('every type of step gives the results that it declares, with new rows and without', async () => {
    const { tenant } = await qlikTenant({}, { type: 'logic' });
    respondWith('/result', json({ done: false }));
    await tenant.put('/files/inbox/a.csv', 'id\n1\n2\n');
    await tenant.upload('orders', 'id\n0\n');
    await tenant.put('/projects/tidy', { base: 'orders', steps: [{ type: 'lens', name: 'all' }] });
    const join = { type: 'logic' };
    const [url, after] = [`${web.url}/result`, ['load']];
    const from = { connection: 'inbox', path: 'a.csv' };
    const lenses = [{ lens: 'all', export: { connection: 'exports', path: 'all.csv' } }];
    const poll = { url, every: '10ms', succeeded: false, failed: true };
    const steps = {
      load: { type: 'import', dataset: 'orders', mode: 'add-new-only', from },
      publish: { type: 'publish', project: 'tidy', lenses, after },
      script: {
        type: 'script',
        writes: ['rates'],
        code: "export default ({ data }) => data.write('rates', [{ n: 1 }]);",
      },
      route: { type: 'branch', conditions: [{ tag: 'Yes', when: true }] },
      set: { type: 'expression', assignments: [] },
      join,
      file: { type: 'wait', file: from },
      rows: { type: 'wait', records: { dataset: 'orders' } },
      review: { type: 'wait', approval: { message: 'Fine?', dataset: 'orders' }, after: ['publish'] },
      hear: { type: 'wait', callback: true },
      call: { type: 'call', url },
      failed: { type: 'call', url, poll, log: { url }, ignoreError: true },
      reload: reload('sales'),
      child: { type: 'job', job: 'job' },
      each: { type: 'for-each', items: [1], variable: 'item', steps: { join } },
      repeat: { type: 'while', when: false, steps: { join } },
      chain: { type: 'chain', first: ['a'], task: join },
      stop: { type: 'break', interruptWaits: true, after: ['file', 'rows', 'review', 'hear'] },
    };
    const types = stepSchema.unwrap().options.map((option) => option.shape.type.value);
    expect(new Set(Object.values(steps).map(({ type }) => type))).toEqual(new Set(types));
    await tenant.put('/jobs/all', { steps });

    for (const _ of ['first', 'second']) {
      const { id } = await tenant.launch('all');
      const waiting = await until(async () => {
        const run = await tenant.get(`/runs/${id}`);
        return run.steps.review.state === 'waiting' && run;
      });
      await fetch(waiting.steps.hear.result.callbackUrl, { method: 'POST', body: '{"n": 1}' });
      await tenant.post(`/runs/${id}/approve`, { step: 'review', comment: 'Yes' });
      const run = await tenant.finished(id);
      expect(run.state).toBe('success');
      for (const [name, step] of Object.entries(steps))
        expect([name, ...undeclaredResults(step, run.steps[name])]).toEqual([name]);
    }
  });

  test('both kinds of 429 are waited out without using up retries, and a reload whose response was lost is looked up', async () => {
    const { cloud, tenant } = await qlikTenant({}, reload('sales', { partial: true, preferences: { retries: 1 } }));
    const throttled = () => cloud.refuse(429, 'HTTP-429', { 'retry-after': '0' });
    cloud.nextStarts.push(
      throttled,
      () => cloud.refuse(429, 'RELOADS-007'),
      throttled,
      (start) => void start(),
    );
    const { id, state } = await tenant.run('job');
    expect([state, cloud.reloads]).toMatchObject(['success', [{ appId: 'sales', partial: true }]]);
    expect(await tenant.get(`/runs/${id}/log`)).toMatch(
      /limiting the rate[\s\S]*pending reload[\s\S]*had been carried out/,
    );
  });

  test.each([{ type: 'chronos' }, { partial: true }])(
    'a reload with %o is not taken for a start that was lost',
    async (other) => {
      const { cloud, tenant } = await qlikTenant({}, reload('sales'));
      cloud.nextStarts.push(() => void cloud.reloads.push({ id: 'other', appId: 'sales', createdAt: 0, ...other }));
      expect((await tenant.run('job')).steps.step.result).toMatchObject({ reloadId: 'reload-1', status: 'SUCCEEDED' });
    },
  );

  test('the finish webhook ends the wait if it is signed, and a cancel reaches the reload', async () => {
    let now = 0;
    const { cloud, tenant } = await qlikTenant({ now: () => now }, reload('sales', { every: '1h' }), {
      apiKey: 'qlik-key',
      webhookSecret: 'hook-secret',
    });
    const waiting = async () => {
      const { id } = await tenant.launch('job');
      await until(async () => (await tenant.get(`/runs/${id}`)).steps.step.state === 'waiting');
      return id;
    };
    const first = await waiting();
    now = 100;
    const body = JSON.stringify({
      id: 'event',
      type: 'com.qlik.v1.reload.finished',
      data: { id: 'reload-0', succeeded: true },
    });
    const hook = async (secret) => {
      const headers = { 'qlik-signature': createHmac('sha256', secret).update(body).digest('hex') };
      return (await fetch(`${server.url}/api/v1/webhooks/qlik/${tenant.id}/qlik`, { method: 'POST', body, headers }))
        .status;
    };
    expect([await hook('another'), await hook('hook-secret'), await hook('hook-secret')]).toEqual([403, 204, 204]);
    expect((await tenant.finished(first)).state).toBe('success');

    await tenant.post(`/runs/${await waiting()}/cancel`);
    await until(() => cloud.reloads[1].cancelled);
  });
});

test('a loop over a response that is too long to store fails, instead of running over no items', async () => {
  web.routes.set('/long-list', (response) =>
    response.end(JSON.stringify({ items: ['a', 'b'], padding: 'x'.repeat(70_000) })),
  );
  const tenant = await server.tenant();
  const job = (items) => ({
    steps: {
      list: { type: 'call', url: `${web.url}/long-list`, variable: 'listed' },
      each: {
        type: 'for-each',
        after: ['list'],
        items,
        variable: 'item',
        steps: { pause: { type: 'wait', delay: '1ms' } },
      },
    },
  });
  await tenant.put('/jobs/j', job('steps.list.body.items'));
  expect(await tenant.run('j')).toMatchObject({ state: 'error', reason: 'body-too-long' });
  await tenant.put('/jobs/j', job('listed.items'));
  expect((await tenant.run('j')).steps.each.result).toEqual({ iterations: 2 });
});
