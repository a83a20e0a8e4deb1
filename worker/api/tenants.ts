import { pageQuery } from '../../core/model/filters.ts';
import { tenantSettings } from '../../core/model/tenant.ts';
import { actionOf } from '../access/gate.ts';
import { measureStorage } from '../access/storage.ts';
import { Visit } from '../access/visit.ts';
import { eraseTenant } from '../directory/erase.ts';
import { newKey, registerKey } from '../directory/keys.ts';
import { createTenant, existingTenant, listTenants, renameTenant } from '../directory/tenants.ts';
import { reseal } from '../secrets/rotation.ts';
import { asOperator } from './authenticate.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, queryOf, router } from './context.ts';

const tenantOf = (c: ApiContext) => existingTenant(c.env, c.req.param('id')!);

/** What the operator changes is in the tenant's own audit log. */
const audited = async (c: ApiContext) =>
  new Visit(c.env, (await tenantOf(c)).id, { need: { role: 'owner' }, action: actionOf(c, 'change') }).tenant;

export const tenantRoutes = router()
  .use(asOperator)
  .post('/', async (c) => c.json(await createTenant(c.env, await bodyOf(c, tenantSettings)), 201))
  .get('/', async (c) => c.json(await listTenants(c.env, queryOf(c, pageQuery))))
  .post('/reseal', async (c) => c.json(await reseal(c.env, queryOf(c, pageQuery))))
  .get('/:id', async (c) => c.json(await (await tenantOf(c)).tenant.describe()))
  .get('/:id/storage', async (c) => c.json(await measureStorage(c.env, await tenantOf(c))))
  .patch('/:id', async (c) => {
    const changes = await bodyOf(c, tenantSettings.partial());
    const tenant = await audited(c);
    if (changes.name) await renameTenant(c.env, tenant.id, changes.name);
    return c.json(await tenant.tenant.change(changes));
  })
  .post('/:id/keys', async (c) => {
    const tenant = await audited(c);
    const { id, secret, hash } = newKey();
    await tenant.keys.createOwners(id);
    await registerKey(c.env, tenant.id, hash);
    return c.json({ id, secret }, 201);
  })
  .delete('/:id', async (c) => {
    await eraseTenant(c.env, (await tenantOf(c)).id, 'the operator');
    return c.body(null, 204);
  });
