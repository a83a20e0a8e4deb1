import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { zipOf } from '../support/archives.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const problem = (status, code, detail = /./) => ({ status, body: { code, detail: expect.stringMatching(detail) } });

describe('an upload', () => {
  it('becomes a version whose rows and download keep leading zeros and long ids', async () => {
    const t = await server.tenant();
    const text = 'zip,id,price,day\n00501,9007199254740993,0.10,2027-01-03\n10001,9007199254740992,,2027-01-04\n';
    const expected = {
      version: 1,
      rowCount: 2,
      columns: ['text', 'integer', 'decimal', 'date'].map((type) => expect.objectContaining({ type })),
    };
    expect(await t.upload('places', text)).toMatchObject({ ...expected, guesses: { separator: ',' } });
    expect(await t.get('/datasets/places')).toMatchObject(expected);
    expect(await t.get('/datasets/places/rows?offset=1&limit=5')).toMatchObject({
      rowCount: 2,
      rows: [['10001', '9007199254740992', null, '2027-01-04']],
    });
    expect((await t.get('/datasets/places/rows?offset=9')).rows).toEqual([]);
    expect((await t.get('/datasets/places/download?format=csv')).replaceAll('\r', '')).toBe(text);
  });

  it('is loaded once for an Idempotency-Key, unless it was rejected or its dataset is gone', async () => {
    const t = await server.tenant();
    const send = (text, to = 'a') =>
      t.send('POST', `/datasets/${to}/versions?mode=keep`, text, { 'idempotency-key': 'k' });
    expect((await send('')).status).toBe(422);
    const together = await Promise.all([send('n\n1\n'), send('n\n1\n')]);
    expect(together.map(({ status }) => status).sort()).toEqual([200, 201]);
    expect(await t.rows('a')).toEqual([[1]]);
    expect((await send('n\n1\n', 'b')).status).toBe(201);
    await t.delete('/datasets/a');
    expect(await send('n\n2\n')).toMatchObject({ status: 201, body: { version: 1, rowCount: 1 } });
  });

  it('is not loaded after a cancel that overtook it, and a cancel that comes too late says so', async () => {
    const t = await server.tenant();
    const send = (key) => t.send('POST', '/datasets/a/versions', 'n\n1\n', { 'idempotency-key': key });
    expect(await t.delete('/datasets/a/loads/early')).toEqual({});
    expect(await send('early')).toMatchObject({ status: 409, body: { code: 'load-cancelled' } });
    expect((await send('late')).body).toMatchObject({ outcome: 'loaded', version: 1 });
    expect(await t.delete('/datasets/a/loads/late')).toMatchObject({ loaded: { version: 1, rowCount: 1 } });
    expect((await send('late')).body).toMatchObject({ outcome: 'repeated', version: 1 });
  });

  it('says when it added nothing, and replaces a range of days', async () => {
    const t = await server.tenant();
    await t.upload('a', 'n,day\n1,2027-01-01\n2,2027-01-02\n', 'filename=a.csv');
    const skipped = await t.upload('a', 'n,day\n3,2027-01-02\n', 'filename=a.csv&mode=add-new-only');
    expect(skipped).toMatchObject({ outcome: 'nothing-new', version: 1 });
    expect(skipped.messages[0]).toMatch(/^Nothing was loaded/);
    const range = 'mode=replace-date-range&dateColumn=day&firstDay=2027-01-02';
    expect((await t.send('POST', `/datasets/a/versions?${range}`, 'n\n')).body.path).toBe('lastDay');
    await t.upload('a', 'n,day\n3,2027-01-02\n', `${range}&lastDay=2027-01-02`);
    expect((await t.rows('a')).map(([n]) => n)).toEqual([1, 3]);
  });

  it('says which row it rejected, and why', async () => {
    const t = await server.tenant();
    expect(await t.upload('ragged', 'a,b\n1,2\n3,4,5\n6,7\n')).toMatchObject({
      counts: { read: 3, loaded: 2, rejected: 1 },
      messages: [expect.stringMatching(/line 3 .* 3 cells/)],
    });
  });

  it('takes parse options and load rules from the query, and a body of unknown length', async () => {
    const t = await server.tenant();
    await t.upload('people', Buffer.from('id;name\n1;Zoë\n2;Al\n', 'latin1'), 'filename=a.csv&encoding=windows-1252');
    const stream = new Blob([gzipSync('id,name\n2,Bo\n')]).stream();
    const version = await t.upload('people', stream, 'filename=b.csv.gz&write=upsert&identifiers=id');
    expect(version).toMatchObject({ version: 2, counts: { replaced: 1 } });
    expect(await t.rows('people')).toEqual([
      [1, 'Zoë'],
      [2, 'Bo'],
    ]);
    expect((await t.get('/datasets/people/rows?version=1')).rows[1]).toEqual([2, 'Al']);
  });

  it('waits for other uploads to the same dataset', async () => {
    const t = await server.tenant();
    await Promise.all([1, 2, 3, 4, 5, 6].map((n) => t.upload('log', `n,m\n${n},0\n`, 'mode=keep')));
    expect((await t.rows('log')).map(([n]) => n).sort()).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('is hidden from other tenants', async () => {
    const [t, other] = [await server.tenant(), await server.tenant()];
    await t.upload('secret', 'a,b\n1,2\n');
    for (const route of ['', '/rows', '/download', '/versions', '/profile', '/compare', '/lineage', '/rejects']) {
      expect(await other.send('GET', `/datasets/secret${route}`)).toMatchObject(problem(404, 'not-found'));
    }
  });
});

it('imports from the inbox, publishes and exports', async () => {
  const t = await server.tenant();
  await t.put('/files/inbox/orders/a.csv', 'id,amount\n1,0.10\n2,0.20\n');
  await t.put('/projects/total', {
    base: 'orders',
    steps: [
      { type: 'group', by: [], aggregates: { total: 'sum(amount)' } },
      { type: 'lens', name: 'all' },
    ],
  });
  const lens = { lens: 'all', dataset: 'total', export: { connection: 'exports', path: 'total.csv' } };
  await t.put('/jobs/nightly', {
    steps: {
      load: { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'orders/*.csv' } },
      publish: { type: 'publish', after: ['load'], project: 'total', lenses: [lens] },
    },
  });
  expect(await t.run('nightly')).toMatchObject({ state: 'success' });
  expect(await t.get('/files/exports/total.csv')).toMatch(/^total\r?\n0\.30\r?\n$/);
});

describe('a bad upload changes nothing:', () => {
  const rows = `id,note\n${Array.from({ length: 5000 }, (_, row) => `${row},n${row * 7919}\n`).join('')}`;

  it.each([
    ['an open quote', 'a.csv', () => 'id,note\n1,x\n2,"never closed\n3,y\n', /line 3/i],
    ['another encoding', 'a.csv', () => Buffer.from('id,note\n1,Zoë\n', 'latin1'), /encoding/],
    ['a truncated gzip', 'a.csv.gz', () => gzipSync(rows).subarray(0, 9000), /a\.csv/],
    ['a huge cell', 'a.csv', () => `id,note\n1,"${'x'.repeat(9 << 20)}"\n`, /line 2/i],
    ['a zip bomb', 'a.zip', () => zipOf({ 'a.csv': 'id\n1\n' }, { claims: { size: 2 ** 32 - 2 } }), /a\.zip/],
    ['a header alone', 'a.csv', () => 'id,note\n', /without rows/],
    ['no bytes', 'a.csv', () => '', /empty|without rows/],
  ])('%s', async (_, name, content, detail) => {
    const t = await server.tenant();
    await t.upload('orders', 'id,note\n1,first\n');
    expect(await t.send('POST', `/datasets/orders/versions?filename=${name}`, content())).toMatchObject(
      problem(422, expect.any(String), detail),
    );
    expect(await t.get('/datasets/orders/rows')).toMatchObject({ version: 1, rows: [[1, 'first']] });
  });

  it.each([
    ['of known length', { 'content-length': rows.length * 2 }],
    ['of unknown length', {}],
  ])('a body %s that is interrupted', async (_, headers) => {
    const t = await server.tenant();
    const sending = request(`${t.url}/api/v1/datasets/orders/versions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${t.key}`, ...headers },
    });
    const failed = once(sending, 'error');
    await new Promise((resolve) => sending.write(rows, resolve));
    await t.get('/usage');
    sending.destroy();
    await failed;
    expect(await t.upload('orders', 'id,note\n1,first\n')).toMatchObject({ version: 1 });
    expect((await t.get('/datasets/orders/versions')).items).toHaveLength(1);
  });

  it('an unknown option, or a form', async () => {
    const t = await server.tenant();
    expect(await t.send('POST', '/datasets/a/versions?delimiter=;', 'a')).toMatchObject(
      problem(422, 'invalid-definition', /delimiter/),
    );
    const form = { 'content-type': 'multipart/form-data; boundary=x' };
    expect(await t.send('POST', '/datasets/a/versions', 'a', form)).toMatchObject(
      problem(400, 'invalid-body', /--data-binary/),
    );
  });
});

it('accepts a file in parts, in any order and with repeats, and loads it only when it is complete', async () => {
  const [t, other] = [await server.tenant(), await server.tenant()];
  const bytes = Buffer.from('id;name\n1;Zoë\n2;Al\n', 'latin1');
  const { id } = await t.post('/uploads', { filename: 'people.csv' });
  const send = (part, start, end) => t.put(`/uploads/${id}/parts/${part}`, bytes.subarray(start, end));
  const finish = (options = '') =>
    t.send('POST', `/datasets/people/versions?upload=${id}&size=${bytes.length}${options}`);
  await send(2, 5, 13);
  expect(await finish()).toMatchObject(problem(409, 'upload-incomplete', /Part 1 is missing/));
  await send(1, 0, 2);
  await send(1, 0, 5);
  expect(await finish()).toMatchObject(problem(409, 'upload-incomplete', /13 bytes/));
  expect((await t.get(`/uploads/${id}`)).parts).toMatchObject([
    { part: 1, size: 5 },
    { part: 2, size: 8 },
  ]);
  expect((await other.send('GET', `/uploads/${id}`)).status).toBe(404);
  await send(3, 13);
  expect((await finish()).status).toBe(422);
  expect((await t.post(`/previews/file?upload=${id}&encoding=latin1`)).rows[0]).toEqual([1, 'Zoë']);
  expect((await finish('&encoding=latin1')).status).toBe(201);
  expect(await t.rows('people')).toEqual([
    [1, 'Zoë'],
    [2, 'Al'],
  ]);
});

it('previews how a file will be read, from its first MB or from a connection, and stores nothing', async () => {
  const t = await server.tenant();
  const text = `Sales report\n\nid;price;note\n${'1;2,50;"Zoë\nsaid"\n'.repeat(80_000)}`;
  const start = Buffer.from(text).subarray(0, 1_000_002);
  const expected = {
    rows: [
      [1, 2.5, 'Zoë\nsaid'],
      [1, 2.5, 'Zoë\nsaid'],
    ],
    guesses: { separator: ';' },
  };
  expect(await t.post('/previews/file?filename=a.csv&limit=2', start)).toMatchObject(expected);
  await t.put('/files/inbox/a.csv', text);
  expect(await t.post('/previews/file?connection=inbox&path=*.csv&limit=2')).toMatchObject({
    ...expected,
    path: 'a.csv',
    fileCount: 1,
  });
  expect((await t.post('/previews/file?columnTypes=price:text&limit=1', start)).rows[0][1]).toBe('2,50');
  expect((await t.get('/datasets')).items).toEqual([]);
});

describe('versions', () => {
  async function withVersions() {
    const t = await server.tenant();
    await t.upload('stock', 'sku,n\na,1\nb,2\n', 'description=Shelves');
    await t.upload('stock', 'sku,n\nb,3\nc,4\n');
    return t;
  }
  const numbers = async (t) => (await t.get('/datasets/stock/versions')).items.map(({ version }) => version);
  const project = { base: 'stock', steps: [{ type: 'lens', name: 'all' }] };
  const publish = (more = {}) => ({
    steps: { out: { type: 'publish', project: 'copy', lenses: [{ lens: 'all', dataset: 'copied' }], ...more } },
  });

  it('are listed, compared, profiled and restored', async () => {
    const t = await withVersions();
    expect((await t.get('/datasets')).items).toMatchObject([{ name: 'stock', version: 2, description: 'Shelves' }]);
    expect(await t.get('/datasets/stock/versions?limit=1')).toMatchObject({ items: [{ version: 2 }], nextCursor: '2' });
    expect(await t.get('/datasets/stock/versions?cursor=2')).toMatchObject({
      items: [{ version: 1 }],
      nextCursor: null,
    });
    expect(await t.get('/datasets/stock/compare?identifiers=sku')).toMatchObject({
      from: 1,
      to: 2,
      added: 1,
      removed: 1,
      changed: 1,
    });
    expect(await t.get('/datasets/stock/compare?to=1')).toMatchObject({ from: null, added: 2 });
    expect((await t.get('/datasets/stock/profile?version=1')).columns[1]).toMatchObject({ min: 1, max: 2, mean: 1.5 });
    expect(await t.post('/datasets/stock/restore', { version: 1 })).toMatchObject({
      version: 3,
      origin: { restored: 1 },
    });
    expect(await t.rows('stock')).toEqual([
      ['a', 1],
      ['b', 2],
    ]);
  });

  it('are traced to their inputs, project version and run', async () => {
    const t = await withVersions();
    await t.put('/projects/copy', project);
    await t.put('/jobs/copy', publish());
    const run = await t.run('copy');
    const feed = { job: 'copy', step: 'out', project: 'copy', inputs: ['stock'], to: 'copied' };
    expect(await t.get('/datasets/copied/lineage')).toMatchObject({
      trace: [
        {
          dataset: 'copied',
          version: 1,
          runId: run.id,
          origin: { project: 'copy', projectVersion: expect.any(Number) },
        },
        { dataset: 'stock', version: 2, origin: { upload: 'data.csv' } },
      ],
      upstream: [feed],
    });
    expect((await t.get('/datasets/stock/lineage')).downstream).toEqual([feed]);
    expect(await t.get(`/runs/${run.id}/diff?step=out`)).toMatchObject({ dataset: 'copied', added: 2 });
  });

  it('are removed by retention, except the pinned ones and the latest', async () => {
    const t = await withVersions();
    await t.put('/projects/copy', project);
    await t.put('/jobs/copy', publish({ inputs: { stock: 'current' } }));
    await t.patch('/datasets/stock', { retention: { versions: 1 } });
    for (const n of [5, 6]) await t.upload('stock', `sku,n\nd,${n}\n`);
    expect(await numbers(t)).toEqual([4, 2]);
    await t.post('/storage/clean-up');
    expect(await t.run('copy')).toMatchObject({ state: 'success' });
    expect(await t.rows('copied')).toEqual([
      ['b', 3],
      ['c', 4],
    ]);
    await t.delete('/jobs/copy');
    await t.post('/storage/clean-up');
    expect(await numbers(t)).toEqual([4]);
  });

  it('cannot be deleted while in use, and the error names what uses them', async () => {
    const t = await withVersions();
    await t.put('/projects/copy', project);
    expect(await t.send('DELETE', '/datasets/stock')).toMatchObject(problem(409, 'in-use', /the project "copy"/));
    await t.delete('/projects/copy');
    await t.delete('/datasets/stock');
    expect((await t.send('GET', '/datasets/stock/versions')).status).toBe(404);
  });
});
