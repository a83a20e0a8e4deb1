import { Fault } from '../../core/fault.ts';
import { defaultPreviewLimit } from '../../core/model/launch.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { scanRows } from '../../engine/library/versions/scan.ts';
import { type ApiContext, blobStore } from './context.ts';
import { rowsResponse } from './dataset-rows.ts';
import { type Handlers, setCreatedStatus } from './handlers.ts';
import { acceptedRunResponse, launchOrigin, runRecord } from './runs.ts';

async function requireTestOptions(c: ApiContext, runId: string) {
  const { test } = await runRecord(c, runId);
  if (!test) throw new Fault('not-a-test', 'Only a test run has previews.', { status: 404 });
  return test;
}

/** These routes take a job from draft through test to deployment, or back to an earlier version. */
export const deploymentHandlers = {
  'GET /drafts': (c, { query }) => c.var.tenant.jobDrafts.list(query),
  'GET /jobs/{name}/draft': (c, { params }) => c.var.tenant.jobDrafts.get(params.name),
  'GET /jobs/{name}/draft-or-live': (c, { params }) => c.var.tenant.jobDrafts.draftOrLive(params.name),
  'PUT /jobs/{name}/draft'(c, { params, query, body }) {
    setCreatedStatus(c, !body.revision);
    return c.var.tenant.jobDrafts.put(params.name, { ...body, ...query });
  },
  'DELETE /jobs/{name}/draft': (c, { params, query }) => c.var.tenant.jobDrafts.remove(params.name, query.revision),
  'GET /earlier-drafts/{kind}/{name}': (c, { params }) => c.var.tenant.earlierDrafts.list(params.kind, params.name),
  'GET /earlier-drafts/{kind}/{name}/{revision}': (c, { params: { kind, name, revision } }) =>
    c.var.tenant.earlierDrafts.get(kind, name, revision),
  'DELETE /earlier-drafts/{kind}/{name}': (c, { params }) =>
    c.var.tenant.earlierDrafts.remove(params.kind, params.name),
  'GET /lost-drafts': (c, { query }) => c.var.tenant.earlierDrafts.listLost(query),
  'DELETE /lost-drafts/{revision}': (c, { params }) => c.var.tenant.earlierDrafts.dismissLost(params.revision),
  async 'POST /jobs/{name}/deploy'(c, { params, body }) {
    const view = await c.var.tenant.jobDrafts.deploy(params.name, body, launchOrigin(c).trigger);
    return acceptedRunResponse(c, { id: view.id, view });
  },
  'GET /jobs/{name}/versions': (c, { params, query }) => c.var.tenant.deployments.versions(params.name, query),
  'GET /jobs/{name}/versions/{version}': (c, { params }) =>
    c.var.tenant.deployments.version(params.name, params.version),
  async 'POST /jobs/{name}/versions/{version}/restore'(c, { params, body }) {
    const view = await c.var.tenant.deployments.restore(params.name, params.version, launchOrigin(c).trigger, body);
    return acceptedRunResponse(c, { id: view.id, view });
  },
  'POST /runs/{id}/test-again': async (c, { params, body }) =>
    acceptedRunResponse(c, await c.var.tenant.runs.testAgain(await runRecord(c, params.id), body, launchOrigin(c))),
  async 'GET /runs/{id}/previews'(c, { params }) {
    const written = await c.var.tenant.runs.testResults((await requireTestOptions(c, params.id)).id);
    const items = written.map(({ dataset, columns, rowCount }) => ({ dataset, columns, rowCount }));
    return { items, nextCursor: null };
  },
  async 'GET /runs/{id}/previews/{dataset}'(c, { params }) {
    const { id, previewLimit: limit = defaultPreviewLimit } = await requireTestOptions(c, params.id);
    const found = await c.var.tenant.runs.testResult(id, params.dataset);
    const { dataset, columns, rowCount } = found;
    const rows = scanRows(blobStore(c), await readManifest(blobStore(c), found), { limit });
    return rowsResponse(c, { dataset, columns, rowCount }, rows);
  },
} satisfies Handlers;
