import { describe, expect, test } from 'vitest';
import { clientWithRole, quickJob, statusOf } from '../support/access.ts';
import { apiClient, until } from '../support/api-client.ts';
import {
  cookieClient,
  extractToken,
  invitationToken,
  inviteAndSignIn,
  mailedToken,
  password,
  resetTokens,
} from '../support/cookie-client.ts';
import { serverForFile } from '../support/shared-server.ts';

let people = 0;
const newAddress = () => `person${++people}@example.com`;
const statusIn = async (person, ...request) => (await person.in(...request)).status;

describe('with sign-up closed', () => {
  const server = serverForFile();

  test('an invitation creates an account, once, with the role that was given', async () => {
    const t = await server.tenant({ name: 'Sales' });
    const email = newAddress();
    const token = await invitationToken(t, email, { role: 'viewer' });
    const person = cookieClient(server.url);
    const tenant = { id: t.id, name: 'Sales' };
    expect((await person.auth('invitation', { token })).body).toEqual({ email, tenant, hasAccount: false });
    expect((await person.auth('join', { token, password: 'short' })).body.detail).toContain('at least 12');
    const { headers } = await person.auth('join', { token, name: 'Analyst', password });
    expect(headers.get('set-cookie')).toMatch(/HttpOnly.*SameSite=Lax/);
    expect(await person.session()).toEqual({
      user: { email, name: 'Analyst' },
      tenants: [tenant],
      signUp: false,
      oidc: false,
      mail: false,
    });
    expect((await person.in(t, 'GET', '/me')).body).toMatchObject({ name: email, role: 'viewer' });
    expect(await statusIn(person, t, 'PUT', '/jobs/a', quickJob)).toBe(403);
    expect((await cookieClient(server.url).auth('join', { token, password })).body.code).toBe('invalid-token');
    expect(await statusOf(t, 'POST', `/members/${email}/invitation`)).toBe(409);
    expect((await t.get('/audit?kind=sign-in')).items).toMatchObject([{ actor: email, outcome: 'done' }]);
    expect((await t.get('/members')).items).toMatchObject([{ joined: true }]);
  });

  test('nobody can sign up or create a workspace', async () => {
    const person = await inviteAndSignIn(await server.tenant(), newAddress());
    expect((await person.auth('sign-up', { email: newAddress() })).status).toBe(403);
    expect((await person.auth('tenants', { name: 'Mine' })).status).toBe(403);
    expect((await person.auth('sign-up/email', { email: newAddress(), password, name: 'x' })).status).toBe(401);
  });

  test('a person belongs to several tenants, with a role in each, and to no other', async () => {
    const [a, b, other] = [await server.tenant(), await server.tenant(), await server.tenant()];
    const email = newAddress();
    const person = await inviteAndSignIn(a, email);
    expect((await person.auth('join', { token: await invitationToken(b, email, { role: 'admin' }) })).status).toBe(200);
    expect((await person.session()).tenants).toHaveLength(2);
    expect((await person.in(a, 'GET', '/me')).body.role).toBe('editor');
    expect((await person.in(b, 'GET', '/me')).body.role).toBe('admin');
    for (const tenant of [other, { id: 'made-up' }]) expect(await statusIn(person, tenant, 'GET', '/me')).toBe(401);
  });

  test("an admin who uses somebody else's invitation link gets nothing that is meant for that person", async () => {
    const [own, theirs] = [await server.tenant(), await server.tenant()];
    const email = newAddress();
    const squatter = await inviteAndSignIn(own, email);
    const token = await invitationToken(theirs, email);
    expect(await statusIn(squatter, theirs, 'GET', '/me')).toBe(401);
    const person = cookieClient(server.url);
    expect((await person.auth('join', { token, password: 'not the one that was set' })).status).toBe(401);
    expect((await person.auth('join', { token })).status).toBe(401);
  });

  test('a link that an admin has seen can never be used to join as an owner', async () => {
    const t = await server.tenant();
    const admin = await clientWithRole(t, 'admin');
    const email = newAddress();
    const token = await invitationToken(admin, email);
    await t.put(`/members/${email}`, { role: 'owner' });
    expect((await cookieClient(server.url).auth('join', { token, password })).status).toBe(400);
    expect(await statusOf(admin, 'POST', `/members/${email}/invitation`)).toBe(403);
    expect(extractToken((await t.post(`/members/${email}/invitation`)).link)).not.toBe(token);
  });

  test('with no mail server an invitation is in the mailbox, where only its sender sees the link', async () => {
    const t = await server.tenant();
    const [email, guest] = [newAddress(), newAddress()];
    const owner = await inviteAndSignIn(t, email, { role: 'owner' });
    const { secret } = (await owner.in(t, 'POST', '/keys', { name: 'Lesser', role: 'admin' })).body;
    await t.put(`/members/${guest}`, { role: 'owner' });
    const { link } = (await owner.in(t, 'POST', `/members/${guest}/invitation`)).body;
    expect((await owner.in(t, 'GET', '/mailbox')).body.items[0]).toMatchObject({ to: guest, link: { url: link } });
    for (const other of [t, apiClient(server.url, secret)]) {
      const [mail] = (await other.get('/mailbox')).items;
      expect(mail).toMatchObject({ to: guest, linkShownTo: email });
      expect(JSON.stringify(mail)).not.toContain(extractToken(link));
    }
  });

  test('a link stops working when the person who saw it loses their key or role', async () => {
    const t = await server.tenant();
    const [key, email] = [await clientWithRole(t, 'admin'), newAddress()];
    const admin = await inviteAndSignIn(t, email);
    await t.put(`/members/${email}`, { role: 'admin' });
    const guest = newAddress();
    await t.put(`/members/${guest}`, { role: 'viewer' });
    const { link } = (await admin.in(t, 'POST', `/members/${guest}/invitation`)).body;
    const tokens = [await invitationToken(key, newAddress()), extractToken(link)];
    const statuses = () =>
      Promise.all(tokens.map(async (token) => (await cookieClient(server.url).auth('invitation', { token })).status));
    expect(await statuses()).toEqual([200, 200]);
    await t.delete(`/keys/${key.keyId}`);
    await t.delete(`/members/${email}`);
    expect(await statuses()).toEqual([400, 400]);
  });

  test('a removed member and their keys lose access at once, while their jobs keep running', async () => {
    const t = await server.tenant();
    const email = newAddress();
    const person = await inviteAndSignIn(t, email);
    await person.in(t, 'PUT', '/jobs/nightly', quickJob);
    const key = apiClient(server.url, (await person.in(t, 'POST', '/keys', { name: 'Mine' })).body.secret);
    await key.get('/jobs');
    await t.delete(`/members/${email}`);
    expect(await statusIn(person, t, 'GET', '/jobs')).toBe(401);
    expect(await statusOf(key, 'GET', '/jobs')).toBe(401);
    expect((await person.session()).tenants).toEqual([]);
    expect((await t.run('nightly')).state).toBe('success');
  });

  test('a copy of the cookie stops working at once on sign-out', async () => {
    const t = await server.tenant();
    const person = await inviteAndSignIn(t, newAddress());
    const cookie = person.cookie();
    expect(await statusIn(person, t, 'GET', '/jobs')).toBe(200);
    await person.auth('sign-out');
    expect(await statusIn(person, t, 'GET', '/jobs', undefined, { cookie })).toBe(401);
  });

  test("another site's page can use neither the cookie nor the sign-in form", async () => {
    const t = await server.tenant();
    const email = newAddress();
    const person = await inviteAndSignIn(t, email);
    const origin = 'https://elsewhere.example';
    expect(await statusIn(person, t, 'PUT', '/jobs/a', quickJob, { origin })).toBe(403);
    const form = (path, body, headers?) =>
      apiClient(server.url).send('POST', path, body, { cookie: person.cookie(), ...headers });
    expect((await form('/keys', { name: 'x' })).status).toBe(401);
    expect((await form('/auth/sign-out', {})).status).toBe(403);
    expect((await form('/auth/sign-in', { email, password }, { origin, 'millrace-client': 'portal' })).status).toBe(
      403,
    );
    const preflight = await apiClient(server.url).send('OPTIONS', '/keys', undefined, { origin });
    expect(preflight.headers.has('access-control-allow-origin')).toBe(false);
  });

  test('a reset link works once, ends every session, and is in no mailbox of a tenant', async () => {
    const t = await server.tenant();
    const email = newAddress();
    const before = await inviteAndSignIn(t, email);
    expect(await statusIn(before, t, 'GET', '/me')).toBe(200);
    const person = cookieClient(server.url);
    for (const address of [newAddress(), email])
      expect((await person.auth('forgot-password', { email: address })).status).toBe(204);
    const reset = { token: await mailedToken(server, email), password: 'another long password' };
    expect((await t.get('/mailbox')).items.map(({ subject }) => subject)).toEqual(['Join "Test" on Millrace']);
    expect((await person.auth('reset-password', reset)).status).toBe(204);
    expect((await person.auth('reset-password', reset)).body.code).toBe('invalid-token');
    expect(await statusIn(before, t, 'GET', '/me')).toBe(401);
    expect((await person.auth('sign-in', { email, password })).body.code).toBe('wrong-password');
    expect((await person.auth('sign-in', { email: email.toUpperCase(), password: reset.password })).status).toBe(204);
    expect(await statusIn(person, t, 'GET', '/me')).toBe(200);
  });

  test('changing the password needs the current one, and ends the other sessions', async () => {
    const t = await server.tenant();
    const email = newAddress();
    const [person, elsewhere] = [await inviteAndSignIn(t, email), cookieClient(server.url)];
    await elsewhere.auth('sign-in', { email, password });
    expect(await statusIn(elsewhere, t, 'GET', '/me')).toBe(200);
    const change = (current) => person.auth('change-password', { current, password: 'another long password' });
    expect((await change('wrong')).body.code).toBe('wrong-password');
    expect((await change(password)).status).toBe(204);
    expect([await statusIn(person, t, 'GET', '/me'), await statusIn(elsewhere, t, 'GET', '/me')]).toEqual([200, 401]);
  });

  test.each(['reset', 'change'])('unused reset links are revoked by a %s of the password', async (how) => {
    const t = await server.tenant();
    const [email, other] = [newAddress(), newAddress()];
    const person = await inviteAndSignIn(t, email);
    await inviteAndSignIn(t, other);
    for (const address of [other, email, email, email]) await person.auth('forgot-password', { email: address });
    const [newest, ...older] = await until(async () => {
      const tokens = await resetTokens(server, email);
      return tokens.length === 3 && tokens;
    });
    const reset = (token) => person.auth('reset-password', { token, password: 'a password from a link' });
    const change = () => person.auth('change-password', { current: password, password: 'another long password' });
    expect((await (how === 'reset' ? reset(newest) : change())).status).toBe(204);
    for (const token of [newest, ...older]) expect((await reset(token)).body.code).toBe('invalid-token');
    expect((await reset(await mailedToken(server, other))).status).toBe(204);
  });

  test('a key that a signed-in person created outlasts their session', async () => {
    const t = await server.tenant();
    const person = await inviteAndSignIn(t, newAddress());
    const { secret } = (await person.in(t, 'POST', '/keys', { name: 'Mine' })).body;
    await person.auth('sign-out');
    expect(await statusOf(apiClient(server.url, secret), 'GET', '/me')).toBe(200);
  });

  test('the eleventh password attempt is rejected without being checked, until the password is reset', async () => {
    const email = newAddress();
    const person = await inviteAndSignIn(await server.tenant(), email);
    for (let guess = 0; guess < 10; guess++)
      expect((await person.auth('sign-in', { email, password: 'wrong' })).status).toBe(401);
    const { status, headers } = await person.auth('sign-in', { email, password });
    expect([status, headers.has('retry-after')]).toEqual([429, true]);
    await person.auth('forgot-password', { email });
    expect((await person.auth('sign-in', { email, password })).status).toBe(429);
    await person.auth('reset-password', { token: await mailedToken(server, email), password });
    expect((await person.auth('sign-in', { email, password })).status).toBe(204);
  });
});

describe('with sign-up open', () => {
  const server = serverForFile({ env: { SIGN_UP: 'open' } });

  test('a person confirms their address, creates workspaces until they are in 10, and enters those that list them', async () => {
    const email = newAddress();
    const t = await server.tenant();
    await t.put(`/members/${email}`, { role: 'viewer' });
    const person = cookieClient(server.url);
    await person.auth('sign-up', { email });
    expect((await person.auth('tenants', { name: 'Mine' })).status).toBe(401);
    await person.auth('reset-password', { token: await mailedToken(server, email), password });
    await person.auth('sign-in', { email, password });
    const own = (await person.auth('tenants', { name: 'Mine' })).body;
    expect((await person.in(own, 'GET', '/me')).body.role).toBe('owner');
    expect((await person.in(t, 'GET', '/me')).body.role).toBe('viewer');

    for (let count = 3; count <= 10; count++)
      expect((await person.auth('tenants', { name: 'More' })).body.id).toBeDefined();
    expect((await person.auth('tenants', { name: 'Eleventh' })).body.detail).toContain('You are in 10 workspaces');
  });
});
