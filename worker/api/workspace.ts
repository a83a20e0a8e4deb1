import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { pageQuery } from '../../core/model/filters.ts';
import { schedule } from '../../core/model/schedule.ts';
import { deactivation, instant, tenantSettings } from '../../core/model/tenant.ts';
import { measureStorage } from '../access/storage.ts';
import { bodyOf } from './body.ts';
import { queryOf, router } from './context.ts';

const preview = z.strictObject({
  trigger: schedule,
  after: instant.transform(Date.parse).optional(),
  count: z.int().min(1).max(1000).optional(),
});

const whichMonth = z.object({
  month: z
    .string()
    .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'Write a month as 2027-01.')
    .optional(),
});

/** What concerns the caller's tenant as a whole. */
export const workspaceRoutes = router()
  .get('/tenant', async (c) => c.json(await c.var.tenant.tenant.describe()))
  .patch('/tenant', async (c) => {
    const { timeZone, ...rest } = await bodyOf(c, tenantSettings.partial());
    const [reserved] = Object.keys(rest);
    if (reserved) throw new Fault('forbidden', `Only the operator may change "${reserved}".`, { status: 403 });
    return c.json(await c.var.tenant.tenant.change(timeZone ? { timeZone } : {}));
  })
  .on('POST', ['/tenant/deactivate', '/tenant/reactivate'], async (c) => {
    await c.var.tenant.tenant.setActivity(
      c.req.path.endsWith('/deactivate') ? await bodyOf(c, deactivation) : undefined,
    );
    return c.json(await c.var.tenant.tenant.describe());
  })
  .get('/storage', async (c) => c.json(await measureStorage(c.env, c.var.tenant)))
  .get('/usage', async (c) => c.json(await c.var.tenant.tenant.usage()))
  .get('/usage/time', async (c) => c.json(await c.var.tenant.tenant.timeUsage(queryOf(c, whichMonth).month)))
  .get('/usage/forecast', async (c) => c.json(await c.var.tenant.tenant.forecast()))
  .get('/alerts', async (c) => c.json(await c.var.tenant.alerts.list(queryOf(c, pageQuery))))
  .post('/schedules/preview', async (c) => {
    const { trigger, after, count } = await bodyOf(c, preview);
    return c.json(await c.var.tenant.jobs.previewSchedule(trigger, after, count));
  });
