import { editableTenantSettings } from '../../core/model/editable-settings.ts';
import { eraseTenant } from '../directory/erase.ts';
import { newKey, registerKey } from '../directory/keys.ts';
import { restoreTenant } from '../directory/restore.ts';
import { createTenant, existingTenant, listTenants, renameTenant } from '../directory/tenants.ts';
import { reseal } from '../secrets/rotation.ts';
import { measureStorage } from '../storage-limit.ts';
import { auditAction } from './access/enforce-rule.ts';
import { TenantAccess } from './access/tenant-access.ts';
import type { ApiContext } from './context.ts';
import type { Handlers } from './handlers.ts';
import { readPrecondition, tagged } from './preconditions.ts';

/** Returns a tenant's client that records the operator's changes in that tenant's audit log. */
async function auditedTenant(c: ApiContext, id: string) {
  const pass = { need: { role: 'owner' }, action: auditAction(c, 'change') } as const;
  c.set('repliesAbout', id);
  return new TenantAccess(c.env, (await existingTenant(c.env, id)).id, pass).tenant;
}

export const tenantHandlers = {
  async 'POST /tenants'(c, { body }) {
    const created = await createTenant(c.env, body);
    c.set('repliesAbout', created.id);
    return created;
  },
  'GET /tenants': (c, { query }) => listTenants(c.env, query),
  'POST /tenants/reseal': (c, { query }) => reseal(c.env, query),
  'GET /tenants/{id}': async (c, { params }) =>
    tagged(c, await (await existingTenant(c.env, params.id)).tenant.describe(), editableTenantSettings),
  'GET /tenants/{id}/storage': async (c, { params }) => measureStorage(c.env, await existingTenant(c.env, params.id)),
  async 'PATCH /tenants/{id}'(c, { params, body: changes }) {
    const tenant = await auditedTenant(c, params.id);
    const changed = await tenant.tenant.change(changes, readPrecondition(c));
    if (changes.name) await renameTenant(c.env, tenant.id, changes.name);
    return changed;
  },
  async 'POST /tenants/{id}/keys'(c, { params }) {
    const tenant = await auditedTenant(c, params.id);
    const { id, secret, hash } = newKey();
    await tenant.keys.createForOperator(id);
    await registerKey(c.env, tenant.id, hash);
    return { id, secret };
  },
  async 'POST /tenants/{id}/restore'(c, { params, body }) {
    const point = 'at' in body ? Date.parse(body.at) : body.bookmark;
    c.set('repliesAbout', params.id);
    return { undo: await restoreTenant(await existingTenant(c.env, params.id), point) };
  },
  'DELETE /tenants/{id}': async (c, { params }) =>
    eraseTenant(c.env, (await existingTenant(c.env, params.id)).id, 'the operator'),
} satisfies Handlers;
