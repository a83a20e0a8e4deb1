import { beforeAll, expect, test, vi } from 'vitest';
import { isAtLeast } from '../../../core/access/rights.ts';
import { routes as declared } from '../../../core/api/routes.ts';
import { roles } from '../../../core/model/access.ts';
import { api } from '../../../worker/api/app.ts';
import { toHonoPath } from '../../../worker/api/handlers.ts';
import { clientWithKey, clientWithRole, quickJob } from '../../support/access.ts';
import { apiClient } from '../../support/api-client.ts';
import { serverForFile } from '../../support/shared-server.ts';

vi.mock('cloudflare:sockets', () => ({}));
vi.mock('cloudflare:workers', () => ({ DurableObject: class {}, WorkerEntrypoint: class {}, RpcTarget: class {} }));

const server = serverForFile();

/** Routes that take no key. Each checks a credential of another kind, or needs none, and has its own tests. */
const keyless = [
  'GET /health',
  'GET /live',
  'POST /tokens',
  'GET /auth/session',
  'GET /auth/callback/oidc',
  ...['sign-in', 'sign-out', 'sign-up', 'tenants', 'invitation', 'join', 'oidc'].map((each) => `POST /auth/${each}`),
  ...['forgot', 'reset', 'change'].map((each) => `POST /auth/${each}-password`),
  'POST /callbacks/:tenant/:run/:token',
  'POST /webhooks/qlik/:tenant/:connection',
];
/** What the two lowest roles may send besides a GET. It is listed by hand, so that a change to it is deliberate. */
const viewersMaySend =
  /^\w+ \/(keys|schedules\/preview|live\/tickets|projects\/check|previews\/(project|clusters|keys))/;
const operatorsMaySend =
  /^(POST \/(jobs|runs|backfills|datasets)\/:\w+\/(runs|refresh|(de|re)activate|retry|test-again|cancel|approve|reject|resume|dismiss|backfills)|POST \/ingest|PUT \/files)/;

const rules = Object.fromEntries(
  Object.entries(declared).flatMap(([key, { access }]) =>
    typeof access === 'object' ? [[toHonoPath(key), access]] : [],
  ),
);
const routes = [
  ...new Set(
    api.routes
      .filter(({ method, path }) => !(method === 'ALL' && path.endsWith('*')))
      .map(({ method, path }) => `${method} ${path.replace('/api/v1', '')}`),
  ),
];
const operatorRoutes = routes.filter((route) => /^\w+ \/(tenants|operator)\b/.test(route));
const tenantRoutes = routes.filter((route) => !keyless.includes(route) && !operatorRoutes.includes(route));

const marker = 'confidential';
let owner;
let ids;

function callRoute(client, route, name = marker) {
  const [method, pattern] = route.split(' ');
  const id = ids[pattern.split('/')[1]] ?? 'none';
  const values = {
    id,
    version: 1,
    part: 1,
    kind: 'job',
    connection: 'inbox',
    name: /^.members/.test(pattern) ? `${name}@example.com` : name,
  };
  const path = pattern.replace(/:(\w+)(\{.*?\})?/g, (_, key) => values[key] ?? name);
  return client.send(method, path, method === 'GET' || method === 'DELETE' ? undefined : '{"unknown":');
}

async function collectStatuses(client, routeKeys, name?) {
  const statuses = {};
  for (const route of routeKeys) statuses[route] = (await callRoute(client, route, name)).status;
  return statuses;
}

const all = (keys, status) => Object.fromEntries(keys.map((route) => [route, status]));

beforeAll(async () => {
  owner = await server.tenant({ name: marker });
  await owner.upload(marker, `${marker}\n1\n`);
  await owner.put(`/files/inbox/${marker}`, marker);
  await owner.put(`/projects/${marker}`, { base: marker, steps: [] });
  await owner.put(`/jobs/${marker}`, quickJob);
  await owner.put(`/connections/${marker}`, { type: 'http', url: server.url });
  await owner.put(`/environments/${marker}`, { preferences: {} });
  await owner.put(`/events/${marker}`, { connection: 'inbox', path: 'x' });
  await owner.put(`/members/${marker}@example.com`, { role: 'viewer' });
  await owner.put(`/service-accounts/${marker}`, { role: 'viewer' });
  ids = {
    tenants: owner.id,
    runs: (await owner.run(marker)).id,
    uploads: (await owner.post('/uploads', { filename: marker })).id,
    keys: (await owner.post('/keys', { name: marker })).id,
  };
});

test("every route declares a role, except the operator's routes and the keyless ones listed here", () => {
  expect(Object.keys(rules).sort()).toEqual([...tenantRoutes].sort());
  expect(routes).toEqual(expect.arrayContaining(keyless));
});

test('viewers change nothing, and operators only run things', () => {
  const sendable = (role) => tenantRoutes.filter((route) => !route.startsWith('GET') && rules[route]?.role === role);
  expect(sendable('viewer').filter((route) => !viewersMaySend.test(route))).toEqual([]);
  expect(sendable('operator').filter((route) => !operatorsMaySend.test(route))).toEqual([]);
});

test('a missing, invented or revoked key gets a 401 on every route', async () => {
  const revoked = await clientWithKey(owner);
  await revoked.get('/me');
  await owner.delete(`/keys/${revoked.keyId}`);
  for (const key of [undefined, 'mr_made-up', 'a.b.c'])
    expect(await collectStatuses(apiClient(server.url, key), [...tenantRoutes, ...operatorRoutes])).toEqual(
      all([...tenantRoutes, ...operatorRoutes], 401),
    );
  expect(await collectStatuses(revoked, tenantRoutes)).toEqual(all(tenantRoutes, 401));
  expect(await owner.get(`/files/inbox/${marker}`)).toBe(marker);
});

test.each(roles)('the role %s is denied exactly the routes that declare a higher role', async (role) => {
  const home = await server.tenant();
  const statuses = await collectStatuses(
    await clientWithRole(home, role),
    [...tenantRoutes, ...operatorRoutes],
    'absent',
  );
  const denied = [
    ...tenantRoutes.filter((route) => !isAtLeast(role, rules[route]?.role ?? 'owner')),
    ...operatorRoutes,
  ];
  const routesWhere = (matches) => Object.keys(statuses).filter((route) => matches(statuses[route]));
  expect(routesWhere((status) => status === 403)).toEqual(denied);
  expect(routesWhere((status) => status === 401 || status >= 500)).toEqual([]);
});

test("the operator's key is denied on every tenant route", async () => {
  expect(await collectStatuses(server.operator, tenantRoutes)).toEqual(all(tenantRoutes, 403));
});

test('a key for one job may only launch that job and read its runs', async () => {
  const statuses = await collectStatuses(await clientWithKey(owner, { jobs: [marker] }), tenantRoutes);
  expect(tenantRoutes.filter((route) => statuses[route] !== 403).sort()).toEqual([
    'GET /me',
    'GET /runs/:id',
    'GET /runs/:id/log',
    'POST /jobs/:name/runs',
  ]);
});

test("another tenant's owner sees and changes nothing", async () => {
  const snapshot = async () => {
    const lists = ['datasets', 'projects', 'jobs', 'connections', 'environments', 'events', 'members', 'files/inbox'];
    const keys = (await owner.get('/keys')).items.map(({ id }) => id);
    return [keys, ...(await Promise.all([...lists, `uploads/${ids.uploads}`].map((path) => owner.get(`/${path}`))))];
  };
  const before = await snapshot();
  const stranger = await server.tenant();
  const reads = tenantRoutes.filter((route) => route.startsWith('GET'));
  const namesOneItem = (route) => /:(name|id|path)/.test(route);
  // These come first, because the stranger's own audit log will later hold the names that they try.
  for (const route of reads.filter((each) => !namesOneItem(each)))
    expect(JSON.stringify((await callRoute(stranger, route)).body), route).not.toContain(marker);
  // This route answers for any name, since an editor opens a job that does not exist yet.
  const draftOrLive = 'GET /jobs/:name/draft-or-live';
  expect((await callRoute(stranger, draftOrLive)).body).toEqual({});
  for (const route of reads.filter((each) => namesOneItem(each) && each !== draftOrLive))
    expect([400, 404, 422], route).toContain((await callRoute(stranger, route)).status);
  await collectStatuses(stranger, tenantRoutes);
  const actors = (await stranger.get('/audit')).items.map(({ key }) => key);
  expect(actors).not.toContain((await owner.get('/me')).key);
  expect(await snapshot()).toEqual(before);
});
