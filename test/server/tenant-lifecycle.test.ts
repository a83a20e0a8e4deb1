import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { strFromU8, unzipSync } from 'fflate';
import { Miniflare } from 'miniflare';
import { describe, expect, onTestFinished, test } from 'vitest';
import { clientWithKey, quickJob, statusOf } from '../support/access.ts';
import { apiClient } from '../support/api-client.ts';
import { commandFor } from '../support/command.ts';
import { webServer } from '../support/loopback.ts';
import { cliPath } from '../support/server.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile({ allowHosts: ['127.0.0.1'] });

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'millrace-test-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

const storedFiles = () =>
  readdirSync(join(server.data, 'state'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

/** Stops the server, works on its directory and history, and starts it again. */
async function withDatabase(use) {
  await server.kill();
  const { d1Databases } = JSON.parse(readFileSync(join(cliPath, '../../dist/bindings.json'), 'utf8'));
  const runtime = new Miniflare({
    modules: true,
    script: '',
    cf: false,
    d1Databases,
    defaultPersistRoot: join(server.data, 'state'),
  });
  try {
    return await use(await runtime.getD1Database('DB'));
  } finally {
    await runtime.dispose();
    await server.restart();
  }
}

async function tablesNaming(db, id) {
  const { results } = await db
    .prepare("select name from sqlite_master where type = 'table' and name not like '_cf_%'")
    .all();
  const contents = await db.batch(results.map(({ name }) => db.prepare(`select * from "${name}"`)));
  return results.map(({ name }) => name).filter((_, at) => JSON.stringify(contents[at].results).includes(id));
}

const numbers = (count) => `n\n${Array.from({ length: count }, (_, n) => (n * 7919) % 100_003).join('\n')}\n`;
const lens = { lens: 'all', dataset: 'copied', export: { connection: 'exports', path: 'copied.csv' } };
const copyJob = { steps: { publish: { type: 'publish', project: 'copy', lenses: [lens] } } };
const copy = { base: 'orders', steps: [{ type: 'lens', name: 'all' }] };

describe("the operator's limits", () => {
  const limit = (t, limits) => server.operator.patch(`/tenants/${t.id}`, { limits });

  test('a write that would exceed the storage limit is rejected and leaves nothing, and deleting makes room at once', async () => {
    const t = await server.tenant();
    await t.upload('orders', numbers(5000));
    await t.put('/files/inbox/a.csv', numbers(5000));
    const { used, files } = await t.get('/storage');
    expect(files).toBe(numbers(5000).length);
    await limit(t, { storageBytes: used + 100 });

    expect(await statusOf(t, 'PUT', '/files/inbox/b.csv', numbers(5000))).toBe(413);
    expect(await statusOf(t, 'POST', '/datasets/more/versions?filename=a.csv', numbers(5000))).toBe(413);
    await t.put('/projects/copy', copy);
    await t.put('/jobs/copy', copyJob);
    expect(await t.run('copy')).toMatchObject({ state: 'error', reason: 'storage-full' });
    expect(await server.operator.get(`/tenants/${t.id}/storage`)).toMatchObject({ used, limit: used + 100 });

    await t.put('/files/inbox/a.csv', numbers(5000));
    await t.upload('orders', numbers(5000));
    await t.delete('/files/inbox/a.csv');
    expect((await t.run('copy')).state).toBe('success');
    expect(await t.get(`/runs/${(await t.run('copy')).id}/log`)).toContain('past its limit');
    await limit(t, { storageBytes: null });
    await t.put('/files/inbox/b.csv', numbers(5000));
  });

  test('a key that exceeds the rate limit is told when to retry, and other keys still work', async () => {
    const t = await server.tenant({ limits: { requestsPerMinute: 5 } });
    const script = await clientWithKey(t);
    const responses = await Promise.all(Array.from({ length: 12 }, () => script.send('GET', '/files/inbox')));
    const refused = responses.filter(({ status }) => status === 429);
    // A new minute may begin between the requests.
    expect(refused.length).toBeGreaterThanOrEqual(2);
    expect(refused.length).toBeLessThanOrEqual(7);
    expect(Number(refused[0].headers.get('retry-after'))).toBeLessThanOrEqual(60);
    await t.get('/jobs');
  });

  test('clearing the slots or the time zone restores the default, and leaving them out keeps them', async () => {
    const t = await server.tenant({ slots: 9, timeZone: 'Asia/Tokyo' });
    const change = (body) => server.operator.patch(`/tenants/${t.id}`, body);
    expect(await change({ name: 'Renamed' })).toMatchObject({ slots: 9, timeZone: 'Asia/Tokyo' });
    expect(await change({ slots: null, timeZone: null })).toMatchObject({ slots: 4, timeZone: 'UTC' });
  });

  test("the operator can let a locked-out tenant back in, and the tenant's audit log says so", async () => {
    const t = await server.tenant();
    await t.delete(`/keys/${(await t.get('/me')).key}`);
    const again = apiClient(server.url, (await server.operator.post(`/tenants/${t.id}/keys`)).secret);
    expect((await again.get('/audit')).items[0]).toMatchObject({ actor: '(operator)', path: `/tenants/${t.id}/keys` });
  });
});

describe('leaving', () => {
  test('an export holds no secret, and makes another tenant that gives the same results', async () => {
    const t = await server.tenant();
    await t.upload('orders', 'id,price,day,code\n1,1.50,2027-01-03,007\n2,,2027-01-04,=x\n');
    await t.put('/files/inbox/März/a.csv', 'a\n1\n');
    await t.put('/projects/copy', copy);
    await t.put('/jobs/copy', { ...copyJob, variables: { apiKey: 'typed-into-the-job' } });
    await t.put('/members/a@example.com', { role: 'viewer' });
    await t.put('/connections/web', { type: 'http', url: 'https://example.com', token: 'in-the-connection' });
    const { id } = await t.run('copy');
    expect(JSON.stringify(await t.get(`/runs/${id}/snapshot`))).not.toContain('typed-into');

    const files = unzipSync(new Uint8Array(await (await t.raw('GET', '/tenant/export')).arrayBuffer()));
    expect(Object.keys(files).sort()).toEqual([
      'audit.ndjson',
      'datasets/copied.parquet',
      'datasets/orders.parquet',
      'exports/copied.csv',
      'inbox/März/a.csv',
      'millrace.yaml',
      'runs.ndjson',
      'workspace.json',
    ]);
    for (const name of ['millrace.yaml', 'runs.ndjson', 'audit.ndjson'])
      expect(strFromU8(files[name]), name).not.toMatch(/typed-into|in-the-connection|sealed/);
    expect(strFromU8(files['audit.ndjson'])).toContain('/tenant/export');
    expect(strFromU8(files['workspace.json'])).toContain('a@example.com');

    const unpacked = folder();
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(dirname(join(unpacked, name)), { recursive: true });
      writeFileSync(join(unpacked, name), bytes);
    }
    const next = await server.tenant();
    const secrets = { MILLRACE_SECRET_WEB_TOKEN: 'entered-again', MILLRACE_SECRET_COPY_VARIABLES_API_KEY: 'this too' };
    expect(await commandFor(next, secrets).run('apply', unpacked)).toMatchObject({ code: 0 });
    await next.run('copy');
    expect((await next.get('/datasets/orders')).columns).toEqual((await t.get('/datasets/orders')).columns);
    for (const path of ['/files/exports/copied.csv', '/files/inbox/März/a.csv'])
      expect(await next.get(path)).toBe(await t.get(path));
  });

  test('erasing permanently removes the keys, the rows and the files of that tenant alone', async () => {
    const [t, other] = [await server.tenant({ name: 'Leaving' }), await server.tenant()];
    await other.upload('orders', 'n\n1\n');
    await t.put('/files/inbox/a.txt', 'only-the-leaver-has-this');
    await t.put('/jobs/often', { ...quickJob, triggers: [{ cron: '* * * ? * * *' }] });
    await t.run('often');
    await t.put('/members/a@example.com', { role: 'viewer' });
    await Promise.all([t.get('/runs'), t.get('/audit'), other.get('/audit')]);
    const holdsFile = () =>
      storedFiles().some((path) => path.includes('/r2/') && readFileSync(path).includes('only-the-leaver'));
    expect(holdsFile()).toBe(true);

    expect(await statusOf(t, 'POST', '/tenant/erase', { name: 'leaving' })).toBe(422);
    await t.post('/tenant/erase', { name: 'Leaving' });
    expect(await statusOf(t, 'GET', '/jobs')).toBe(401);
    expect(await statusOf(server.operator, 'GET', `/tenants/${t.id}`)).toBe(404);
    await withDatabase(async (db) => {
      expect(await tablesNaming(db, other.id)).toEqual(expect.arrayContaining(['api_keys', 'audit_entries']));
      expect(await tablesNaming(db, t.id)).toEqual(['tenants']);
      // The erasure is checked again an hour later, after a late task has written another row.
      await db.prepare('update tenants set erased_at = erased_at - 3600000').run();
      await db.prepare("insert into run_records (tenant_id, id) values (?, 'late')").bind(t.id).run();
    });
    expect(await withDatabase((db) => tablesNaming(db, t.id))).toEqual([]);
    expect(holdsFile()).toBe(false);
    expect(await statusOf(t, 'GET', '/files/inbox')).toBe(401);
    expect((await server.operator.get('/tenants')).items.map(({ id }) => id)).not.toContain(t.id);
    expect(await other.rows('orders')).toEqual([[1]]);
    await server.operator.delete(`/tenants/${other.id}`);
    expect(await statusOf(other, 'GET', '/datasets')).toBe(401);
  });
});

describe('safe defaults', () => {
  test('every response carries the security headers', async () => {
    const t = await server.tenant();
    await t.put('/files/inbox/a.html', '<script></script>');
    for (const [client, path] of [
      [t, '/files/inbox/a.html'],
      [t, '/no/such/route'],
      [apiClient(server.url), '/jobs'],
    ]) {
      const { headers } = await client.send('GET', path);
      expect(headers.get('content-security-policy')).toContain("default-src 'none'");
      expect([headers.get('x-content-type-options'), headers.get('cache-control')]).toEqual(['nosniff', 'no-store']);
    }
  });

  test('a body past its limit is refused, also before sign-in', async () => {
    const body = JSON.stringify({ key: 'x'.repeat(1_100_000) });
    expect(await statusOf(apiClient(server.url), 'POST', '/tokens', body)).toBe(413);
  });

  test('a request that names a made-up tenant creates no Durable Object', async () => {
    const objects = () => storedFiles().filter((path) => /-Tenant\/.*\.sqlite$/.test(path));
    await server.tenant();
    const before = objects();
    expect(before).not.toEqual([]);
    const nobody = apiClient(server.url);
    await nobody.send('GET', '/jobs', undefined, { 'millrace-tenant': 'made-up', cookie: 'a=b' });
    await nobody.send('POST', '/callbacks/made-up/run/token');
    await nobody.send('POST', '/webhooks/qlik/made-up/qlik');
    await nobody.send('POST', '/tokens', { key: 'made-up', secret: 'mr_made-up' });
    await server.operator.send('POST', '/tenants/made-up/keys');
    expect(objects()).toEqual(before);
  });

  test('a live socket is closed when a key is revoked', async () => {
    const t = await server.tenant();
    const watcher = await clientWithKey(t);
    const protocols = `millrace, ${(await watcher.post('/live/tickets')).ticket}`;
    const headers = {
      connection: 'upgrade',
      upgrade: 'websocket',
      'sec-websocket-key': btoa('sixteen bytes...'),
      'sec-websocket-version': 13,
      'sec-websocket-protocol': protocols,
    };
    const [, socket] = await once(get(`${server.url}/api/v1/live`, { headers }), 'upgrade');
    const frame = once(socket, 'data');
    await t.delete(`/keys/${watcher.keyId}`);
    const closeFrame = 0x88;
    expect((await frame)[0][0]).toBe(closeFrame);
    socket.destroy();
  });

  test('the server does not start on a weak secret', async () => {
    const data = folder();
    writeFileSync(join(data, 'encryption.key'), 'x'.repeat(40));
    const start = promisify(execFile)(process.execPath, [cliPath, 'serve', '--port', '0', '--data', data], {
      timeout: 50_000,
    });
    await expect(start).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('ENCRYPTION_KEY is missing or weak'),
    });
  });

  test('after a rotation, credentials work without the old encryption key', async () => {
    const web = await webServer();
    onTestFinished(() => web.close());
    const t = await server.tenant();
    await t.put('/connections/web', { type: 'http', url: web.url, token: 'kept-through-it' });
    const file = join(server.data, 'encryption.key');
    const fresh = crypto.randomUUID() + crypto.randomUUID();
    writeFileSync(file, `${fresh} ${readFileSync(file, 'utf8')}`);
    await server.restart();
    expect(await server.operator.post('/tenants/reseal')).toMatchObject({ unreadable: [], nextCursor: null });
    writeFileSync(file, fresh);
    await server.restart();
    await t.send('POST', '/connections/web/test');
    expect(web.requests.at(-1).headers.authorization).toBe('Bearer kept-through-it');
  });
});
