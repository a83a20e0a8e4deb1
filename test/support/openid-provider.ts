// A real OpenID Connect provider on loopback, which signs in any name as NAME@example.com.

import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { listenOnFreePort } from './loopback.ts';

const client = { client_id: 'millrace', client_secret: 'a secret that only this test knows' };

/** Start Millrace with `serverOptions`, and then `register` its URL. Names that begin with "unverified" are so. */
export async function startOpenIdProvider() {
  const listener = createServer();
  const { url, port, close, reopen } = await listenOnFreePort(listener);
  const env = { OIDC_ISSUER: url, OIDC_CLIENT_ID: client.client_id, OIDC_CLIENT_SECRET: client.client_secret };

  function register(serverUrl) {
    const provider = new Provider(url, {
      clients: [{ ...client, redirect_uris: [`${serverUrl}/api/v1/auth/callback/oidc`] }],
      claims: { email: ['email', 'email_verified'], profile: ['name'] },
      pkce: { required: () => true },
      findAccount: (_, id) => ({
        accountId: id,
        claims: () => ({ sub: id, email: `${id}@example.com`, email_verified: !id.startsWith('unverified') }),
      }),
    });
    // The provider's own pages import a web font, which a test's browser must not fetch.
    provider.use(async (context, next) => {
      await next();
      if (typeof context.body === 'string') context.body = context.body.replace(/@import url\(.*?\);/g, '');
    });
    listener.on('request', provider.callback());
  }

  return { url, register, close, reopen, serverOptions: { allowHosts: [`127.0.0.1:${port}`], env } };
}
