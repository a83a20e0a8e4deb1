import { Hono } from 'hono';
import { basePath } from '../../core/api/route.ts';
import { Fault } from '../../core/fault.ts';
import { securityHeaders } from './access/security-headers.ts';
import { auditHandlers } from './audit.ts';
import { requireAccess } from './authenticate.ts';
import { backfillHandlers } from './backfills.ts';
import { callbackHandlers } from './callbacks.ts';
import { connectionHandlers } from './connections.ts';
import type { ApiEnv } from './context.ts';
import { datasetRowHandlers } from './dataset-rows.ts';
import { datasetHandlers } from './datasets.ts';
import { definitionsFileHandlers } from './definitions-file.ts';
import { deploymentHandlers } from './deployments.ts';
import { eventHandlers } from './events.ts';
import { filePreviewHandlers } from './file-preview.ts';
import { fileHandlers } from './files.ts';
import { type Handlers, mountRoutes } from './handlers.ts';
import { ingestHandlers } from './ingest.ts';
import { jobHandlers } from './jobs.ts';
import { liveHandlers } from './live.ts';
import { memberHandlers } from './members.ts';
import { monitoringHandlers } from './monitoring.ts';
import { problemResponse } from './problem.ts';
import { projectPreviewHandlers } from './project-previews.ts';
import { projectHandlers } from './projects.ts';
import { logRequest } from './request-log.ts';
import { runExportHandlers } from './run-exports.ts';
import { runHandlers } from './runs.ts';
import { signInHandlers } from './sign-in.ts';
import { tenantExportHandlers } from './tenant-export.ts';
import { tenantHandlers } from './tenants.ts';
import { drainRequestBody } from './unread-body.ts';
import { uploadHandlers } from './uploads.ts';
import { workspaceHandlers } from './workspace.ts';

/** `Required` makes a route without a handler a compile error. */
const handlers: Required<Handlers> = {
  ...monitoringHandlers,
  ...backfillHandlers,
  ...callbackHandlers,
  ...connectionHandlers,
  ...datasetRowHandlers,
  ...datasetHandlers,
  ...deploymentHandlers,
  ...eventHandlers,
  ...filePreviewHandlers,
  ...fileHandlers,
  ...ingestHandlers,
  ...jobHandlers,
  ...liveHandlers,
  ...memberHandlers,
  ...auditHandlers,
  ...projectPreviewHandlers,
  ...projectHandlers,
  ...runHandlers,
  ...runExportHandlers,
  ...signInHandlers,
  ...definitionsFileHandlers,
  ...tenantExportHandlers,
  ...tenantHandlers,
  ...uploadHandlers,
  ...workspaceHandlers,
};

export const api = new Hono<ApiEnv>().basePath(basePath);

api.use(drainRequestBody, logRequest, securityHeaders);
mountRoutes(api, handlers, requireAccess);
// Unknown routes need a valid key too, and are rate-limited. `job: 'any'` admits keys limited to certain jobs.
api.use(requireAccess({ access: { role: 'viewer', job: 'any', audit: false, check: 'in-tenant-call' } }));
api.notFound((c) =>
  problemResponse(new Fault('no-such-route', `There is no route ${c.req.method} ${c.req.path}.`, { status: 404 }), c),
);
api.onError(problemResponse);
