import { z } from 'zod';
import { member, serviceAccount } from '../../model/access.ts';
import { auditKinds, auditOutcomes } from '../../model/audit.ts';
import { flag, instant, listedDefinition, text, texts } from './fields.ts';

const Key = z.object({
  id: text,
  name: text,
  holder: text.describe("A member's email address, or a service account's name."),
  role: member.shape.role,
  effectiveRole: member.shape.role.describe('Lower than `role` if the holder has been demoted.'),
  jobs: texts.optional(),
  madeBy: text.optional().describe('The id of the key that created this one. Revoking that key revokes this one too.'),
  createdAt: instant,
  expiresAt: instant.optional(),
  lastUsedAt: instant.optional(),
});

const secret = text.describe('The bearer token to send. It is not shown again.');
const tenant = z.object({ id: text, name: text });

export const accessResponses = {
  Caller: z.object({
    name: text,
    ...member.shape,
    key: text,
    jobs: texts.optional(),
    expiresAt: instant.optional(),
    tenant: text,
  }),
  Key,
  NewKey: Key.extend({ secret }),
  OwnerKey: z.object({ id: text, secret }),
  Token: z.object({ token: text, expiresAt: instant }),
  Member: member,
  ListedMember: listedDefinition(member).extend({
    joined: flag,
    invitedUntil: instant.optional().describe('When the open invitation ends, or ended.'),
  }),
  Invitation: z.object({
    link: text.optional().describe('Present only if the service sends no email. The inviter then passes it on.'),
    expiresAt: instant,
    mailed: flag,
  }),
  TransferredJobs: z.object({ jobs: texts, drafts: texts }),
  Holdings: z.object({
    jobs: texts.describe('The jobs that the member owns.'),
    drafts: texts.describe('The jobs whose drafts a transfer would change.'),
    notifiedBy: texts.describe('The jobs that email the member, whoever owns them.'),
    keys: z.array(Key).describe('The keys that removing the member would revoke.'),
  }),
  ServiceAccount: serviceAccount,
  ListedServiceAccount: listedDefinition(serviceAccount),
  AuditEntry: z.object({
    id: text,
    at: instant,
    actor: text,
    key: text.nullable().describe('The id of the API key or the session.'),
    keyName: text.optional().describe('The name of the API key, if one was used.'),
    summary: text.optional().describe('What the route does, in words.'),
    kind: z.enum(auditKinds),
    outcome: z.enum(auditOutcomes),
    method: text,
    path: text,
    address: text.nullable(),
    details: z.unknown(),
  }),
  AuditActor: z.object({ name: text }),
  Session: z.object({
    user: z.object({ email: text, name: text }).nullable(),
    tenants: z.array(tenant),
    signUp: flag,
    oidc: flag,
    mail: flag.describe('Whether the service sends email.'),
  }),
  OpenInvitation: z.object({ email: text, tenant, hasAccount: flag }),
  Joined: z.object({ tenant }),
  OwnTenant: z.object({ id: text }),
  ProviderLink: z.object({ url: text.optional() }),
};
