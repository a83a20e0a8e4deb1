import { pageQuery } from '../../core/model/filters.ts';
import { tenantSettings } from '../../core/model/tenant.ts';
import { createTenant, existingTenant, listTenants, renameTenant } from '../directory/tenants.ts';
import { asOperator } from './authenticate.ts';
import { bodyOf } from './body.ts';
import { queryOf, router } from './context.ts';

export const tenantRoutes = router()
  .use(asOperator)
  .post('/', async (c) => c.json(await createTenant(c.env, await bodyOf(c, tenantSettings)), 201))
  .get('/', async (c) => c.json(await listTenants(c.env, queryOf(c, pageQuery))))
  .get('/:id', async (c) => c.json(await (await existingTenant(c.env, c.req.param('id'))).tenant.describe()))
  .patch('/:id', async (c) => {
    const changes = await bodyOf(c, tenantSettings.partial());
    const tenant = await existingTenant(c.env, c.req.param('id'));
    if (changes.name) await renameTenant(c.env, tenant.id, changes.name);
    return c.json(await tenant.tenant.change(changes));
  });
