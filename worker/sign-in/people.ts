import { eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/d1';
import { logEvent } from '../../durable-objects/service-log.ts';
import type { Env } from '../env.ts';
import { sendMail } from '../notifications/mail.ts';
import { user, verification } from './tables.ts';

export const isSignUpOpen = (env: Env) => env.SIGN_UP === 'open';
export const hasProvider = (env: Env) => Boolean(env.OIDC_ISSUER && env.OIDC_CLIENT_ID && env.OIDC_CLIENT_SECRET);

export const findUser = (env: Env, by: { id: string } | { email: string }) =>
  drizzle(env.DB)
    .select()
    .from(user)
    .where('id' in by ? eq(user.id, by.id) : eq(user.email, by.email))
    .get();

/** Creates an account with no password, which nobody can use until the link emailed to its address has set one. */
export async function reserveAddress(env: Env, email: string) {
  const now = new Date();
  await drizzle(env.DB)
    .insert(user)
    .values({ id: crypto.randomUUID(), email, name: email, emailVerified: false, createdAt: now, updatedAt: now })
    .onConflictDoNothing();
}

/** Call this once the account's holder has followed a link that was emailed to its address. */
export async function confirmAddress(env: Env, email: string) {
  await drizzle(env.DB).update(user).set({ emailVerified: true }).where(eq(user.email, email));
}

/** better-auth stores each reset link under the id of its account, and removes only the one that is used. */
export async function revokeResetLinks(env: Env, userId: string) {
  await drizzle(env.DB).delete(verification).where(eq(verification.value, userId));
}

/** The token is in the fragment, which a browser sends to no server. */
export const tokenLink = (env: Env, page: string, token: string) => `${new URL(page, env.PUBLIC_URL)}#token=${token}`;

/** Whoever asked has had their response by now, so a failure can only go to the service's log. */
export async function mailPasswordLink(env: Env, to: string, token: string) {
  await sendMail(env, {
    to,
    subject: 'Choose your Millrace password',
    paragraphs: ['The link works once, within an hour. If you did not ask for it, there is nothing to do.'],
    link: { label: 'Choose a password', url: tokenLink(env, '/reset-password', token) },
  }).catch((error) => logEvent('error', 'password-mail-failed', { error }));
}
