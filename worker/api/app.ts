import { Fault } from '../../core/fault.ts';
import { holidayCalendar } from '../../core/model/calendar.ts';
import { environment } from '../../core/model/preferences.ts';
import { basePath } from '../access/gate.ts';
import { safeguards } from '../access/safeguards.ts';
import { asTenant } from './authenticate.ts';
import { backfillRoutes } from './backfills.ts';
import { callbackRoutes } from './callbacks.ts';
import { connectionRoutes } from './connections.ts';
import { router } from './context.ts';
import { datasetRowRoutes } from './dataset-rows.ts';
import { datasetRoutes, storageRoutes } from './datasets.ts';
import { listedDefinitionRoutes } from './definitions.ts';
import { deploymentRoutes } from './deployments.ts';
import { eventRoutes } from './events.ts';
import { filePreviewRoutes } from './file-preview.ts';
import { fileRoutes } from './files.ts';
import { functionRoutes } from './functions.ts';
import { ingestRoutes } from './ingest.ts';
import { jobRoutes } from './jobs.ts';
import { keyRoutes, tokenRoutes } from './keys.ts';
import { liveSocketRoutes, liveTicketRoutes } from './live.ts';
import { mailboxRoutes, operatorMailboxRoutes } from './mailbox.ts';
import { peopleRoutes } from './members.ts';
import { notificationRoutes } from './notifications.ts';
import { problemResponse } from './problem.ts';
import { projectDraftRoutes } from './project-drafts.ts';
import { projectPreviewRoutes } from './project-previews.ts';
import { projectRoutes } from './projects.ts';
import { qlikWebhookRoutes } from './qlik-webhook.ts';
import { runDiffRoutes } from './run-diff.ts';
import { runRoutes } from './runs.ts';
import { signInRoutes } from './sign-in.ts';
import { tenantExportRoutes } from './tenant-export.ts';
import { tenantRoutes } from './tenants.ts';
import { uploadRoutes } from './uploads.ts';
import { workspaceRoutes } from './workspace.ts';

export const api = router().basePath(basePath);

api.use(safeguards);
api.get('/health', (c) => c.json({ status: 'ok' }));
api.route('/tenants', tenantRoutes);
api.route('/operator/mailbox', operatorMailboxRoutes);
api.route('/auth', signInRoutes);
api.route('/tokens', tokenRoutes);
api.route('/callbacks', callbackRoutes);
api.route('/webhooks/qlik', qlikWebhookRoutes);
api.route('/live', liveSocketRoutes);

// Every route below needs a tenant's key or session, and a line in access/rules.ts.
api.use(asTenant);
api.route('/', peopleRoutes);
api.route('/tenant', tenantExportRoutes);
api.route('/keys', keyRoutes);
api.route('/', workspaceRoutes);
api.route('/', runRoutes);
api.route('/', uploadRoutes);
api.route('/datasets', datasetRoutes);
api.route('/datasets', datasetRowRoutes);
api.route('/previews', filePreviewRoutes);
api.route('/', backfillRoutes);
api.route('/', runDiffRoutes);
api.route('/', deploymentRoutes);
api.route('/storage', storageRoutes);
api.route('/live', liveTicketRoutes);
api.route('/jobs', jobRoutes);
api.route('/projects', projectRoutes);
api.route('/', projectDraftRoutes);
api.route('/previews', projectPreviewRoutes);
api.route('/functions', functionRoutes);
api.route('/events', eventRoutes);
api.route('/connections', connectionRoutes);
api.route('/files', fileRoutes);
api.route('/', notificationRoutes);
api.route('/mailbox', mailboxRoutes);
api.route('/ingest', ingestRoutes);
api.route(
  '/environments',
  listedDefinitionRoutes(environment, ({ environments }) => environments),
);
api.route(
  '/calendars',
  listedDefinitionRoutes(holidayCalendar, ({ calendars }) => calendars),
);

api.notFound((c) =>
  problemResponse(new Fault('no-such-route', `There is no route ${c.req.method} ${c.req.path}.`, { status: 404 })),
);
api.onError(problemResponse);
