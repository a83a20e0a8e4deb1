import { beforeAll, expect, test } from 'vitest';
import { clientWithRole, quickJob } from '../../support/access.ts';
import { apiClient, until } from '../../support/api-client.ts';
import { cookieClient, extractToken, mailedToken, password } from '../../support/cookie-client.ts';
import { openApiChecker } from '../../support/openapi-checker.ts';
import { serverForFile } from '../../support/shared-server.ts';

// Calls each route at least once, and validates the requests and responses against the served OpenAPI document.

const server = serverForFile({ env: { SIGN_UP: 'open' } });
let checker;

beforeAll(async () => {
  checker = openApiChecker(await (await fetch(`${server.url}/openapi.json`)).json());
});

async function workspace() {
  const t = await server.tenant({ guardrails: { daily: 1000 } });
  return { t, call: checker.checked(t) };
}

const orders = 'id,day,town,total\n1,2027-01-01,Oslo,1.50\n2,2027-01-01,oslo,\n3,2027-01-02,Lima,4.25\n';
const lens = { type: 'lens', name: 'all' };
const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: '{date}.csv' } };

test('datasets, uploads and files', async () => {
  const { call } = await workspace();
  await call('POST /previews/file?filename=a.csv&columnTypes=town:integer', orders);
  await call('POST /datasets/orders/versions?filename=a.csv&dateColumn=day&tag=first&description=Orders', orders);
  const { id } = await call('POST /uploads', { filename: 'b.csv' });
  const changed = orders.replace('4.25', '5.00');
  await call(`PUT /uploads/${id}/parts/1`, changed);
  await call(`GET /uploads/${id}`);
  await call(`POST /datasets/orders/versions/check?upload=${id}&size=${changed.length}`);
  await call(`POST /datasets/orders/versions?upload=${id}&size=${changed.length}`);
  await call(`DELETE /uploads/${(await call('POST /uploads', { filename: 'c.csv' })).id}`);
  await call('PATCH /datasets/orders', { retention: { versions: 10 } });
  await call('PUT /files/inbox/in/a.csv', orders);
  await call('PUT /files/inbox/in/a.csv', orders);
  await call('POST /previews/file?connection=inbox&path=in/*.csv');
  const manual = { from: { connection: 'inbox', path: 'in/a.csv' }, parse: { separator: ',' }, mode: 'add-new-only' };
  await call('POST /datasets/manual/imports', manual, { status: 201 });
  await call('POST /datasets/manual/imports', manual, { status: 200 });
  for (const view of [
    'rows',
    'versions',
    'lineage',
    'profile',
    'compare?identifiers=id',
    'rejects',
    'download?format=json',
    'snapshot',
  ])
    await call(`GET /datasets/orders/${view}`);
  for (const path of ['datasets', 'datasets/orders?version=1', 'files/inbox', 'files/inbox/in/a.csv', 'storage'])
    await call(`GET /${path}`);
  await call('GET /connections/inbox/browse?path=in');
  await call('POST /connections/inbox/test');
  await call('POST /datasets/orders/restore', { version: 1 });
  await call('DELETE /datasets/orders/rejects');
  await call('DELETE /datasets/orders/loads/key');
  await call('DELETE /files/inbox/in/a.csv');
  await call('PUT /folders/inbox/in');
  await call('DELETE /folders/inbox/in');
  await call('DELETE /datasets/orders');
  await call('POST /storage/clean-up');
  await call('GET /datasets/orders', undefined, { status: 404 });
});

test('named definitions', async () => {
  const { call } = await workspace();
  const definitions = {
    calendars: { holidays: ['2027-12-25'] },
    environments: { preferences: { timeout: '1h' } },
    connections: { type: 'sftp', host: 'files.example.com', user: 'u', password: 'p' },
    events: { connection: 'inbox', path: '*.csv' },
    'service-accounts': { role: 'editor', connections: { use: [] } },
    projects: { base: 'orders', steps: [lens] },
    jobs: { ...quickJob, description: 'Daily', triggers: [{ daily: { at: '02:00' } }] },
  };
  for (const [kind, definition] of Object.entries(definitions)) {
    for (const status of [201, 200]) await call(`PUT /${kind}/one`, definition, { status });
    for (const path of ['', '/one', '/one?format=yaml']) await call(`GET /${kind}${path}`);
  }
  await call('POST /jobs/one/deactivate', { trigger: 0, reason: 'Holidays' });
  await call('POST /tenant/definitions/check', await call('GET /tenant/definitions'));
  await call('POST /tenant/definitions/test', { job: 'tried', definitions: { jobs: { tried: quickJob } } });
  await call('POST /jobs/one/reactivate', { trigger: 0 });
  await call('GET /service-accounts/setup/keys');
  await call('GET /usage/forecast');
  await call('POST /schedules/preview', { trigger: { cron: '0 2 * * *' }, after: '2027-01-01T00:00:00Z' });
  const invalid = { steps: { a: { type: 'expression', assignments: [{ variable: 'n', value: '1 +' }] } } };
  expect((await call('PUT /jobs/one', invalid, { status: 422 })).errors).toHaveLength(1);
  await call('POST /tenant/definitions/check', { jobs: { invalid } });
  await call('PUT /jobs/invalid/draft', { definition: invalid });
  await call('DELETE /jobs/invalid/draft');
  for (const kind of Object.keys(definitions)) await call(`DELETE /${kind}/one`);
});

test('projects', async () => {
  const { t, call } = await workspace();
  await t.upload('orders', orders);
  const steps = [{ type: 'lookup', dataset: 'orders', on: { id: 'id' } }, lens];
  await call('POST /projects/check', { base: 'orders', steps: [{ type: 'filter', keep: 'absent > 1' }, lens] });
  await call('PUT /projects/p/draft', { base: 'orders', steps });
  await call('GET /project-drafts');
  await call('POST /projects/p/draft/save');
  await call('POST /previews/project', { project: 'p', sampleRows: 2 });
  await call('POST /previews/clusters', { project: 'p', column: 'town' });
  await call('POST /previews/keys', { project: 'p', step: 0, dataset: 'orders' });
  const lenses = [{ lens: 'all', export: { connection: 'exports', path: 'all.csv' } }];
  await t.put('/jobs/j', { steps: { out: { type: 'publish', project: 'p', lenses } } });
  const run = await t.run('j');
  await call(`GET /runs/${run.id}/exports/all.csv`);
  await call(`GET /runs/${run.id}`);
  await call('GET /datasets/all/lineage');
  await call('POST /jobs/j/accept-schema');
  for (const view of ['draft', 'versions', 'versions/1']) await call(`GET /projects/p/${view}`);
  await call('PUT /projects/p/draft', {});
  await (await clientWithRole(t, 'editor')).delete('/projects/p/draft');
  await call('PUT /projects/p/draft', { steps: [] });
  await call('DELETE /projects/p/draft');
  const { items: earlier } = await call('GET /earlier-drafts/project/p');
  await call(`GET /earlier-drafts/project/p/${earlier[0].revision}`);
  await call('GET /lost-drafts');
  await call(`DELETE /lost-drafts/${earlier[0].revision}`);
  await call('POST /projects/p/publish', { lenses: [{ lens: 'all' }] });
  await call('DELETE /earlier-drafts/project/p');
  await call('GET /functions');
});

test('drafts, deployments, runs and backfills', async () => {
  const { t, call } = await workspace();
  const ended = async (...request) => call(`GET /runs/${(await call(...request)).id}?wait=50`);
  const dateRange = { from: '2027-01-01', to: '2027-01-01' };
  await t.put('/files/inbox/2027-01-01.csv', orders);
  const each = { type: 'for-each', items: [1], variable: 'item', ...quickJob };
  const definition = { steps: { load: { ...load, mode: 'replace-date-range' }, each } };
  await call('PUT /jobs/j/draft', { definition });
  await call('GET /jobs/j/draft');
  await call('GET /jobs/j/draft-or-live');
  await call('GET /drafts');
  const testRun = await ended('POST /jobs/j/runs', { kind: 'test', recordLimit: 2, dateRange });
  for (const view of ['previews', 'previews/orders']) await call(`GET /runs/${testRun.id}/${view}`);
  await ended(`POST /runs/${testRun.id}/test-again`, {});
  await ended('POST /jobs/j/deploy');
  const run = await ended('POST /jobs/j/runs', { dateRange }, { 'idempotency-key': 'once' });
  for (const view of ['log', 'snapshot', 'preferences', 'diff?step=load']) await call(`GET /runs/${run.id}/${view}`);
  await ended('POST /jobs/j/refresh', { dateRange });
  await ended('POST /datasets/orders/refresh', { dateRange });
  await ended('POST /jobs/j/versions/1/restore');
  for (const view of ['status', 'preferences', 'versions', 'versions/1']) await call(`GET /jobs/j/${view}`);
  for (const path of ['runs?state=success,error', 'jobs', 'usage', 'usage/time', 'metrics']) await call(`GET /${path}`);

  await t.put('/files/inbox/2027-01-01.csv', `${orders}${','.repeat(9)}stray\n`);
  const stopped = await ended('POST /jobs/j/runs', { dateRange });
  for (const view of ['rejects', 'retry']) await call(`GET /runs/${stopped.id}/${view}`);
  await ended(`POST /runs/${stopped.id}/remedy`, { remedy: 1 });
  await t.put('/files/inbox/2027-01-01.csv', orders);

  const asking = { ask: { type: 'wait', approval: true } };
  await t.put('/jobs/asks', { notifications: [{ on: 'errors', email: 'stranger@example.com' }], steps: asking });
  const first = await t.launch('asks');
  await call('GET /jobs/asks/status');
  await call('GET /approvals');
  await call(`POST /runs/${first.id}/reject`, { step: 'ask', comment: 'No' });
  const second = await call(`POST /runs/${first.id}/update-and-retry`);
  await call(`POST /runs/${second.id}/reject`, { step: 'ask' });
  await call(`POST /runs/${(await call(`POST /runs/${second.id}/retry`)).id}/approve`, { step: 'ask' });
  for (const view of ['', '/retry']) await call(`GET /runs/${first.id}${view}`);
  await t.put('/jobs/brief', quickJob);
  await t.delete('/jobs/brief');
  await call('GET /deleted-jobs');
  await call('GET /alerts');
  const [refused] = (await call('GET /deliveries')).items;
  await t.put('/members/stranger@example.com', { role: 'viewer' });
  await call(`POST /deliveries/${refused.id}/retry`);
  await until(async () => (await call('GET /deliveries')).items[0].state !== 'pending');
  await call('GET /mailbox');

  const days = { from: '2027-01-01', to: '2027-01-02' };
  await call('POST /jobs/j/backfills/preview', days);
  const backfill = await call('POST /jobs/asks/backfills', days);
  await call(`POST /runs/${backfill.runId}/cancel`);
  await call(`GET /backfills/${backfill.id}`);
  await call(`POST /backfills/${backfill.id}/resume`);
  await call(`POST /backfills/${backfill.id}/cancel`);
  await call(`POST /backfills/${backfill.id}/dismiss`);
  await call('GET /jobs/asks/backfills');

  const stream = { load: { type: 'import', dataset: 'clicks', stream: { every: '1s' } } };
  await t.put('/jobs/up', { preferences: { executionMode: 'always-up' }, steps: stream });
  await call('GET /jobs/up/runners');
  await call('POST /ingest/clicks', '{"id":1}');
  await t.delete('/jobs/up');
});

test('people and keys', async () => {
  const { t, call } = await workspace();
  await t.put('/jobs/j', quickJob);
  const key = await call('POST /keys', { name: 'CI', jobs: ['j'], expiresAt: '2099-01-01T00:00:00Z' });
  await call('POST /tokens', { key: key.id, secret: key.secret });
  await checker.checked(apiClient(server.url, key.secret))('GET /me');
  await call('GET /keys');
  await call(`DELETE /keys/${key.id}`);

  const [email, other] = ['first@example.com', 'second@example.com'];
  const person = cookieClient(server.url);
  const browse = checker.checked({ send: (...request) => person.in(t, ...request) });
  await call(`PUT /members/${email}`, { role: 'owner' });
  await call(`PUT /members/${other}`, { role: 'editor' });
  const token = extractToken((await call(`POST /members/${email}/invitation`)).link);
  await browse('POST /auth/invitation', { token });
  await browse('POST /auth/join', { token, password });
  await browse('GET /auth/session');
  await browse('POST /auth/tenants', { name: 'Own' });
  await browse('POST /auth/change-password', { current: password, password: `${password}!` });
  await call('POST /tenant/transfer', { to: email });
  await browse('POST /auth/sign-out');
  await browse('POST /auth/sign-up', { email: 'third@example.com' });
  await browse('POST /auth/reset-password', { token: await mailedToken(server, 'third@example.com'), password });
  await browse('POST /auth/sign-in', { email: 'third@example.com', password });
  await browse('POST /auth/forgot-password', { email });
  for (const path of ['members', `members/${email}`, 'audit', 'audit/actors', 'mailbox']) await call(`GET /${path}`);
  await call(`GET /members/${email}/holdings`);
  await call(`POST /members/${email}/transfer`, { to: other });
  await call(`DELETE /members/${other}`);
});

test('the workspace and its operator', async () => {
  const { t, call } = await workspace();
  await call('PATCH /tenant', { timeZone: 'Europe/Paris' });
  await call('POST /tenant/deactivate', { reason: 'Moving' });
  await call('POST /tenant/reactivate');
  await call('PUT /usage/notifications', { recipients: [] });
  await call('POST /live/tickets');
  for (const path of ['tenant', 'tenant/export', 'usage/notifications', 'health']) await call(`GET /${path}`);
  await call('POST /tenant/erase', { name: 'Test' });

  const operate = checker.checked(server.operator);
  const { id } = await operate('POST /tenants', { name: 'Other' });
  await operate(`PATCH /tenants/${id}`, { limits: { storageBytes: 1000 } });
  await operate(`POST /tenants/${id}/keys`);
  await operate('POST /tenants/reseal');
  for (const path of ['', `/${id}`, `/${id}/storage`, `/${id}/metrics`]) await operate(`GET /tenants${path}`);
  for (const path of ['mailbox', 'metrics', 'metrics/targets']) await operate(`GET /operator/${path}`);
  await operate(`DELETE /tenants/${id}`);
  await operate(`GET /tenants/${t.id}`, undefined, { status: 404 });
});

test('every route was called, except those that need a third party or Cloudflare itself', () => {
  expect(checker.unseen().sort()).toEqual([
    'GET /auth/callback/oidc',
    'GET /live',
    'POST /auth/oidc',
    'POST /callbacks/{tenant}/{run}/{token}',
    'POST /tenants/{id}/restore',
    'POST /webhooks/qlik/{tenant}/{connection}',
  ]);
});
