import { router } from '../../../worker/api/context.ts';
import { fileHandlers } from '../../../worker/api/files.ts';
import { mount } from '../../../worker/api/handlers.ts';
import { jobHandlers } from '../../../worker/api/jobs.ts';
import real from '../../../worker/index.ts';
import { tenantClient } from '../../../worker/tenant-client.ts';

// biome-ignore lint/performance/noBarrelFile: the runtime finds object classes among the main module's exports
export * from '../../../worker/index.ts';

const unguarded = router()
  .basePath('/unguarded/api/v1')
  .use((c, next) => {
    c.set('tenant', tenantClient(c.env, c.req.header('millrace-tenant')));
    return next();
  });
mount(unguarded, { ...jobHandlers, ...fileHandlers }, undefined);

/** The real Worker and, for comparison only, some of its routes again with no check and no audit. */
export default {
  ...real,
  fetch: (request, env, context) =>
    (request.url.includes('/unguarded/') ? unguarded : real).fetch(request, env, context),
};
