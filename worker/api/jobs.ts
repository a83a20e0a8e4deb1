import { z } from 'zod';
import { jobFilter } from '../../core/model/filters.ts';
import { job } from '../../core/model/job.ts';
import { launch } from '../../core/model/launch.ts';
import { deactivation } from '../../core/model/tenant.ts';
import { bodyOf } from './body.ts';
import { queryOf } from './context.ts';
import { definitionRoutes } from './definitions.ts';
import { acceptedRun, callerOf } from './runs.ts';

const whichTrigger = z.strictObject({ trigger: z.int().min(0).optional() });
const whichDefinition = z.object({ draft: z.stringbool().default(false) });

export const jobRoutes = definitionRoutes(job, ({ jobs }) => jobs)
  .get('/', async (c) => c.json(await c.var.tenant.jobs.list(queryOf(c, jobFilter))))
  .get('/:name/status', async (c) => c.json(await c.var.tenant.jobs.status(c.req.param('name'))))
  .get('/:name/preferences', async (c) =>
    Response.json(await c.var.tenant.jobs.preferences(c.req.param('name'), queryOf(c, whichDefinition).draft)),
  )
  .get('/:name/runners', async (c) =>
    c.json({ items: await c.var.tenant.jobs.runners(c.req.param('name')), nextCursor: null }),
  )
  .post('/:name/runs', async (c) =>
    acceptedRun(c, await c.var.tenant.runs.launch(c.req.param('name'), await bodyOf(c, launch), callerOf(c))),
  )
  .post('/:name/deactivate', async (c) => {
    const { trigger, ...given } = await bodyOf(c, deactivation.extend(whichTrigger.shape));
    await c.var.tenant.jobs.setActivity(c.req.param('name'), trigger, given);
    return c.json(await c.var.tenant.jobs.status(c.req.param('name')));
  })
  .post('/:name/reactivate', async (c) => {
    const { trigger } = await bodyOf(c, whichTrigger);
    await c.var.tenant.jobs.setActivity(c.req.param('name'), trigger, undefined);
    return c.json(await c.var.tenant.jobs.status(c.req.param('name')));
  })
  .post('/:name/accept-schema', async (c) => {
    await c.var.tenant.jobs.acceptSchemas(c.req.param('name'));
    return c.body(null, 204);
  });
