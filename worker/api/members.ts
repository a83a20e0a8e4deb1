import { Fault } from '../../core/fault.ts';
import { durationMs } from '../../core/model/duration.ts';
import { formatInstant } from '../../core/workflow/view.ts';
import { identifyKey, newKey, registerKey } from '../directory/keys.ts';
import {
  addMembership,
  joinedEmails,
  joiningStates,
  removeMembership,
  revokeUnmailedInvitation,
} from '../directory/memberships.ts';
import { signToken } from '../secrets/tokens.ts';
import { invite } from '../sign-in/invitations.ts';
import { auditAction } from './access/enforce-rule.ts';
import { TenantAccess } from './access/tenant-access.ts';
import type { ApiContext } from './context.ts';
import { definitionHandlers } from './definitions.ts';
import { type Handlers, setCreatedStatus } from './handlers.ts';
import { readPrecondition, tagged } from './preconditions.ts';

const joined = (c: ApiContext) => joinedEmails(c.env, c.var.tenant.id);

/** These routes cover members, service accounts and keys. */
export const memberHandlers = {
  ...definitionHandlers('/service-accounts', ({ serviceAccounts }, c) => ({
    list: serviceAccounts.list,
    get: serviceAccounts.get,
    put: async (name, rights, precondition) => serviceAccounts.put(name, rights, precondition, await joined(c)),
    remove: async (name) => serviceAccounts.remove(name, await joined(c)),
  })),
  'GET /service-accounts/{name}/keys': (c, { params }) => c.var.tenant.keys.lostWithAccount(params.name),
  async 'GET /members'(c, { query }) {
    const page = await c.var.tenant.members.list(query);
    const states = await joiningStates(c.env, c.var.tenant.id);
    return { ...page, items: page.items.map((item) => ({ ...item, joined: false, ...states.get(item.name) })) };
  },
  'GET /members/{name}/holdings': (c, { params }) => c.var.tenant.members.holdings(params.name),
  'GET /members/{name}': async (c, { params }) => tagged(c, await c.var.tenant.members.get(params.name)),
  async 'PUT /members/{name}'(c, { params: { name: email }, body: rights }) {
    setCreatedStatus(c, (await c.var.tenant.members.put(email, rights, readPrecondition(c), await joined(c))).created);
    await addMembership(c.env, c.var.tenant.id, email);
    if (rights.role === 'owner') await revokeUnmailedInvitation(c.env, c.var.tenant.id, email);
    return rights;
  },
  async 'DELETE /members/{name}'(c, { params, query }) {
    await c.var.tenant.members.remove(params.name, await joined(c), query.transferTo);
    await removeMembership(c.env, c.var.tenant.id, params.name);
  },
  'POST /members/{name}/invitation': (c, { params }) => invite(c.env, c.var.tenant, params.name),
  'POST /members/{name}/transfer': (c, { params, body }) => c.var.tenant.members.transferJobs(params.name, body.to),
  async 'GET /me'(c) {
    const { expiresAt, ...caller } = await c.var.tenant.access.caller();
    return { ...caller, expiresAt: formatInstant(expiresAt), tenant: c.var.tenant.id };
  },
  'POST /tenant/transfer': async (c, { body }) => c.var.tenant.members.transferWorkspace(body.to, await joined(c)),
  'GET /keys': (c, { query }) => c.var.tenant.keys.list(query),
  async 'POST /keys'(c, { body }) {
    const { id, secret, hash } = newKey();
    const key = await c.var.tenant.keys.create(id, body);
    await registerKey(c.env, c.var.tenant.id, hash);
    return { ...key, secret };
  },
  'DELETE /keys/{id}': async (c, { params, query }) =>
    c.var.tenant.keys.revoke(params.id, query.keepOwner ? await joined(c) : undefined),
  async 'POST /tokens'(c, { body: { key, secret, expiresIn = '15m' } }) {
    const identity = await identifyKey(c.env, secret);
    if (identity?.key !== key) throw new Fault('unauthorized', 'The key and the secret do not match.', { status: 401 });
    const pass = { key, need: { role: 'viewer', job: true }, action: auditAction(c, 'sign-in') } as const;
    const { expiresAt = Infinity } = await new TenantAccess(c.env, identity.tenantId, pass).check();
    return signToken(c.env, identity, Math.min(expiresAt, Date.now() + durationMs(expiresIn)));
  },
} satisfies Handlers;
