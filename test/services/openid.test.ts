import { afterAll, beforeAll, expect, test } from 'vitest';
import { cookieClient, inviteAndSignIn } from '../support/cookie-client.ts';
import { startOpenIdProvider } from '../support/openid-provider.ts';
import { serverForFile } from '../support/shared-server.ts';

const provider = await startOpenIdProvider();
const server = serverForFile(provider.serverOptions);
beforeAll(() => provider.register(server.url));
afterAll(provider.close);

/** Goes through the provider's own login and consent forms, and returns the URL that it redirects back to. */
async function callbackFor(person, login) {
  const atProvider = cookieClient(server.url);
  let { url } = (await person.auth('oidc')).body;
  let body;
  while (!url.startsWith(server.url)) {
    const headers = { cookie: atProvider.cookie() };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    atProvider.keep(response.headers);
    const page = await response.text();
    const location = response.headers.get('location');
    body = location ? undefined : new URLSearchParams({ prompt: /name="prompt" value="(\w+)"/.exec(page)[1], login });
    url = new URL(location ?? url, url).href;
  }
  return url;
}

async function followCallback(person, url) {
  const { headers } = await fetch(url, { headers: { cookie: person.cookie() }, redirect: 'manual' });
  person.keep(headers);
  return new URL(headers.get('location'), server.url).searchParams.get('error');
}

async function signInAs(login) {
  const person = cookieClient(server.url);
  return { person, error: await followCallback(person, await callbackFor(person, login)) };
}

test('a member signs in through the provider, again and again, with no invitation', async () => {
  const t = await server.tenant();
  await t.put('/members/analyst@example.com', { role: 'operator' });
  for (const _ of [1, 2]) {
    const { person, error } = await signInAs('analyst');
    expect(error).toBeNull();
    expect((await person.in(t, 'GET', '/me')).body).toMatchObject({ name: 'analyst@example.com', role: 'operator' });
  }
  expect((await t.get('/audit?kind=sign-in')).items).toHaveLength(2);
});

test('a stranger, and an address that the provider has not verified, get no account', async () => {
  await (await server.tenant()).put('/members/unverified@example.com', { role: 'viewer' });
  for (const [login, reason] of [
    ['stranger', 'not_invited'],
    ['unverified', 'email_not_verified'],
  ]) {
    const { person, error } = await signInAs(login);
    expect([error, (await person.session()).user]).toEqual([reason, null]);
  }
});

test('the provider does not vouch for a password that somebody else may have set', async () => {
  await inviteAndSignIn(await server.tenant(), 'claimed@example.com');
  expect((await signInAs('claimed')).error).toBe('account_not_linked');
});

test('the callback works only in the browser that began the sign-in', async () => {
  await (await server.tenant()).put('/members/lured@example.com', { role: 'viewer' });
  const other = cookieClient(server.url);
  expect(await followCallback(other, await callbackFor(cookieClient(server.url), 'lured'))).toBe('state_mismatch');
  expect((await other.session()).user).toBeNull();
});

test('a sign-in returns only to a page of the portal', async () => {
  for (const returnTo of ['https://elsewhere.example', '//elsewhere.example', '/\\elsewhere.example'])
    expect((await cookieClient(server.url).auth('oidc', { returnTo })).status).toBe(422);
});
