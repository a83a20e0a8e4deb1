import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Client } from '../../cli/client.ts';
import { clientWithKey, clientWithRole, quickJob } from '../support/access.ts';
import { apiClient } from '../support/api-client.ts';
import { cookieClient, invitationToken, inviteAndSignIn, password } from '../support/cookie-client.ts';
import { faultyProxy } from '../support/loopback.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const newKey = () => ({ 'idempotency-key': randomUUID() });
const createOnly = { 'if-none-match': '*' };

/** Sends a request twice with one key, expects the same successful response, and returns its body. */
async function twice(client, method, path, body?, headers = {}) {
  const request = [method, path, body, { ...newKey(), ...headers }];
  const [first, second] = [await client.send(...request), await client.send(...request)];
  expect(first.status, `${method} ${path}: ${first.body.detail}`).toBeLessThan(300);
  expect([second.status, second.body]).toEqual([first.status, first.body]);
  expect([first, second].map((each) => each.headers.get('idempotent-replayed'))).toEqual([null, 'true']);
  return first.body;
}

const count = async (client, path) => (await client.get(path)).items.length;

describe('a request that is repeated with its Idempotency-Key', () => {
  test('creates and deletes without complaining of its own work, and is audited once', async () => {
    const t = await server.tenant();
    await twice(t, 'PUT', '/calendars/office', {}, createOnly);
    await twice(t, 'DELETE', '/calendars/office');
    await twice(t, 'PUT', '/files/inbox/a.csv', 'id\n1\n');
    await twice(t, 'DELETE', '/files/inbox/a.csv');
    const { items } = await t.get('/audit');
    expect(items.filter(({ path }) => path === '/calendars/office')).toHaveLength(2);
  });

  test('deploys, restores, approves and starts a backfill once', async () => {
    const t = await server.tenant();
    await t.put('/jobs/j', quickJob);
    const { revision } = await t.put('/jobs/j/draft', { definition: { ...quickJob, description: 'New' } });
    await t.finished((await twice(t, 'POST', '/jobs/j/deploy', { revision })).id);
    await t.finished((await twice(t, 'POST', '/jobs/j/versions/1/restore')).id);
    expect(await count(t, '/jobs/j/versions')).toBe(3);
    await twice(t, 'POST', '/jobs/j/backfills', { from: '2020-01-01', to: '2020-01-01' });
    expect(await count(t, '/jobs/j/backfills')).toBe(1);

    await t.put('/jobs/gate', { steps: { ok: { type: 'wait', approval: {} } } });
    await twice(t, 'POST', `/runs/${(await t.launch('gate')).id}/approve`, { step: 'ok' });

    for (const text of ['id\n1\n', 'id\n2\n']) await t.upload('d', text);
    await twice(t, 'POST', '/datasets/d/restore', { version: 1 });
    expect(await count(t, '/datasets/d/versions')).toBe(3);
  });

  test('makes one key even in a race, and shows its secret again without storing it readably', async () => {
    const t = await server.tenant();
    const headers = newKey();
    const made = await Promise.all([1, 2, 3].map(() => t.post('/keys', { name: 'Once' }, headers)));
    expect(new Set(made.map(({ secret }) => secret)).size).toBe(1);
    expect(await count(t, '/keys')).toBe(2);
    await apiClient(server.url, made[0].secret).get('/me');
    const files = readdirSync(server.data, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
    const stored = files.map(({ parentPath, name }) => join(parentPath, name)).filter((path) => path.includes('/d1/'));
    expect(stored.length).toBeGreaterThan(0);
    expect(stored.filter((path) => readFileSync(path).includes(made[0].secret))).toEqual([]);
  });

  test('is no repeat if it has another sender or body, or if the first attempt failed', async () => {
    const t = await server.tenant();
    const [other, headers] = [await clientWithKey(t), newKey()];
    const create = (client, name) => client.post('/keys', { name }, headers);
    const made = [await create(t, 'a'), await create(t, 'b'), await create(other, 'a')];
    expect(new Set(made.map(({ id }) => id)).size).toBe(3);

    expect((await t.send('DELETE', '/calendars/late', undefined, headers)).status).toBe(404);
    await t.put('/calendars/late', {});
    await t.delete('/calendars/late', undefined, headers);
    expect(await count(t, '/calendars')).toBe(0);

    await t.delete(`/keys/${other.keyId}`);
    expect((await other.send('POST', '/keys', { name: 'a' }, headers)).status).toBe(401);
  });

  test('still needs the role, and may have a body of unknown length', async () => {
    const t = await server.tenant();
    const viewer = await clientWithRole(t, 'viewer');
    expect((await viewer.send('PUT', '/calendars/c', {}, newKey())).status).toBe(403);
    await t.put('/calendars/c', new Blob(['{"holidays":["12-25"]}']).stream(), newKey());
    expect(await t.get('/calendars/c')).toEqual({ holidays: ['12-25'] });
  });

  test('succeeds for an owner who has just given the workspace away', async () => {
    const t = await server.tenant();
    await inviteAndSignIn(t, 'heir@example.com');
    await twice(t, 'POST', '/tenant/transfer', { to: 'heir@example.com' });
  });

  test('creates and erases one tenant, and accepts one invitation', async () => {
    const { id, apiKey } = await twice(server.operator, 'POST', '/tenants', { name: 'Only once' });
    const { items } = await server.operator.get('/tenants');
    expect(items.filter(({ name }) => name === 'Only once')).toHaveLength(1);

    const token = await invitationToken(apiClient(server.url, apiKey), 'joiner@example.com');
    const request = ['POST', '/auth/join', { token, password }, { ...newKey(), 'millrace-client': 'portal' }];
    await apiClient(server.url).send(...request);
    const person = cookieClient(server.url);
    person.keep((await apiClient(server.url).send(...request)).headers);
    expect((await person.session()).user.email).toBe('joiner@example.com');

    await twice(server.operator, 'DELETE', `/tenants/${id}`);
  });

  test('is no repeat if the same session sends it to another workspace', async () => {
    const [first, second] = [await server.tenant(), await server.tenant()];
    const person = await inviteAndSignIn(first, 'both@example.com');
    await person.auth('join', { token: await invitationToken(second, 'both@example.com') });
    const headers = newKey();
    for (const t of [first, second]) {
      await t.put('/jobs/j', quickJob);
      expect((await person.in(t, 'DELETE', '/jobs/j', undefined, headers)).status).toBe(204);
      expect(await count(t, '/jobs')).toBe(0);
    }
  });

  test('gets nothing about a tenant that has been erased', async () => {
    const create = ['POST', '/tenants', { name: 'Erased' }, newKey()];
    const { id, apiKey } = (await server.operator.send(...create)).body;
    const token = await invitationToken(apiClient(server.url, apiKey), 'erased@example.com');
    const requests = [
      [server.operator, 'PATCH', `/tenants/${id}`, { slots: 2 }, newKey()],
      [server.operator, 'POST', `/tenants/${id}/keys`, undefined, newKey()],
      [apiClient(server.url), 'POST', '/auth/join', { token, password }, { ...newKey(), 'millrace-client': 'portal' }],
    ];
    const statuses = () =>
      Promise.all(requests.map(async ([client, ...request]) => (await client.send(...request)).status));
    expect(await statuses()).toEqual([200, 201, 200]);
    await server.operator.delete(`/tenants/${id}`);
    expect(await statuses()).toEqual([404, 404, 400]);
    expect((await server.operator.send(...create)).headers.get('idempotent-replayed')).toBeNull();
  });

  test("is what the command's client sends when a response is lost", async () => {
    const t = await server.tenant();
    const link = await faultyProxy(Number(new URL(server.url).port));
    onTestFinished(link.close);
    const client = new Client(link.url, t.key);
    await client.call('PUT /calendars/{name}', { name: 'c', body: {} });
    link.cut = (_, direction) => direction === 'down' && link.cuts === 0;
    await client.call('DELETE /calendars/{name}', { name: 'c' });
    expect([link.cuts, await count(t, '/calendars')]).toEqual([1, 0]);
  });
});

describe('a conditional write', () => {
  const etagOf = async (client, path) => ({ 'if-match': (await client.send('GET', path)).headers.get('etag') });
  const outcome = async (client, ...request) => {
    const { status, body } = await client.send(...request);
    return status < 300 ? status : `${status} ${body.code}`;
  };
  const described = (definition) => [definition, { ...definition, description: 'Changed' }];

  test('of a named definition neither overwrites a change nor brings back what was deleted', async () => {
    const t = await server.tenant();
    await t.upload('d', 'id\n1\n');
    const hook = (path) => ({
      type: 'webhook',
      webhookUrl: `https://example.com/${path}`,
      signingSecret: `whsec_${btoa('s'.repeat(24))}`,
    });
    for (const [path, [first, second]] of Object.entries({
      '/calendars/a': described({}),
      '/environments/a': described({ preferences: {} }),
      '/service-accounts/a': described({ role: 'viewer' }),
      '/events/a': described({ connection: 'inbox', path: '*.csv' }),
      '/jobs/a': described(quickJob),
      '/projects/a': described({ base: 'd', steps: [] }),
      '/members/a@example.com': [{ role: 'viewer' }, { role: 'editor' }],
      // Only a secret differs, which a GET does not show.
      '/connections/a': [hook('first'), hook('second')],
    })) {
      const put = (body, headers) => outcome(t, 'PUT', path, body, headers);
      const seen = [await put(first, createOnly), await put(second, createOnly)];
      const old = await etagOf(t, path);
      seen.push(await put(second, old), await put(first, old));
      const latest = await etagOf(t, path);
      await t.delete(path);
      seen.push(await put(first, latest), await outcome(t, 'GET', path));
      const conflict = '412 changed-meanwhile';
      expect(seen, path).toEqual([201, '412 name-taken', 200, conflict, conflict, '404 not-found']);
    }
  });

  test("of a workspace's or a dataset's settings is refused only if those settings have changed", async () => {
    const t = await server.tenant();
    await t.upload('d', 'id\n1\n');
    for (const [client, method, path, body] of [
      [t, 'PATCH', '/tenant', { timeZone: 'Asia/Tokyo' }],
      [server.operator, 'PATCH', `/tenants/${t.id}`, { slots: 7 }],
      [t, 'PATCH', '/datasets/d', { description: 'Orders' }],
      [t, 'PUT', '/usage/notifications', { recipients: [] }],
    ]) {
      const { 'if-match': etag } = await etagOf(client, path);
      await t.upload('d', `id\n${path.length}\n`);
      await t.post('/tenant/deactivate', { reason: path });
      const write = () => outcome(client, method, path, body, { 'if-match': `W/${etag}` });
      expect([await write(), await write()], path).toEqual([200, '412 changed-meanwhile']);
    }
  });

  test('lets only one of several simultaneous creators win', async () => {
    const t = await server.tenant();
    const outcomes = await Promise.all([1, 2, 3].map(() => outcome(t, 'PUT', '/calendars/c', {}, createOnly)));
    expect(outcomes.filter((each) => each === 201)).toHaveLength(1);
  });
});
