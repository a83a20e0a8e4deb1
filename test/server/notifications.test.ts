import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { quickJob } from '../support/access.ts';
import { until } from '../support/api-client.ts';
import { webServer } from '../support/loopback.ts';
import { failingJob, hostileText, settledDeliveries } from '../support/notifications.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile({ allowHosts: ['127.0.0.1'] });

const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;
const team = [{ on: 'errors', email: 'team@example.com' }];
const respondWith = (status, body?, headers?) => (response) => response.writeHead(status, headers).end(body);

/** Creates a tenant whose job "nightly" fails and notifies the connection "ops". The last response is repeated. */
async function setUp(type, responses, cause = 'missing.csv') {
  const web = await webServer();
  onTestFinished(web.close);
  web.routes.set('*', (response, request) => {
    request.at = Date.now();
    (responses[web.requests.length - 1] ?? responses.at(-1))(response, request);
  });
  const token = randomBytes(12).toString('hex');
  const connection = {
    type,
    webhookUrl: `${web.url}/services/T1/${token}?sig=${token}-signature`,
    ...(type === 'webhook' && { signingSecret: newSecret() }),
  };
  const t = await server.tenant();
  await t.put('/connections/ops', connection);
  await t.put('/jobs/nightly', failingJob(cause, [{ on: 'errors', connection: 'ops' }]));
  return { t, web, token, connection };
}

describe('email', () => {
  test('a job saves with an address that is no member, and the log says why it gets nothing', async () => {
    const t = await server.tenant();
    await t.put('/jobs/nightly', failingJob('missing.csv', team));
    const run = await t.run('nightly');
    const [refused] = await settledDeliveries(t);
    expect(refused).toMatchObject({ runId: run.id, state: 'refused', reason: 'not-a-member', attempts: [] });
    expect(refused.message).toContain('team@example.com is not a member');
    expect((await t.get('/mailbox')).items).toEqual([]);

    await t.put('/members/Team@Example.com', { role: 'viewer' });
    await t.post(`/deliveries/${refused.id}/retry`);
    expect(await settledDeliveries(t)).toMatchObject([{ id: refused.id, state: 'delivered' }]);
    expect((await t.send('POST', `/deliveries/${refused.id}/retry`)).status).toBe(409);
  });

  test("with no transport, mail is in its tenant's mailbox and the operator's, and in no other", async () => {
    const [t, other] = [await server.tenant(), await server.tenant()];
    await t.put('/members/team@example.com', { role: 'viewer' });
    await t.put('/jobs/nightly', failingJob('missing.csv', team));
    const run = await t.run('nightly');
    await settledDeliveries(t);
    const { transport, items } = await t.get('/mailbox');
    expect([transport, items.length]).toEqual(['mailbox', 1]);
    expect(items[0]).toMatchObject({
      to: 'team@example.com',
      subject: 'nightly failed',
      paragraphs: [run.message, expect.any(String)],
      excerpt: (await t.get(`/runs/${run.id}/log`)).trimEnd(),
      link: { url: `${server.url}/runs/${run.id}?workspace=${t.id}` },
    });
    expect((await server.operator.get('/operator/mailbox')).items).toContainEqual(items[0]);
    expect((await other.get('/mailbox')).items).toEqual([]);
    expect((await other.get('/deliveries')).items).toEqual([]);
  });
});

describe('Standard Webhooks', () => {
  test('the reference verifier accepts each attempt, and the id and the body stay the same', async () => {
    const { t, web, connection } = await setUp('webhook', [respondWith(400), respondWith(204)], 'größe.csv');
    const run = await t.run('nightly');
    const [delivery] = await settledDeliveries(t);
    const [first, second] = web.requests.map(({ body, headers }) =>
      new Webhook(connection.signingSecret).verify(body, headers),
    );
    expect(first).toMatchObject({
      type: 'job.failed',
      data: { job: 'nightly', runId: run.id, state: 'error', reason: run.reason, message: run.message },
    });
    expect(first.data.log).toContain('Ended as error');
    expect(second).toEqual(first);
    expect(web.requests.map(({ headers }) => headers['webhook-id'])).toEqual([delivery.id, delivery.id]);
    expect(new Set(web.requests.map(({ headers }) => headers['webhook-timestamp'])).size).toBe(2);
    expect(delivery.attempts.map(({ code }) => code)).toEqual(['request-refused', 'delivered']);
  });

  test('during a rotation both secrets verify, and no other does', async () => {
    const { t, web, connection } = await setUp('webhook', [respondWith(200)]);
    const rotated = { ...connection, signingSecret: newSecret(), previousSigningSecret: connection.signingSecret };
    await t.put('/connections/ops', rotated);
    await t.post('/connections/ops/test');
    const verify = (secret) => new Webhook(secret).verify(web.requests[0].body, web.requests[0].headers);
    for (const secret of [rotated.signingSecret, rotated.previousSigningSecret])
      expect(verify(secret).type).toBe('connection.tested');
    expect(() => verify(newSecret())).toThrow('No matching signature');
  });

  test('a redirect is a failure, and is not followed', async () => {
    const { t, web } = await setUp('webhook', [respondWith(307, '', { location: '/elsewhere' })]);
    expect((await t.send('POST', '/connections/ops/test')).body.detail).toContain('307');
    expect(web.requests).toHaveLength(1);
  });

  test('410 disables the endpoint until its connection is saved again', async () => {
    const { t, web } = await setUp('webhook', [respondWith(410), respondWith(200)]);
    await t.run('nightly');
    await t.run('nightly');
    await settledDeliveries(t, 2);
    await t.put('/connections/ops', await t.get('/connections/ops'));
    await t.run('nightly');
    expect((await settledDeliveries(t, 3)).map(({ state, reason }) => [state, reason])).toEqual([
      ['failed', 'request-refused'],
      ['refused', 'endpoint-disabled'],
      ['delivered', undefined],
    ]);
    expect(web.requests).toHaveLength(2);
  });

  test('a delivery that is waiting outlives a hard kill', async () => {
    let isUp = false;
    const { t } = await setUp('webhook', [(response) => response.writeHead(isUp ? 200 : 500).end()]);
    await t.run('nightly');
    await until(async () => (await t.get('/deliveries')).items[0].attempts.length);
    await server.kill();
    isUp = true;
    await server.restart();
    expect(await settledDeliveries(t)).toMatchObject([{ state: 'delivered' }]);
  });
});

describe('Slack and Teams', () => {
  test("Slack is not called for as long as a 429 asks, and the user's markup is escaped", async () => {
    const { t, web } = await setUp(
      'slack',
      [respondWith(429, '', { 'retry-after': '2' }), respondWith(200, 'ok')],
      '<!channel>',
    );
    const run = await t.run('nightly');
    expect(await settledDeliveries(t)).toMatchObject([{ channel: 'slack', to: 'ops', state: 'delivered' }]);
    const [first, second] = web.requests;
    expect(second.at - first.at).toBeGreaterThanOrEqual(2000);
    expect(JSON.parse(second.body).text).toMatch(/^nightly failed: .*&lt;!channel&gt;/);
    expect(String(second.body).match(/<[^>]*>/g)).toEqual([
      `<${server.url}/runs/${run.id}?workspace=${t.id}|Open the run and its log>`,
    ]);
  });

  test.each([
    ['slack', 404, 'channel_not_found'],
    ['slack', 200, 'A web page'],
    ['teams', 400, 'WorkflowTriggerIsNotEnabled'],
  ])('a response from %s with %i %s is final, and the run stays a success', async (type, status, said) => {
    const { t } = await setUp(type, [respondWith(status, said)]);
    await t.put('/jobs/nightly', { ...quickJob, notifications: [{ on: 'success', connection: 'ops' }] });
    const run = await t.run('nightly');
    const [{ state, message, attempts }] = await settledDeliveries(t);
    expect([state, attempts.length]).toEqual(['failed', 1]);
    expect(message).toContain(`${status}: ${said}`);
    expect(await t.get(`/runs/${run.id}`)).toEqual({ ...run, state: 'success' });
  });

  test('Teams gets a card, again after a 500', async () => {
    const { t, web } = await setUp('teams', [respondWith(500), respondWith(202)], hostileText.slice(0, 25));
    const run = await t.run('nightly');
    expect(await settledDeliveries(t)).toMatchObject([{ state: 'delivered', message: 'Teams answered 202.' }]);
    const { type, attachments } = JSON.parse(web.requests[1].body);
    expect([type, attachments[0].contentType]).toEqual(['message', 'application/vnd.microsoft.card.adaptive']);
    const { body, actions } = attachments[0].content;
    expect(body.slice(0, 2).map(({ inlines }) => inlines[0].text)).toEqual(['nightly failed', run.message]);
    expect(actions[0].url).toBe(`${server.url}/runs/${run.id}?workspace=${t.id}`);
  });
});

describe('definitions', () => {
  test('no URL or signing secret is shown or stored, even when the endpoint repeats it', async () => {
    const echo = (response, { path, query }) => response.writeHead(410).end(`Cannot POST ${path}?${query}`);
    const { t, web, token, connection } = await setUp('webhook', [echo]);
    const saved = await t.get('/connections/ops');
    expect(saved).toEqual({ type: 'webhook', webhookUrl: '********', signingSecret: '********' });
    await t.put('/connections/ops', saved);
    const run = await t.run('nightly');
    expect((await settledDeliveries(t))[0].message).toContain('Cannot POST');
    expect(web.requests[0].path).toContain(token);

    const paths = ['/deliveries', '/connections', '/jobs/nightly', '/audit', `/runs/${run.id}/snapshot`];
    const shown = await Promise.all(paths.map((path) => t.get(path)));
    shown.push((await t.send('POST', '/connections/ops/test')).body);
    const files = readdirSync(server.data, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
    const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'));
    for (const secret of [token, connection.signingSecret.slice(6)])
      expect([JSON.stringify(shown), ...stored].filter((text) => text.includes(secret)).length).toBe(0);
    expect(stored.some((text) => text.includes('Cannot POST'))).toBe(true);
  });

  test('a connection that a job or the usage warning notifies cannot be deleted', async () => {
    const { t } = await setUp('slack', []);
    const recipients = [{ connection: 'ops' }];
    await t.put('/usage/notifications', { recipients });
    expect(await t.get('/usage/notifications')).toEqual({ recipients });
    const { status, body } = await t.send('DELETE', '/connections/ops');
    expect([status, body.detail]).toEqual([409, expect.stringMatching(/job "nightly".*warning "usage"/)]);
  });

  test.each([
    [[...team, { on: 'errors', email: 'TEAM@example.com' }], 'notifications[1].email: "TEAM@example.com" is already'],
    [[{ on: 'errors' }], 'Give either an email or a connection'],
    [[{ on: 'errors', email: 'a@example.com\r\nBcc: b@example.com' }], 'not an email address'],
    [[{ on: 'errors', connection: 'inbox' }], 'no Slack, Teams or webhook connection named "inbox"'],
  ])('a job with the notifications %j is refused', async (notifications, cause) => {
    const { status, body } = await (await server.tenant()).send('PUT', '/jobs/j', { ...quickJob, notifications });
    expect([status, body.detail]).toEqual([422, expect.stringContaining(cause)]);
  });

  test.each([
    [{ type: 'slack', webhookUrl: 'https://hooks.slack.com/triggers/T1/1/abc' }, 'starts a Slack workflow'],
    [{ type: 'teams', webhookUrl: 'https://acme.webhook.office.com/webhookb2/abc' }, 'retired'],
    [{ type: 'slack', webhookUrl: '********' }, 'enter this secret itself'],
    [{ type: 'slack', webhookUrl: 'hooks.slack.com' }, 'Give a URL'],
    [{ type: 'webhook', webhookUrl: 'https://example.com', signingSecret: 'whsec_c2hvcnQ=' }, '24 to 64'],
  ])('the connection %j is refused', async (connection, cause) => {
    const { status, body } = await (await server.tenant()).send('PUT', '/connections/ops', connection);
    expect([status, body.detail]).toEqual([422, expect.stringContaining(cause)]);
  });
});
