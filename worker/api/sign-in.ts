import { z } from 'zod';
import { forbidden } from '../../core/access/rights.ts';
import { Fault, type FaultDetails } from '../../core/fault.ts';
import type { FaultCode } from '../../core/fault-codes.ts';
import { parse } from '../../core/model/parse.ts';
import { newPassword } from '../../core/model/sign-in.ts';
import { listUserTenants, markJoined } from '../directory/memberships.ts';
import { createTenantForUser } from '../directory/tenants.ts';
import { mailTransport } from '../notifications/mail.ts';
import { requireInvitation } from '../sign-in/invitations.ts';
import {
  confirmAddress,
  findUser,
  hasProvider,
  isSignUpOpen,
  reserveAddress,
  revokeResetLinks,
} from '../sign-in/people.ts';
import { throttle, throttleGuess } from '../sign-in/throttle.ts';
import { currentSession, loadAuth, loadOpenIdAuth, signedOutFault } from './access/sessions.ts';
import type { ApiContext } from './context.ts';
import type { Handlers, Input } from './handlers.ts';

const maxTenantsPerUser = 10;

const libraryErrors: Record<string, [code: FaultCode, message: string, status: FaultDetails['status']]> = {
  INVALID_EMAIL_OR_PASSWORD: ['wrong-password', 'The address or the password is wrong.', 401],
  INVALID_PASSWORD: ['wrong-password', 'That is not your current password.', 400],
  CREDENTIAL_ACCOUNT_NOT_FOUND: [
    'wrong-password',
    'You have no password yet. To choose one, sign out and press "Forgot your password?".',
    400,
  ],
  INVALID_TOKEN: ['invalid-token', 'This link has been used or has expired. Ask for a new one.', 400],
  PROVIDER_NOT_FOUND: ['provider-unavailable', 'The sign-in provider is not responding.', 502],
};

function throwAsFault(error: Error & { statusCode?: number; body?: { code?: string } }): never {
  if (error.statusCode === undefined || error.statusCode >= 500) throw error;
  const [code, message, status] = libraryErrors[error.body?.code ?? ''] ?? ['sign-in-refused', error.message, 400];
  throw new Fault(code, message, { status, cause: error });
}

const libraryRequest = (c: ApiContext) => ({ headers: c.req.raw.headers, returnHeaders: true as const });

/** Copies the cookies that the sign-in library sets to the response. */
async function withCookies<Result>(c: ApiContext, call: Promise<{ headers: Headers; response: Result }>) {
  const { headers, response } = await call.catch(throwAsFault);
  for (const cookie of headers.getSetCookie()) c.header('set-cookie', cookie, { append: true });
  return response;
}

const clientIp = (c: ApiContext) => c.req.header('cf-connecting-ip');

async function signIn(c: ApiContext, body: { email: string; password: string }) {
  const { api } = await loadAuth(c.env);
  await throttleGuess(c.env, body.email, clientIp(c), () =>
    withCookies(c, api.signInEmail({ ...libraryRequest(c), body })),
  );
}

/** The email is sent after the response, so neither status nor timing reveals whether the address has an account. */
async function sendPasswordLink(c: ApiContext, email: string, prepare?: () => Promise<void>) {
  await throttle(c.env, { [`mail ${email}`]: 5, [`mail from ${clientIp(c)}`]: 100 });
  await prepare?.();
  const { api } = await loadAuth(c.env);
  c.executionCtx.waitUntil(api.requestPasswordReset({ body: { email } }));
}

async function join(c: ApiContext, { body: { token, name, password } }: Input<'POST /auth/join'>) {
  const { email, tenant, mailed } = await requireInvitation(c.env, token);
  if (password === undefined) {
    if ((await currentSession(c))?.user.email !== email) throw signedOutFault();
  } else if (await findUser(c.env, { email })) await signIn(c, { email, password });
  else {
    const body = { email, name: name || email, ...parse(z.object({ password: newPassword }), { password }) };
    await withCookies(c, (await loadAuth(c.env)).api.signUpEmail({ ...libraryRequest(c), body }));
  }
  if (mailed) await confirmAddress(c.env, email);
  await markJoined(c.env, tenant.id, email);
  c.set('repliesAbout', tenant.id);
  return { tenant };
}

async function signedInUser(c: ApiContext) {
  const found = await currentSession(c);
  if (!found) throw signedOutFault();
  return found.user;
}

function requireOpenSignUp(c: ApiContext) {
  if (!isSignUpOpen(c.env)) throw forbidden('Sign-up is closed. Ask an admin of your workspace for an invitation.');
}

function requireProvider(c: ApiContext) {
  if (!hasProvider(c.env)) throw new Fault('not-found', 'The operator has set no sign-in provider.', { status: 404 });
  return loadOpenIdAuth(c.env);
}

export const signInHandlers = {
  async 'GET /auth/session'(c) {
    const user = (await currentSession(c))?.user;
    return {
      user: user ? { email: user.email, name: user.name } : null,
      tenants: user ? (await listUserTenants(c.env, user)).map(({ id, name }) => ({ id, name })) : [],
      signUp: isSignUpOpen(c.env),
      oidc: hasProvider(c.env),
      mail: mailTransport(c.env) !== 'mailbox',
    };
  },
  'POST /auth/sign-in': (c, { body }) => signIn(c, body),
  async 'POST /auth/sign-out'(c) {
    await withCookies(c, (await loadAuth(c.env)).api.signOut(libraryRequest(c)));
  },
  'POST /auth/forgot-password': (c, { body }) => sendPasswordLink(c, body.email),
  async 'POST /auth/reset-password'(c, { body: { token, password } }) {
    await (await loadAuth(c.env)).api.resetPassword({ body: { token, newPassword: password } }).catch(throwAsFault);
  },
  async 'POST /auth/change-password'(c, { body: { current, password } }) {
    const { id, email } = await signedInUser(c);
    const body = { currentPassword: current, newPassword: password, revokeOtherSessions: true };
    const { api } = await loadAuth(c.env);
    await throttleGuess(c.env, email, clientIp(c), () =>
      withCookies(c, api.changePassword({ ...libraryRequest(c), body })),
    );
    await revokeResetLinks(c.env, id);
  },
  async 'POST /auth/invitation'(c, { body }) {
    const { email, tenant } = await requireInvitation(c.env, body.token);
    return { email, tenant, hasAccount: (await findUser(c.env, { email })) !== undefined };
  },
  'POST /auth/join': join,
  'POST /auth/sign-up'(c, { body: { email } }) {
    requireOpenSignUp(c);
    return sendPasswordLink(c, email, () => reserveAddress(c.env, email));
  },
  async 'POST /auth/tenants'(c, { body: settings }) {
    requireOpenSignUp(c);
    const user = await signedInUser(c);
    if ((await listUserTenants(c.env, user)).length >= maxTenantsPerUser)
      throw forbidden(`You are in ${maxTenantsPerUser} workspaces. Ask the operator for another.`);
    const id = await createTenantForUser(c.env, settings, user.email);
    c.set('repliesAbout', id);
    return { id };
  },
  async 'POST /auth/oidc'(c, { body: { returnTo = '/' } }) {
    await throttle(c.env, { [`provider from ${clientIp(c)}`]: 1000 });
    const body = { provider: 'oidc', callbackURL: returnTo, errorCallbackURL: returnTo, disableRedirect: true };
    const { url } = await withCookies(c, (await requireProvider(c)).api.signInSocial({ ...libraryRequest(c), body }));
    return { url };
  },
  'GET /auth/callback/oidc': async (c) => (await requireProvider(c)).handler(c.req.raw),
} satisfies Handlers;
