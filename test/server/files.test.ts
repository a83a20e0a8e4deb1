import { createHash, randomBytes } from 'node:crypto';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const digest = (bytes) => createHash('sha256').update(new Uint8Array(bytes)).digest('hex');

test('a file is put, listed, read and deleted', async () => {
  const t = await server.tenant();
  const path = "zoë's files/100% a+b?.csv";
  const route = `/files/inbox/${path.split('/').map(encodeURIComponent).join('/')}`;
  expect((await t.send('PUT', route, 'old')).status).toBe(201);
  expect(await t.send('PUT', route, 'a\n1\n')).toMatchObject({ status: 200, body: { path, size: 4 } });
  await t.put('/files/inbox/empty.csv', '');
  expect(await t.get('/files/inbox?prefix=zo')).toMatchObject({ items: [{ path, size: 4 }], nextCursor: null });
  expect((await t.get('/files/exports')).items).toEqual([]);
  expect(await t.get(route)).toBe('a\n1\n');
  expect(await t.get('/files/inbox/empty.csv')).toBe('');
  await t.delete(route);
  expect((await t.send('GET', route)).status).toBe(404);
  expect((await t.send('DELETE', route)).status).toBe(404);
});

test('a list comes in pages', async () => {
  const t = await server.tenant();
  for (const name of 'abc') await t.put(`/files/exports/${name}`, name);
  const first = await t.get('/files/exports?limit=2');
  const second = await t.get(`/files/exports?limit=2&cursor=${encodeURIComponent(first.nextCursor)}`);
  expect([...first.items, ...second.items].map(({ path }) => path)).toEqual(['a', 'b', 'c']);
  expect(second.nextCursor).toBeNull();
});

test('a large body of unknown length arrives whole, with the etag that it has when its length is known', async () => {
  const t = await server.tenant();
  const bytes = randomBytes(17_000_001);
  const streamed = await t.put('/files/inbox/a.bin', new Blob([bytes]).stream());
  expect(streamed.size).toBe(bytes.length);
  expect(digest(await (await t.raw('GET', '/files/inbox/a.bin')).arrayBuffer())).toBe(digest(bytes));
  expect((await t.put('/files/inbox/a.bin', bytes)).etag).toBe(streamed.etag);
});

test.each([{ 'content-length': 30_000_000 }, {}])('an interrupted upload changes nothing (%o)', async (length) => {
  const t = await server.tenant();
  await t.put('/files/inbox/a.csv', 'old');
  const headers = { authorization: `Bearer ${t.key}`, ...length };
  const upload = request(`${t.url}/api/v1/files/inbox/a.csv`, { method: 'PUT', headers }).on('error', () => {});
  await new Promise((resolve) => upload.write(Buffer.alloc(20_000_000), resolve));
  upload.destroy();
  // An upload of the same size that starts later also ends later.
  await t.put('/files/inbox/b.csv', Buffer.alloc(20_000_000));
  expect(await t.get('/files/inbox/a.csv')).toBe('old');
});

test("no path leads to another tenant's files or out of the connection", async () => {
  const [t, other] = [await server.tenant(), await server.tenant()];
  await other.put('/files/inbox/a.csv', 'theirs');
  expect((await t.send('GET', '/files/inbox/a.csv')).status).toBe(404);
  expect((await t.send('GET', `/files/inbox/..%2F..%2F${other.id}%2Finbox%2Fa.csv`)).body.code).toBe('invalid-path');
  expect((await t.send('PUT', '/files/inbox/a%09b', 'x')).body.code).toBe('invalid-path');
  expect((await t.send('PUT', '/files/inbox/folder/', 'x')).body.code).toBe('invalid-path');
  expect((await t.send('GET', '/files/library')).status).toBe(404);
});

test('an HTML file is served as a download', async () => {
  const t = await server.tenant();
  await t.put('/files/inbox/a.html', '<script>1</script>', { 'content-type': 'text/html' });
  const { headers } = await t.send('GET', '/files/inbox/a.html');
  expect(headers.get('content-type')).toBe('application/octet-stream');
  expect(headers.get('content-disposition')).toMatch(/^attachment/);
});

test('a conditional put replaces only the file that the caller has seen', async () => {
  const t = await server.tenant();
  const put = (content, headers) => t.send('PUT', '/files/inbox/a.csv', content, headers);
  const raced = await Promise.all([...'abcdef'].map((content) => put(content, { 'if-none-match': '*' })));
  expect(raced.map(({ status }) => status).sort()).toEqual([201, 412, 412, 412, 412, 412]);
  const winner = raced.findIndex(({ status }) => status === 201);
  expect(await t.get('/files/inbox/a.csv')).toBe('abcdef'[winner]);
  expect((await put(Buffer.alloc(9 << 20), { 'if-none-match': '*' })).body.code).toBe('file-exists');

  const seen = { 'if-match': `"${raced[winner].body.etag}"` };
  expect((await put('second', seen)).status).toBe(200);
  expect(await put('third', seen)).toMatchObject({ status: 412, body: { code: 'file-changed' } });
  expect(await t.get('/files/inbox/a.csv')).toBe('second');
});

test('a folder can be made, is no file, and can be deleted only when it is empty', async () => {
  const t = await server.tenant();
  const browse = async (path) => (await t.get(`/connections/inbox/browse?path=${path}`)).items;
  await t.put('/folders/inbox/orders');
  expect(await browse('')).toEqual([{ type: 'folder', name: 'orders', path: 'orders' }]);
  expect([await browse('orders'), (await t.get('/files/inbox')).items]).toEqual([[], []]);
  await t.put('/files/inbox/orders/a.csv', 'n\n1\n');
  const imported = await t.post('/datasets/orders/imports', { from: { connection: 'inbox', path: 'orders/*' } });
  expect(imported).toMatchObject({ rowCount: 1 });
  expect((await t.send('DELETE', '/folders/inbox/orders')).status).toBe(409);
  await t.delete('/files/inbox/orders/a.csv');
  await t.delete('/folders/inbox/orders');
  expect(await browse('')).toEqual([]);
  expect((await t.send('PUT', '/folders/inbox/a//b')).body.code).toBe('invalid-path');
});
