import { jsonOrText } from '../../core/json.ts';
import { existingTenant } from '../directory/tenants.ts';
import { textOf } from './body.ts';
import { router } from './context.ts';

const mostCallbackBytes = 64_000;

/** The signed URL is the only credential. */
export const callbackRoutes = router().post('/:tenant/:run/:token', async (c) => {
  const { tenant, run, token } = c.req.param();
  const body = jsonOrText(await textOf(c, mostCallbackBytes));
  await (await existingTenant(c.env, tenant)).runs.callback(run, token, { body });
  return c.body(null, 204);
});
