import { afterAll, expect, test } from 'vitest';
import { webServer } from '../support/loopback.ts';
import { serverForFile } from '../support/shared-server.ts';
import { imported, runImport } from '../support/transfers.ts';

const web = await webServer();
const server = serverForFile({ allowHosts: ['127.0.0.1'] });
afterAll(() => web.close());

const users = { connection: 'api', path: 'users' };
const cursor = { type: 'cursor', field: 'next_cursor', parameter: 'after' };

/** The API gives these answers in turn, and the last one from then on. */
function answer(answers, headers = {}) {
  web.requests.length = 0;
  web.routes.set('/users', (response) => {
    const body = answers[web.requests.length - 1] ?? answers.at(-1);
    response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
}

async function tenantWith(paging, more) {
  const t = await server.tenant();
  await t.put('/connections/api', { type: 'http', url: web.url, paging, ...more });
  return t;
}

test.each([undefined, cursor])('an error in an answer of 200 replaces nothing (paging %o)', async (paging) => {
  const t = await tenantWith(paging);
  answer([{ users: [{ id: 1 }] }]);
  await imported(t, 'd', users);
  for (const body of [
    { errors: [{ message: 'Quota spent' }] },
    { data: null, errors: ['Quota spent'] },
    { users: [{ id: 2 }], errors: [{ message: 'Quota spent' }] },
    { ok: false, error: 'Quota spent' },
    { error: { code: 17, message: 'Quota spent' } },
    { success: false, message: 'Quota spent', users: [] },
    { status: 'error', message: 'Quota spent' },
    { response: { Errors: { quota: ['Quota spent'] } } },
    { message: 'Quota spent' },
    [{ error: 'Quota spent' }],
  ]) {
    answer([body]);
    expect(await runImport(t, 'd', users)).toMatchObject({
      state: 'error',
      reason: 'api-error',
      log: expect.stringContaining('Quota spent'),
    });
  }
  expect(await t.get('/datasets/d')).toMatchObject({ version: 1 });
});

test('no other kind of empty or failed answer replaces the rows', async () => {
  const t = await tenantWith();
  answer([{ users: [{ id: 1 }] }]);
  await imported(t, 'd', users);
  for (const [type, body] of [
    ['application/json', '{"success":false,"code":"X12"}'],
    ['application/json', '{"users":null}'],
    ['application/json', '{}'],
    ['text/plain', 'Quota spent'],
    ['text/html', '<!DOCTYPE html>\n<html>\n<body>\n<p>Sign in</p>\n<p>Or register</p>\n</body>\n</html>'],
  ]) {
    web.routes.set('/users', (response) => response.writeHead(200, { 'content-type': type }).end(body));
    expect((await runImport(t, 'd', users)).state, body).toBe('error');
  }
});

test.each([undefined, cursor])('allowPartialData loads the records beside errors (paging %o)', async (paging) => {
  const t = await tenantWith(paging, { allowPartialData: true });
  answer([{ data: [{ id: 1 }], errors: [{ message: 'One is hidden' }] }]);
  expect((await imported(t, 'd', users)).rows).toEqual([[1]]);
  answer([{ data: [], errors: [{ message: 'All are hidden' }] }]);
  expect((await runImport(t, 'd', users)).reason).toBe('api-error');
});

test('an error on a later page, or in XML, fails the import', async () => {
  answer([{ users: [{ id: 1 }], next_cursor: 'a' }, { errors: [{ message: 'Quota spent' }] }]);
  expect((await runImport(await tenantWith(cursor), 'd', users)).reason).toBe('api-error');
  web.routes.set('/users', (response) => response.end('<?xml version="1.0"?><errors><error>No</error></errors>'));
  expect((await runImport(await tenantWith(), 'd', users)).reason).toBe('api-error');
});

test('records that merely speak of errors or of what comes next are data', async () => {
  const t = await tenantWith();
  for (const [at, [body, parse]] of [
    [{ users: [{ id: 1, error: 'x', has_more: true }], errors: [], error: null, next: null, total_count: 1 }],
    [{ id: 1, status: 'failed', errors: 3, next: 'Tuesday' }],
    [{ users: [{ id: 1 }], total: 250, next_update: '2027-01-05' }],
    [{ users: [{ id: 1 }], has_more: false, cursor: 'abc' }],
    [{ errors: [{ id: 1 }] }, { recordPath: 'errors' }],
    [{ id: 1, error: 'timeout' }, { recordPath: '$' }],
  ].entries()) {
    answer([body]);
    expect((await imported(t, `d${at}`, users, { step: { parse } })).rows.map(([id]) => id)).toEqual([1]);
  }
});

test('an answer that is one page of several needs the setting "paging"', async () => {
  const t = await tenantWith();
  const list = [{ id: 1 }, { id: 2 }];
  const long = Array.from({ length: 20_000 }, (_, id) => ({
    id,
    tags: ['a]', '"\\'],
    note: 'x'.repeat(id ? 9 : 2000),
  }));
  for (const [body, headers] of [
    [list, { link: '<?page=2>; rel="next"' }],
    [list, { 'x-total-count': 3 }],
    [{ users: list, has_more: true }],
    [{ users: long, has_more: true }],
    [{ value: list, '@odata.nextLink': 'users?skip=2' }],
    [{ users: list, response_metadata: { next_cursor: 'abc' } }],
    [{ data: { users: { nodes: list, pageInfo: { hasNextPage: true } } } }],
    [{ users: list, page: 1, total_pages: 2 }],
    [{ users: list, startAt: 0, total: 3 }],
  ]) {
    answer([body], headers);
    expect(await runImport(t, 'd', users)).toMatchObject({
      reason: 'more-pages',
      log: expect.stringContaining("Set the connection's paging"),
    });
  }
  expect((await imported(await tenantWith({ type: 'single-page' }), 'd', users)).rows).toEqual([[1], [2]]);
});

test.each([
  [
    { ...cursor, field: 'next_curser' },
    { next_cursor: 'a' },
    /paging.field, "next_curser".*Did you mean "next_cursor"/,
  ],
  [{ ...cursor, field: 'resume' }, { meta: { resume: 'a' } }, /Did you mean "meta.resume"/],
  [{ ...cursor, field: 'cursor' }, { nextPageToken: 'a' }, /"nextPageToken", but paging.field/],
  [{ ...cursor, field: 'next' }, { next: { after: 'a' } }, /an object where paging.field/],
  [cursor, { next_cursor: null, has_more: true }, /"has_more" is true, but paging.field/],
  [{ type: 'link-header' }, { has_more: true }, /Check the connection's paging/],
  [{ type: 'page', parameter: 'page' }, { first: false }, /Set paging.first/],
])('paging %o that misses pages of %o names the setting', async (paging, rest, message) => {
  answer([{ users: [{ id: 1 }], ...rest }]);
  expect(await runImport(await tenantWith(paging), 'd', users)).toMatchObject({
    state: 'error',
    log: expect.stringMatching(message),
  });
});

test.each([
  [cursor, [{ users: [{ id: 2 }], has_more: false, next_cursor: 'b' }]],
  [cursor, [{ users: [{ id: 2 }], next_cursor: 'b', team: { has_more: false } }, { users: null }]],
  [cursor, [{ users: [{ id: 2 }], next_cursor: 'b', errors: [] }, {}]],
  [{ ...cursor, field: 'users.-1.id' }, [{ users: [{ id: 2 }], has_more: false }]],
  [{ type: 'page', parameter: 'page' }, [{ users: [{ id: 2 }] }, { users: null, total: 2 }]],
  [{ type: 'page', parameter: 'page' }, [{ users: [{ id: 2 }], meta: { hasNext: false } }]],
])('paging %o ends after %j', async (paging, later) => {
  answer([{ users: [{ id: 1 }], has_more: true, next_cursor: 'a' }, ...later]);
  expect((await imported(await tenantWith(paging), 'd', users)).rows).toEqual([[1], [2]]);
  expect(web.requests).toHaveLength(1 + later.length);
});
