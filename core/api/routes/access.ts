import { z } from 'zod';
import { emailAddress, keyRequest, member, serviceAccount } from '../../model/access.ts';
import { auditFilter } from '../../model/audit.ts';
import { duration } from '../../model/duration.ts';
import { pageQuery } from '../../model/filters.ts';
import { newPassword } from '../../model/sign-in.ts';
import { tenantSettings } from '../../model/tenant.ts';
import { definitionRoutes, orYaml, type Routes } from '../route.ts';

const params = { name: emailAddress };
const transfer = z.strictObject({ to: emailAddress });

export const accessRoutes = {
  'GET /me': { summary: 'Get who is calling, and their rights', answer: 'Caller' },
  'GET /keys': { summary: 'List keys', query: pageQuery, list: 'Key' },
  'POST /keys': { summary: 'Create a key', body: keyRequest, status: [201], answer: 'NewKey' },
  'DELETE /keys/{id}': { summary: 'Revoke a key, and the keys that were made with it' },
  'POST /tokens': {
    summary: 'Trade a key and its secret for a short-lived token',
    notes: 'The token has the rights of its key, and ends with it.',
    caller: 'anybody',
    body: z.strictObject({ key: z.string(), secret: z.string(), expiresIn: duration('1s', '1h').optional() }),
    answer: 'Token',
  },
  'GET /members': { summary: 'List members', query: pageQuery, list: 'ListedMember' },
  'GET /members/{name}': { summary: "Get a member's rights", params, query: orYaml, answer: 'Member' },
  'PUT /members/{name}': {
    summary: 'Add a member, or change their rights',
    params,
    body: member,
    status: [200, 201],
    answer: 'Member',
  },
  'DELETE /members/{name}': { summary: 'Remove a member', params },
  'POST /members/{name}/invitation': { summary: 'Invite a member', params, status: [201], answer: 'Invitation' },
  'POST /members/{name}/transfer': {
    summary: "Hand a member's jobs to another",
    params,
    body: transfer,
    answer: 'TransferredJobs',
  },
  'POST /tenant/transfer': { summary: 'Hand the workspace to another member', body: transfer },
  ...definitionRoutes('/service-accounts', 'a service account', {
    body: serviceAccount,
    answer: 'ServiceAccount',
    list: 'ListedServiceAccount',
  }),
  'GET /audit': { summary: 'Read the audit log, newest first', query: auditFilter, list: 'AuditEntry' },
} as const satisfies Routes;

const caller = 'browser';
const text = z.string().max(1000);
const justEmail = z.strictObject({ email: emailAddress });
const justToken = z.strictObject({ token: text });

export const signInRoutes = {
  'GET /auth/session': { summary: 'Get who is signed in', caller, answer: 'Session' },
  'POST /auth/sign-in': { summary: 'Sign in with a password', caller, body: justEmail.extend({ password: text }) },
  'POST /auth/sign-out': { summary: 'Sign out', caller },
  'POST /auth/sign-up': { summary: 'Ask for an account, where sign-up is open', caller, body: justEmail },
  'POST /auth/forgot-password': { summary: 'Ask for a link that sets a password', caller, body: justEmail },
  'POST /auth/reset-password': {
    summary: 'Set a password with such a link',
    caller,
    body: justToken.extend({ password: newPassword }),
  },
  'POST /auth/change-password': {
    summary: 'Change the password',
    caller,
    body: z.strictObject({ current: text, password: newPassword }),
  },
  'POST /auth/invitation': { summary: 'Read an invitation', caller, body: justToken, answer: 'OpenInvitation' },
  'POST /auth/join': {
    summary: 'Accept an invitation',
    caller,
    body: justToken.extend({ name: z.string().trim().max(120).optional(), password: text.optional() }),
    answer: 'Joined',
  },
  'POST /auth/tenants': {
    summary: 'Create a workspace, where sign-up is open',
    caller,
    body: tenantSettings.pick({ name: true, timeZone: true }),
    status: [201],
    answer: 'OwnTenant',
  },
  'POST /auth/oidc': { summary: 'Begin a sign-in with OpenID Connect', caller, answer: 'ProviderLink' },
  'GET /auth/callback/oidc': { summary: 'Return from the provider', caller, status: [302], ownResponse: true },
} as const satisfies Routes;
