import { drizzleAdapter } from 'better-auth/adapters/drizzle';
import { APIError } from 'better-auth/api';
import { betterAuth } from 'better-auth/minimal';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import { drizzle } from 'drizzle-orm/d1';
import { basePath } from '../../core/api/route.ts';
import { passwordLength } from '../../core/model/sign-in.ts';
import { listUserTenants } from '../directory/memberships.ts';
import type { Env } from '../env.ts';
import { signingKey } from '../secrets/tokens.ts';
import { tenantClient } from '../tenant-client.ts';
import { confirmAddress, findUser, isSignUpOpen, mailPasswordLink, revokeResetLinks } from './people.ts';
import { account, session, user, verification } from './tables.ts';
import { forgetGuesses } from './throttle.ts';

const sessionSeconds = 7 * 86_400;

const forbidden = (code: string) => new APIError('FORBIDDEN', { code, message: code });

const openIdPlugin = (env: Env) =>
  genericOAuth({
    config: [
      {
        providerId: 'oidc',
        discoveryUrl: `${env.OIDC_ISSUER!.replace(/\/$/, '')}/.well-known/openid-configuration`,
        clientId: env.OIDC_CLIENT_ID!,
        clientSecret: env.OIDC_CLIENT_SECRET,
        authentication: 'basic',
        scopes: ['openid', 'email', 'profile'],
        requireIdTokenVerification: true,
        disableProviderLogout: true,
        mapProfileToUser: ({ name, email }) => ({ name: name || email || '' }),
      },
    ],
  });

/** An OpenID sign-in creates an account only for a verified address that is invited, unless sign-up is open. */
async function admitFromProvider(env: Env, { email, emailVerified }: { email: string; emailVerified: boolean }) {
  if (!emailVerified) throw forbidden('email_not_verified');
  if (!isSignUpOpen(env) && (await listUserTenants(env, { email, emailVerified })).length === 0)
    throw forbidden('not_invited');
}

async function closeSessionInTenants(env: Env, { id, userId }: { id: string; userId: string }) {
  const person = await findUser(env, { id: userId });
  for (const tenant of person ? await listUserTenants(env, person) : [])
    await tenantClient(env, tenant.id).sessions.close(id);
}

/** Configures better-auth. Only the OpenID callback goes to its own router. The API's routes call everything else. */
export const createAuth = (env: Env, withProvider: boolean) =>
  betterAuth({
    baseURL: env.PUBLIC_URL,
    basePath: `${basePath}/auth`,
    secret: signingKey(env, 'session'),
    database: drizzleAdapter(drizzle(env.DB), { provider: 'sqlite', schema: { user, session, account, verification } }),
    telemetry: { enabled: false },
    rateLimit: { enabled: false },
    logger: { disabled: !withProvider },
    onAPIError: { errorURL: '/' },
    session: { expiresIn: sessionSeconds, disableSessionRefresh: true },
    account: { encryptOAuthTokens: true },
    verification: { storeIdentifier: 'hashed' },
    advanced: { cookiePrefix: 'millrace', ipAddress: { ipAddressHeaders: ['cf-connecting-ip'] } },
    emailAndPassword: {
      enabled: true,
      minPasswordLength: passwordLength.min,
      maxPasswordLength: passwordLength.max,
      revokeSessionsOnPasswordReset: true,
      sendResetPassword: ({ user, token }) => mailPasswordLink(env, user.email, token),
      async onPasswordReset({ user }) {
        await Promise.all([
          revokeResetLinks(env, user.id),
          confirmAddress(env, user.email),
          forgetGuesses(env, user.email),
        ]);
      },
    },
    databaseHooks: {
      user: { create: { before: async (person) => (withProvider ? admitFromProvider(env, person) : undefined) } },
      session: { delete: { after: (ended) => closeSessionInTenants(env, ended) } },
    },
    plugins: withProvider ? [openIdPlugin(env)] : [],
  });
