// Helpers for tests that sign in as a person, with a session cookie instead of an API key.

import { apiClient, until } from './api-client.ts';

export const password = 'a long enough password';

/** Returns a client that sends requests as the portal does: it keeps cookies, and has no key. */
export function cookieClient(url) {
  const jar = new Map();
  const cookie = () => [...jar].map((pair) => pair.join('=')).join('; ');

  function keep(headers) {
    for (const line of headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
  }

  async function send(method, path, body?, headers = {}) {
    const own = { cookie: cookie(), origin: url, 'millrace-client': 'portal' };
    const response = await apiClient(url).send(method, path, body, { ...own, ...headers });
    keep(response.headers);
    return response;
  }

  return {
    cookie,
    keep,
    auth: (action, body?) => send('POST', `/auth/${action}`, body),
    session: async () => (await send('GET', '/auth/session')).body,
    in: (tenant, method, path, body?, headers = {}) =>
      send(method, path, body, { 'millrace-tenant': tenant.id, ...headers }),
  };
}

export const extractToken = (text) => /#token=(\S+)/.exec(text)[1];

export async function invitationToken(tenant, email, rights = { role: 'editor' }) {
  await tenant.put(`/members/${email}`, rights);
  return extractToken((await tenant.post(`/members/${email}/invitation`)).link);
}

/** Invites a person, accepts the invitation, and returns their signed-in client. */
export async function inviteAndSignIn(tenant, email, rights?) {
  const person = cookieClient(tenant.url);
  const { status } = await person.auth('join', { token: await invitationToken(tenant, email, rights), password });
  if (status !== 200) throw new Error(`Joining gave ${status}.`);
  return person;
}

/** The password reset links in the operator's mailbox for an address, newest first. */
export const resetTokens = async (server, email) =>
  (await server.operator.get('/operator/mailbox')).items
    .filter(({ to, link }) => to === email && link.url.includes('/reset-password'))
    .map(({ link }) => extractToken(link.url));

export const mailedToken = (server, email) => until(async () => (await resetTokens(server, email))[0]);
