import { afterAll, expect, onTestFinished, test } from 'vitest';
import { until } from '../support/api-client.ts';
import { cookieClient, extractToken } from '../support/cookie-client.ts';
import { faultyProxy } from '../support/loopback.ts';
import { mailLogin as login, startMailServer } from '../support/mail-server.ts';
import { failingJob, settledDeliveries } from '../support/notifications.ts';
import { startServer } from '../support/server.ts';

const { ports, received, serverOptions, close } = await startMailServer();
afterAll(close);

async function failFor(smtpUrl, addresses, settings = {}) {
  const server = await startServer(serverOptions(smtpUrl));
  onTestFinished(() => server.stop());
  const t = await server.tenant(settings);
  for (const address of addresses) await t.put(`/members/${address}`, { role: 'viewer' });
  const notifications = addresses.map((email) => ({ on: 'errors', email }));
  await t.put('/jobs/Umsätze', failingJob('<b>größe & co.csv', notifications));
  return { t, server, run: await t.run('Umsätze') };
}

const firstAttempt = (t) => until(async () => (await t.get('/deliveries')).items[0]?.attempts[0]);

test.each([
  ['starttls', `smtp://${login}@localhost:${ports.starttls}`, true],
  ['tls', `smtps://${login}@localhost:${ports.tls}`, true],
  ['relay', `smtp://127.0.0.1:${ports.plain}`, false],
])('a failure notification arrives by %s with its cause, its log and a link', async (way, smtpUrl, encrypted) => {
  const address = `${way}@example.com`;
  const { t, server, run } = await failFor(smtpUrl, [address]);
  expect(await firstAttempt(t)).toMatchObject({ code: 'delivered' });
  const [mail, ...others] = received(address);
  expect(others).toEqual([]);
  expect(mail).toMatchObject({
    encrypted,
    headers: { from: 'millrace@example.com', to: address, subject: 'Umsätze failed' },
  });
  for (const part of [run.message, 'Ended as error', `${server.url}/runs/${run.id}`]) expect(mail.text).toContain(part);
  expect(mail.html).toContain('&lt;b&gt;größe &amp; co.csv');
  expect(mail.html).not.toContain('<b>');
  expect(await t.get('/mailbox')).toMatchObject({ transport: 'smtp', items: [] });
});

test('a 4xx is retried and a 5xx is not, and neither holds up other mail', async () => {
  const addresses = ['busy@example.com', 'unknown@example.com', 'other@example.com'];
  const { t } = await failFor(`smtp://127.0.0.1:${ports.plain}`, addresses);
  const log = await settledDeliveries(t, 3);
  expect(log.map(({ state, attempts }) => [state, attempts.length])).toEqual([
    ['delivered', 2],
    ['failed', 1],
    ['delivered', 1],
  ]);
  expect(log[1].message).toContain('550 No such user');
  expect(addresses.map((address) => received(address).length)).toEqual([1, 0, 1]);
});

test('a connection that drops in the middle of a mail is retried', async () => {
  const link = await faultyProxy(ports.plain);
  onTestFinished(link.close);
  link.cut = (bytes) => link.cuts === 0 && bytes.includes('Subject:');
  const { t } = await failFor(`smtp://127.0.0.1:${link.port}`, ['cut@example.com']);
  const [{ attempts }] = await settledDeliveries(t);
  expect(attempts.map(({ code }) => code)).toEqual(['unreachable', 'delivered']);
  expect(received('cut@example.com')).toHaveLength(1);
});

test.each([
  ['a wrong password', `smtp://tester%40example.com:wrong-horse@localhost:${ports.starttls}`, /535/],
  ['a password with no TLS', `smtp://${login}@127.0.0.1:${ports.plain}`, /STARTTLS/],
  ['a certificate for another name', `smtps://${login}@127.0.0.1:${ports.tls}`, /could not be reached/],
])('nothing is sent with %s', async (_, smtpUrl, cause) => {
  const { t } = await failFor(smtpUrl, ['never@example.com']);
  const { message } = await firstAttempt(t);
  expect(message).toMatch(cause);
  expect(message).not.toContain('horse');
  expect(received('never@example.com')).toEqual([]);
});

test('a hostile workspace name adds no header and no recipient', async () => {
  const name = 'A\r\nBcc: spy@example.com\r\n\r\n=?utf-8?q?x=0D=0A?=';
  const { t } = await failFor(`smtp://127.0.0.1:${ports.plain}`, [], { name, guardrails: { daily: 2 } });
  await t.put('/members/boss@example.com', { role: 'admin' });
  await t.run('Umsätze');
  await t.put('/jobs/other', failingJob('x'));
  await t.run('other');
  await settledDeliveries(t);
  const [{ headers, recipients }] = received('boss@example.com');
  expect(recipients).toEqual(['boss@example.com']);
  expect(headers.bcc).toBeUndefined();
  expect(headers.subject).toBe('A Bcc: spy@example.com = ?utf-8?q?x=0D=0A?= has used 100% of its daily runs');
});

test('an invitation that is mailed is not shown to the inviter, and verifies the address', async () => {
  const address = 'invited@example.com';
  const { t, server } = await failFor(`smtp://127.0.0.1:${ports.plain}`, [], { name: 'A\r\nBcc: x@example.com' });
  const other = await server.tenant();
  for (const tenant of [t, other]) await tenant.put(`/members/${address}`, { role: 'viewer' });
  expect(await t.post(`/members/${address}/invitation`)).toEqual({ mailed: true, expiresAt: expect.any(String) });
  const [{ recipients, text }] = await until(() => received(address).length > 0 && received(address));
  expect(recipients).toEqual([address]);
  const person = cookieClient(server.url);
  await person.auth('join', { token: extractToken(text), password: 'a long enough password' });
  expect((await person.session()).tenants).toHaveLength(2);
});
