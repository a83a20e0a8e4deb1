import { z } from 'zod';
import { Fault } from '../../core/fault.ts';
import { pageQuery } from '../../core/model/filters.ts';
import { deployment, draftChange } from '../../core/model/job-draft.ts';
import { defaultPreviewLimit } from '../../core/model/launch.ts';
import { parse } from '../../core/model/parse.ts';
import { readManifest } from '../../engine/library/manifest.ts';
import { scanRows } from '../../engine/library/scan.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, newName, queryOf, router, storeOf } from './context.ts';
import { rowsResponse } from './dataset-rows.ts';
import { acceptedRun, callerOf, runRecord } from './runs.ts';

const versionPath = z.object({ version: z.coerce.number().int().min(1) });
const askedNumber = (c: ApiContext) => parse(versionPath, c.req.param()).version;

async function askedTest(c: ApiContext) {
  const { test } = await runRecord(c, c.req.param('id')!);
  if (!test) throw new Fault('not-a-test', 'Only a test run has previews.', { status: 404 });
  return test;
}

/** A job's way from draft through test to deploy, and back to an earlier version. */
export const deploymentRoutes = router()
  .get('/drafts', async (c) => c.json(await c.var.tenant.drafts.list(queryOf(c, pageQuery))))
  .get('/jobs/:name/draft', async (c) => Response.json(await c.var.tenant.drafts.get(c.req.param('name'))))
  .put('/jobs/:name/draft', async (c) => {
    const change = await bodyOf(c, draftChange);
    return Response.json(await c.var.tenant.drafts.put(newName(c), change), { status: change.revision ? 200 : 201 });
  })
  .delete('/jobs/:name/draft', async (c) => {
    await c.var.tenant.drafts.remove(c.req.param('name'), c.req.query('revision'));
    return c.body(null, 204);
  })
  .post('/jobs/:name/deploy', async (c) => {
    const view = await c.var.tenant.deployments.deploy(
      c.req.param('name'),
      await bodyOf(c, deployment),
      callerOf(c).trigger,
    );
    return acceptedRun(c, { id: view.id, view });
  })
  .get('/jobs/:name/versions', async (c) =>
    c.json(await c.var.tenant.deployments.versions(c.req.param('name'), queryOf(c, pageQuery))),
  )
  .get('/jobs/:name/versions/:version', async (c) =>
    Response.json(await c.var.tenant.deployments.version(c.req.param('name'), askedNumber(c))),
  )
  .post('/jobs/:name/versions/:version/restore', async (c) => {
    const view = await c.var.tenant.deployments.restore(c.req.param('name'), askedNumber(c), callerOf(c).trigger);
    return acceptedRun(c, { id: view.id, view });
  })
  .get('/runs/:id/previews', async (c) => {
    const written = await c.var.tenant.runs.testResults((await askedTest(c)).id);
    const items = written.map(({ dataset, columns, rowCount }) => ({ dataset, columns, rowCount }));
    return c.json({ items, nextCursor: null });
  })
  .get('/runs/:id/previews/:dataset', async (c) => {
    const { id, previewLimit: limit = defaultPreviewLimit } = await askedTest(c);
    const found = await c.var.tenant.runs.testResult(id, c.req.param('dataset'));
    const { dataset, columns, rowCount } = found;
    const rows = scanRows(storeOf(c), await readManifest(storeOf(c), found), { limit });
    return rowsResponse({ dataset, columns, rowCount }, rows);
  });
