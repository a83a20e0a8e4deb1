import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { keyRequest } from '../../core/model/access.ts';
import { duration, durationMs } from '../../core/model/duration.ts';
import { pageQuery } from '../../core/model/filters.ts';
import { actionOf } from '../access/gate.ts';
import { signToken } from '../access/tokens.ts';
import { Visit } from '../access/visit.ts';
import { identityOfKey, newKey, registerKey } from '../directory/keys.ts';
import { bodyOf } from './body.ts';
import { queryOf, router } from './context.ts';

const trade = z.strictObject({ key: z.string(), secret: z.string(), expiresIn: duration('1s', '1h').optional() });

export const keyRoutes = router()
  .get('/', async (c) => c.json(await c.var.tenant.keys.list(queryOf(c, pageQuery))))
  .post('/', async (c) => {
    const { id, secret, hash } = newKey();
    const key = await c.var.tenant.keys.create(id, await bodyOf(c, keyRequest));
    await registerKey(c.env, c.var.tenant.id, hash);
    return c.json({ ...key, secret }, 201);
  })
  .delete('/:id', async (c) => {
    await c.var.tenant.keys.revoke(c.req.param('id'));
    return c.body(null, 204);
  });

/** A token stands for its key: it has the same rights, and ends with it. */
export const tokenRoutes = router().post('/', async (c) => {
  const { key, secret, expiresIn = '15m' } = await bodyOf(c, trade);
  const identity = await identityOfKey(c.env, secret);
  if (identity?.key !== key) throw new Fault('unauthorized', 'The key and the secret do not match.', { status: 401 });
  const pass = { key, need: { role: 'viewer', job: true }, action: actionOf(c, 'sign-in') } as const;
  const { expiresAt = Infinity } = await new Visit(c.env, identity.tenantId, pass).check();
  return c.json(await signToken(c.env, identity, Math.min(expiresAt, Date.now() + durationMs(expiresIn))));
});
