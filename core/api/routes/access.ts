import { z } from 'zod';
import { emailAddress, keyRequest, member, serviceAccount } from '../../model/access.ts';
import { auditFilter } from '../../model/audit.ts';
import { duration } from '../../model/duration.ts';
import { pageQuery } from '../../model/filters.ts';
import { newPassword } from '../../model/sign-in.ts';
import { tenantSettings } from '../../model/tenant.ts';
import { type AccessRule, administer, ownerOnly, read, readAsAdmin } from '../access-rules.ts';
import { definitionRoutes, formatQuery, preconditionHeaders, type Routes, route } from '../route.ts';

/** Every member may create and revoke keys of their own. */
const ownKeys: AccessRule = { role: 'viewer', check: 'in-tenant-call' };

const params = { name: emailAddress };
const transfer = z.strictObject({ to: emailAddress });

export const accessRoutes = {
  'GET /me': route({ ...read, job: 'any' }, 'Get the caller and their rights', { response: 'Caller' }),
  'GET /keys': route(read, 'List keys', { query: pageQuery, list: 'Key' }),
  'POST /keys': route(ownKeys, 'Create a key', { body: keyRequest, status: [201], response: 'NewKey' }),
  'DELETE /keys/{id}': route(ownKeys, 'Revoke a key, and the keys created with it', {
    query: z.object({
      keepOwner: z.stringbool().optional().describe('Refuses if nobody could act as an owner without the key.'),
    }),
  }),
  'POST /tokens': route('public', 'Exchange a key and its secret for a short-lived token', {
    notes: 'The token has the rights of its key, and stops working when the key does.',
    body: z.strictObject({ key: z.string(), secret: z.string(), expiresIn: duration('1s', '1h').optional() }),
    response: 'Token',
  }),
  'GET /members': route(read, 'List members', { query: pageQuery, list: 'ListedMember' }),
  'GET /members/{name}': route(read, "Get a member's rights", { params, query: formatQuery, response: 'Member' }),
  'PUT /members/{name}': route(administer, 'Add a member, or change their rights', {
    params,
    headers: preconditionHeaders,
    body: member,
    status: [200, 201],
    response: 'Member',
  }),
  'DELETE /members/{name}': route(administer, 'Remove a member', {
    params,
    query: z.object({ transferTo: emailAddress.optional().describe('The member who takes over their jobs.') }),
  }),
  'GET /members/{name}/holdings': route(readAsAdmin, 'List the jobs and keys that depend on a member', {
    params,
    response: 'Holdings',
  }),
  'POST /members/{name}/invitation': route(administer, 'Invite a member', {
    params,
    status: [201],
    response: 'Invitation',
  }),
  'POST /members/{name}/transfer': route(administer, "Transfer a member's jobs and drafts to another member", {
    params,
    body: transfer,
    response: 'TransferredJobs',
  }),
  'POST /tenant/transfer': route(ownerOnly, 'Transfer the workspace to a member who has joined', { body: transfer }),
  ...definitionRoutes(
    administer,
    '/service-accounts',
    'a service account',
    serviceAccount,
    'ServiceAccount',
    'ListedServiceAccount',
  ),
  'GET /service-accounts/{name}/keys': route(readAsAdmin, 'List the keys that deleting a service account revokes', {
    list: 'Key',
  }),
  'GET /audit': route(readAsAdmin, 'Read the audit log, newest first', { query: auditFilter, list: 'AuditEntry' }),
  'GET /audit/actors': route(readAsAdmin, 'List who is in the audit log, including those who were removed', {
    query: pageQuery,
    list: 'AuditActor',
  }),
} satisfies Routes;

const text = z.string().max(1000);
const emailBody = z.strictObject({ email: emailAddress });
/** A second slash or a backslash at the start would name another site. */
const portalPath = z
  .string()
  .max(4000)
  .regex(/^\/(?!\/)[^\s\\#]*$/, 'Give a path in the portal, such as /runs.');
const tokenBody = z.strictObject({ token: text });

export const signInRoutes = {
  'GET /auth/session': route('browser', 'Get the signed-in user', { response: 'Session' }),
  'POST /auth/sign-in': route('browser', 'Sign in', {
    notes: 'Takes a password. The audit log also records a sign-in through OpenID Connect under this route.',
    body: emailBody.extend({ password: text }),
    isRepeatable: true,
  }),
  'POST /auth/sign-out': route('browser', 'Sign out', { isRepeatable: true }),
  'POST /auth/sign-up': route('browser', 'Request an account, if sign-up is open', { body: emailBody }),
  'POST /auth/forgot-password': route('browser', 'Request a password reset link', { body: emailBody }),
  'POST /auth/reset-password': route('browser', 'Set a password with a reset link', {
    body: tokenBody.extend({ password: newPassword }),
  }),
  'POST /auth/change-password': route('browser', 'Change the password', {
    body: z.strictObject({ current: text, password: newPassword }),
  }),
  'POST /auth/invitation': route('browser', 'Get an invitation', {
    body: tokenBody,
    response: 'OpenInvitation',
    isRepeatable: true,
  }),
  'POST /auth/join': route('browser', 'Accept an invitation', {
    body: tokenBody.extend({ name: z.string().trim().max(120).optional(), password: text.optional() }),
    response: 'Joined',
  }),
  'POST /auth/tenants': route('browser', 'Create a workspace, if sign-up is open', {
    body: tenantSettings.pick({ name: true, timeZone: true }),
    status: [201],
    response: 'OwnTenant',
  }),
  'POST /auth/oidc': route('browser', 'Start a sign-in with OpenID Connect', {
    body: z.strictObject({ returnTo: portalPath.optional() }),
    response: 'ProviderLink',
    isRepeatable: true,
  }),
  'GET /auth/callback/oidc': route('browser', 'Finish a sign-in with OpenID Connect', {
    status: [302],
    rawResponse: true,
  }),
} satisfies Routes;
