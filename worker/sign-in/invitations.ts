import type { ApiResponse } from '../../core/api/responses.ts';
import { Fault } from '../../core/fault.ts';
import { hashSecret, newSecret } from '../directory/keys.ts';
import { findInvitation, joinedEmails, setInvitation } from '../directory/memberships.ts';
import type { Env } from '../env.ts';
import { mailTransport, sendMail } from '../notifications/mail.ts';
import { type TenantClient, tenantClient } from '../tenant-client.ts';
import { tokenLink } from './people.ts';
import { throttle } from './throttle.ts';

const invitationMs = 7 * 86_400_000;
const maxInvitations = 500;

/**
 * Invites a member. The link is emailed if email is set up. Otherwise it is returned for the inviter to pass on, and
 * the email is kept in the workspace's mailbox.
 */
export async function invite(env: Env, tenant: TenantClient, email: string): Promise<ApiResponse<'Invitation'>> {
  const { workspace, inviter, sender } = await tenant.members.authorizeInvitation(email);
  await throttle(env, { [`invite ${tenant.id}`]: maxInvitations });
  const alreadyJoined = new Fault('already-joined', `${email} has already joined.`, { status: 409 });
  if ((await joinedEmails(env, tenant.id)).includes(email)) throw alreadyJoined;
  const until = Date.now() + invitationMs;
  const mailed = mailTransport(env) !== 'mailbox';
  // An inviter who sees the link could use it, so the token names the inviter and expires with the inviter's access.
  const token = mailed ? newSecret() : `${newSecret()}.${Buffer.from(inviter).toString('base64url')}`;
  const link = tokenLink(env, '/invitation', token);
  const mail = {
    to: email,
    subject: `Join "${workspace}" on Millrace`,
    paragraphs: [`You are invited to the workspace "${workspace}". The link works once, within 7 days.`],
    link: { label: 'Join the workspace', url: link },
  };
  // The email goes first, so that one which is refused does not cancel the link of an earlier one.
  await sendMail(env, mail, { tenantId: tenant.id, linkReader: { id: inviter, name: sender } });
  if (!(await setInvitation(env, tenant.id, email, { hash: hashSecret(token), until, mailed }))) throw alreadyJoined;
  return { link: mailed ? undefined : link, expiresAt: new Date(until).toISOString(), mailed };
}

export async function requireInvitation(env: Env, token: string) {
  const found = await findInvitation(env, hashSecret(token));
  const inviter = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
  if (found && (!inviter || (await tenantClient(env, found.tenant.id).members.mayStillInvite(inviter)))) return found;
  throw new Fault(
    'invalid-token',
    'This invitation has been used, replaced or withdrawn, or has expired. If you have not joined yet, ask for a new one.',
    { status: 400 },
  );
}
