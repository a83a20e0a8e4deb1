import { describe, expect, test } from 'vitest';
import { clientWithKey, clientWithRole, quickJob, statusOf } from '../support/access.ts';
import { apiClient, until } from '../support/api-client.ts';
import { inviteAndSignIn } from '../support/cookie-client.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'orders.csv' } };
const publish = {
  type: 'publish',
  project: 'copy',
  lenses: [{ lens: 'all', dataset: 'copied', export: { connection: 'exports', path: 'copied.csv' } }],
};

async function workspace() {
  const t = await server.tenant();
  await t.put('/files/inbox/orders.csv', 'id\n1\n');
  await t.upload('orders', 'id\n1\n');
  await t.put('/projects/copy', { base: 'orders', steps: [{ type: 'lens', name: 'all' }] });
  return t;
}

const exchange = ({ keyId, key }, more = {}) =>
  apiClient(server.url).send('POST', '/tokens', { key: keyId, secret: key, ...more });

describe('keys', () => {
  test('a key for one job launches it and follows its runs, and no other', async () => {
    const t = await server.tenant();
    for (const job of ['mine', 'other']) await t.put(`/jobs/${job}`, quickJob);
    const scoped = await clientWithKey(t, { jobs: ['mine'] });
    expect((await scoped.run('mine')).state).toBe('success');
    expect(await statusOf(scoped, 'POST', '/jobs/other/runs')).toBe(403);
    expect(await statusOf(scoped, 'POST', '/jobs/mine/runs', { kind: 'test' })).toBe(403);
    const { id } = await t.run('other');
    await t.get('/runs');
    for (const path of [`/runs/${id}`, `/runs/${id}/log`]) expect(await statusOf(scoped, 'GET', path)).toBe(404);
  });

  test('an expired key stops working, and a key cannot create one that outlasts it', async () => {
    const t = await server.tenant();
    const inMs = (ms) => new Date(Date.now() + ms).toISOString();
    const expiresAt = inMs(3_600_000);
    const hourly = await clientWithKey(t, { expiresAt });
    expect((await hourly.post('/keys', { name: 'child' })).expiresAt).toBe(expiresAt);
    expect(await statusOf(hourly, 'POST', '/keys', { name: 'child', expiresAt: inMs(7_200_000) })).toBe(403);
    expect(await statusOf(t, 'POST', '/keys', { name: 'late', expiresAt: inMs(-1000) })).toBe(422);
    const brief = await clientWithKey(t, { expiresAt: inMs(1500) });
    await until(async () => (await statusOf(brief, 'GET', '/me')) === 401);
  });

  test("a key has at most its creator's rights, and loses rights with its holder but never gains them", async () => {
    const t = await server.tenant();
    const lowered = await clientWithKey(t, { role: 'viewer' });
    expect(await statusOf(lowered, 'POST', '/keys', { name: 'up', role: 'editor' })).toBe(403);
    expect(await statusOf(lowered, 'POST', '/keys', { name: 'up', serviceAccount: 'setup' })).toBe(403);
    expect(await statusOf(lowered, 'DELETE', `/keys/${(await t.get('/me')).key}`)).toBe(403);
    expect((await lowered.post('/keys', { name: 'same' })).role).toBe('viewer');
    const admin = await clientWithRole(t, 'admin');
    expect(await statusOf(admin, 'POST', '/keys', { name: 'up', serviceAccount: 'setup' })).toBe(403);
    for (const [role, left] of [
      ['owner', 'admin'],
      ['viewer', 'viewer'],
    ]) {
      await t.put(`/service-accounts/${admin.name}`, { role });
      expect((await admin.get('/me')).role).toBe(left);
    }
  });

  test('a secret is shown once, and below admin only your own keys are listed', async () => {
    const t = await server.tenant();
    const editor = await clientWithRole(t, 'editor');
    expect((await editor.get('/keys')).items.map(({ id }) => id)).toEqual([editor.keyId]);
    const { items } = await t.get('/keys');
    expect(items).toHaveLength(2);
    expect(JSON.stringify(items)).not.toContain('mr_');
  });

  test('a key and its secret are exchanged for a token, which can launch and is revoked with its key', async () => {
    const t = await server.tenant();
    await t.put('/jobs/nightly', quickJob);
    const key = await clientWithKey(t, { jobs: ['nightly'] });
    expect((await exchange({ ...key, key: t.key })).status).toBe(401);
    const { token, expiresAt } = (await exchange(key)).body;
    expect(Date.parse(expiresAt) - Date.now()).toBeLessThanOrEqual(900_000);
    const holder = apiClient(server.url, token);
    expect((await holder.run('nightly')).state).toBe('success');
    expect(await statusOf(holder, 'GET', '/jobs')).toBe(403);
    const brief = apiClient(server.url, (await exchange(key, { expiresIn: '1s' })).body.token);
    await until(async () => (await statusOf(brief, 'GET', '/me')) === 401);
    await t.delete(`/keys/${key.keyId}`);
    expect(await statusOf(holder, 'POST', '/jobs/nightly/runs')).toBe(401);
    expect((await exchange(key)).status).toBe(401);
  });

  test.each(['key', 'holder'])(
    'keys and tokens created with a key, even indirectly, are revoked with its %s',
    async (what) => {
      const t = await server.tenant();
      const [leaked, bystander] = [await clientWithRole(t, 'admin'), await clientWithRole(t, 'editor')];
      const tokenOf = async (key) => apiClient(server.url, (await exchange(key)).body.token);
      const child = await clientWithKey(leaked, { serviceAccount: bystander.name });
      const grandchild = await clientWithKey(await tokenOf(child));
      const all = [leaked, child, grandchild, await tokenOf(grandchild), bystander, t];
      expect((await t.get('/keys')).items.find(({ id }) => id === grandchild.keyId).madeBy).toBe(child.keyId);
      await t.delete(what === 'key' ? `/keys/${leaked.keyId}` : `/service-accounts/${leaked.name}`);
      expect(await Promise.all(all.map((each) => statusOf(each, 'GET', '/me')))).toEqual([
        401, 401, 401, 401, 200, 200,
      ]);
    },
  );

  test('a long poll reveals nothing to a key that was revoked while it waited', async () => {
    const t = await server.tenant();
    await t.put('/jobs/ask', { steps: { check: { type: 'wait', approval: true } } });
    const [viewer, { id }] = [await clientWithRole(t, 'viewer'), await t.launch('ask')];
    const polled = statusOf(viewer, 'GET', `/runs/${id}?wait=50`);
    await until(async () => (await t.get('/keys')).items.find((key) => key.id === viewer.keyId).lastUsedAt);
    await t.delete(`/keys/${viewer.keyId}`);
    await t.post(`/runs/${id}/approve`, { step: 'check' });
    expect(await polled).toBe(401);
  });

  test('an account that is removed and created again does not get its old keys back', async () => {
    const t = await server.tenant();
    const editor = await clientWithRole(t, 'editor');
    await t.delete(`/service-accounts/${editor.name}`);
    await t.put(`/service-accounts/${editor.name}`, { role: 'editor' });
    expect(await statusOf(editor, 'GET', '/jobs')).toBe(401);
  });
});

describe('members', () => {
  test('an email address is one member in any letter case', async () => {
    const t = await server.tenant();
    expect(await statusOf(t, 'PUT', '/members/Analyst@Example.com', { role: 'viewer' })).toBe(201);
    expect(await statusOf(t, 'PUT', '/members/analyst@example.COM', { role: 'editor' })).toBe(200);
    expect(await statusOf(t, 'PUT', '/members/nobody', { role: 'editor' })).toBe(400);
    expect((await t.get('/members')).items).toMatchObject([
      { name: 'analyst@example.com', definition: { role: 'editor' }, joined: false },
    ]);
  });

  test('only an owner adds, changes or removes an owner, and the last owner cannot be removed', async () => {
    const t = await server.tenant();
    const admin = await clientWithRole(t, 'admin');
    expect(await statusOf(admin, 'PUT', '/members/a@example.com', { role: 'owner' })).toBe(403);
    expect(await statusOf(admin, 'PUT', '/service-accounts/setup', { role: 'viewer' })).toBe(403);
    expect(await statusOf(admin, 'DELETE', '/service-accounts/setup')).toBe(403);
    expect(await statusOf(t, 'PUT', '/service-accounts/setup', { role: 'admin' })).toBe(409);
    expect(await statusOf(t, 'DELETE', '/service-accounts/setup')).toBe(409);
  });

  test('a transfer needs a member who has joined, and makes them an owner and the caller an admin', async () => {
    const t = await server.tenant();
    await t.put('/members/next@example.com', { role: 'viewer', connections: {} });
    expect(await statusOf(t, 'POST', '/tenant/transfer', { to: 'stranger@example.com' })).toBe(404);
    expect((await t.send('POST', '/tenant/transfer', { to: 'next@example.com' })).body.code).toBe('not-joined');
    await inviteAndSignIn(t, 'next@example.com', { role: 'viewer', connections: {} });
    await t.post('/tenant/transfer', { to: 'next@example.com' });
    expect(await t.get('/members/next@example.com')).toEqual({ role: 'owner' });
    expect((await t.get('/me')).role).toBe('admin');
  });

  test("a departing member's jobs are transferred to another member", async () => {
    const t = await server.tenant();
    await t.put('/members/next@example.com', { role: 'editor' });
    await t.put('/jobs/nightly', { ...quickJob, owner: 'Leaver@example.com' });
    await t.put('/jobs/other', quickJob);
    const moved = await t.post('/members/leaver@example.com/transfer', { to: 'next@example.com' });
    expect(moved).toEqual({ jobs: ['nightly'], drafts: [] });
    expect(await t.get('/jobs/nightly')).toEqual({ ...quickJob, owner: 'next@example.com' });
    expect((await t.get('/jobs?owner=next@example.com')).items).toHaveLength(1);
  });
});

describe('rights to connections', () => {
  test('an editor can use only the connections granted to them, through any route', async () => {
    const t = await workspace();
    await t.post('/datasets/manual/imports', { from: load.from });
    const editor = await clientWithRole(t, 'editor', { use: ['exports'] });
    const repeat = { type: 'import', dataset: 'mine', sourceOf: 'manual' };
    const { revision } = await editor.put('/jobs/drafted/draft', { definition: { steps: { load } } });
    for (const [method, path, body] of [
      ['PUT', '/jobs/a', { steps: { load } }],
      ['PUT', '/jobs/a', { steps: { repeat } }],
      ['PUT', '/jobs/a', { steps: { publish } }],
      ['PUT', '/jobs/a', { steps: { each: { type: 'for-each', items: [1], variable: 'n', steps: { load } } } }],
      ['POST', '/jobs/drafted/deploy', { revision }],
      ['POST', '/jobs/drafted/runs', { kind: 'test' }],
      ['PUT', '/events/a', load.from],
      ['POST', '/datasets/a/imports', { from: load.from }],
      ['POST', '/previews/file?connection=inbox&path=orders.csv'],
      ['GET', '/connections/inbox/browse'],
      ['GET', '/files/inbox'],
      ['GET', '/files/%69nbox/orders.csv'],
      ['PUT', '/files/exports/a.csv', 'a'],
    ])
      expect(await statusOf(editor, method, path, body), `${method} ${path}`).toBe(403);

    await t.put(`/service-accounts/${editor.name}`, {
      role: 'editor',
      connections: { use: ['inbox'], export: ['exports'] },
    });
    await editor.put('/jobs/a', { steps: { load, publish } });
    expect((await editor.run('a')).state).toBe('success');
  });
});

describe('service accounts', () => {
  test('a run has the role and the connections of its account, as they are when each step starts', async () => {
    const t = await workspace();
    await t.put('/service-accounts/robot', { role: 'viewer' });
    const steps = { load, publish: { ...publish, after: ['load'] } };
    await t.put('/jobs/nightly', { preferences: { serviceAccount: 'robot' }, steps });
    const runWith = async (rights) => {
      await t.put('/service-accounts/robot', rights);
      return t.run('nightly');
    };
    expect((await runWith({ role: 'viewer' })).message).toContain('needs the role editor');
    expect((await runWith({ role: 'editor', connections: {} })).message).toContain(
      'may not use the connection "inbox"',
    );
    expect((await t.get('/datasets/orders')).version).toBe(1);
    const unexported = await runWith({ role: 'editor', connections: { use: ['inbox'] } });
    expect(await t.get(`/runs/${unexported.id}/log`)).toContain('may not export to the connection "exports"');
    expect((await t.get('/files/exports')).items).toEqual([]);
    expect((await runWith({ role: 'editor' })).state).toBe('success');
    expect(await statusOf(t, 'DELETE', '/service-accounts/robot')).toBe(409);
  });

  test("the search for the last available day is restricted by the job's account too", async () => {
    const t = await workspace();
    await t.put('/files/inbox/2020-01-01.csv', 'id\n1\n');
    await t.put('/service-accounts/robot', { role: 'editor', connections: {} });
    await t.put('/jobs/nightly', {
      preferences: { serviceAccount: 'robot' },
      dateRange: { days: 1, endingOn: 'last-available-date' },
      steps: { load: { ...load, from: { connection: 'inbox', path: '{date}.csv' } } },
    });
    const { reason, dateRange } = await t.run('nightly');
    expect([reason, dateRange]).toEqual(['forbidden', undefined]);
  });

  test("a parent job's account also restricts its child", async () => {
    const t = await workspace();
    await t.put('/service-accounts/reader', { role: 'viewer' });
    await t.put('/environments/locked', { preferences: { serviceAccount: 'reader' } });
    await t.put('/jobs/child', { steps: { load } });
    await t.put('/jobs/parent', { environment: 'locked', steps: { child: { type: 'job', job: 'child' } } });
    expect((await t.run('parent')).message).toContain('"reader" has the role viewer');
  });

  test('assigning an account needs its rights, on a job, a step or an environment', async () => {
    const t = await server.tenant();
    const editor = await clientWithRole(t, 'editor', { use: ['inbox'] });
    await t.put('/service-accounts/wide', { role: 'editor' });
    await t.put('/service-accounts/narrow', { role: 'editor', connections: { use: ['inbox'] } });
    const preferences = { serviceAccount: 'wide' };
    await t.put('/environments/wide', { preferences });
    for (const [path, body] of [
      ['/jobs/a', { ...quickJob, preferences }],
      ['/jobs/a', { steps: { load: { ...load, preferences } } }],
      ['/jobs/a', { ...quickJob, environment: 'wide' }],
      ['/environments/a', { preferences }],
      ['/environments/wide', { preferences: {} }],
    ])
      expect(await statusOf(editor, 'PUT', path, body), path).toBe(403);
    expect(await statusOf(editor, 'PUT', '/jobs/a', { ...quickJob, preferences: { serviceAccount: 'none' } })).toBe(
      422,
    );
    expect(await statusOf(editor, 'PUT', '/jobs/a', { ...quickJob, preferences: { serviceAccount: 'narrow' } })).toBe(
      201,
    );
  });

  test('a job keeps running after its author is removed', async () => {
    const t = await workspace();
    const editor = await clientWithRole(t, 'editor');
    await editor.put('/jobs/nightly', { steps: { load } });
    await t.delete(`/service-accounts/${editor.name}`);
    expect((await t.run('nightly')).state).toBe('success');
  });
});

describe('the audit log', () => {
  test('holds each change, launch, download, sign-in and denial once, newest first', async () => {
    const t = await server.tenant();
    const viewer = await clientWithRole(t, 'viewer');
    await t.upload('orders', 'id\n1\n');
    await t.put('/jobs/nightly', quickJob);
    const run = await t.run('nightly');
    await viewer.get('/datasets/orders/download');
    await viewer.get('/jobs');
    await exchange(viewer);
    await viewer.send('DELETE', '/jobs/nightly');
    await t.send('POST', '/datasets/broken/versions?filename=a.xlsx', 'PK');
    const { items } = await t.get('/audit');
    expect(items.map((entry) => `${entry.actor} ${entry.kind} ${entry.method} ${entry.path} ${entry.outcome}`)).toEqual(
      [
        'setup change POST /datasets/broken/versions failed',
        `${viewer.name} change DELETE /jobs/nightly denied`,
        `${viewer.name} sign-in POST /tokens done`,
        `${viewer.name} download GET /datasets/orders/download done`,
        'setup launch POST /jobs/nightly/runs done',
        'setup change PUT /jobs/nightly done',
        'setup change POST /datasets/orders/versions done',
        'setup change POST /keys done',
        `setup change PUT /service-accounts/${viewer.name} done`,
      ],
    );
    expect(items[4].details).toEqual({ run: run.id });
    expect(items[8].details).toMatchObject({ after: { role: 'viewer' } });

    const count = async (query) => (await t.get(`/audit?${query}`)).items.length;
    expect(await count(`actor=${viewer.name}`)).toBe(3);
    expect(await count(`key=${viewer.keyId}&outcome=denied`)).toBe(1);
    expect(await count('kind=launch,download')).toBe(2);
    expect(await count('path=/jobs/nightly')).toBe(3);
    expect(await count('path=/jobs/night')).toBe(0);
    expect(await count(`after=${items[0].at}`)).toBeLessThan(3);
    expect(await count('before=2020-01-01')).toBe(0);
    const { nextCursor } = await t.get('/audit?limit=5');
    expect(await count(`cursor=${nextCursor}`)).toBe(4);
  });

  test('names the key that was used, also after it is revoked', async () => {
    const t = await server.tenant();
    const script = await clientWithKey(t, { name: 'Nightly script' });
    await script.put('/jobs/nightly', quickJob);
    await script.send('DELETE', `/keys/${script.keyId}`);
    expect((await t.get(`/audit?key=${script.keyId}`)).items).toMatchObject([
      { keyName: 'Nightly script', method: 'DELETE' },
      { keyName: 'Nightly script', actor: 'setup', summary: 'Create or replace a job', details: null },
    ]);
  });

  test('finds a path however it was escaped', async () => {
    const t = await server.tenant();
    await t.put('/members/ann%2Bwork%40example.com', { role: 'viewer' });
    await t.put('/members/ann+work@example.com', { role: 'editor' });
    const path = '/members/ann+work@example.com';
    for (const filter of [{ path }, { path: '/members/ann%2Bwork%40example.com' }, { search: 'WORK@example' }])
      expect((await t.get(`/audit?${new URLSearchParams(filter)}`)).items).toMatchObject([{ path }, { path }]);
  });

  test('lists its actors, including those who were removed', async () => {
    const t = await server.tenant();
    const editor = await clientWithRole(t, 'editor');
    await editor.put('/jobs/nightly', quickJob);
    await t.send('DELETE', `/keys/${editor.keyId}`);
    expect(await statusOf(t, 'DELETE', `/service-accounts/${editor.name}`)).toBe(204);
    const first = await t.get('/audit/actors?limit=1');
    expect(first.items).toEqual([{ name: editor.name }]);
    expect(await t.get(`/audit/actors?cursor=${first.nextCursor}`)).toEqual({
      items: [{ name: 'setup' }],
      nextCursor: null,
    });
  });

  test('loses nothing to a crash straight after the change', async () => {
    const t = await server.tenant();
    await t.put('/jobs/nightly', quickJob);
    await server.restart();
    expect((await t.get('/audit')).items).toMatchObject([{ path: '/jobs/nightly' }]);
  });
});
