import { z } from 'zod';
import { columnTypes, timeKinds } from '../../columns/column.ts';
import { definitionsFile, maxFileBytes } from '../../model/definitions-file.ts';
import { deliveryFilter } from '../../model/delivery.ts';
import { pageQuery } from '../../model/filters.ts';
import { testLaunch } from '../../model/launch.ts';
import { name } from '../../model/name.ts';
import { usageNotifications } from '../../model/notification.ts';
import { deactivation, tenantSettings } from '../../model/tenant.ts';
import {
  type AccessRule,
  administer,
  download,
  edit,
  ownerOnly,
  read,
  readAsAdmin,
  readViaPost,
  stageFiles,
} from '../access-rules.ts';
import { formatQuery, idempotencyHeader, ifMatchHeader, type Routes, route } from '../route.ts';

const exportAll: AccessRule = { ...ownerOnly, audit: 'download', check: 'first' };

const month = z.string().regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'Write a month as 2027-01.');

const maxTestFiles = 1000;

const column = z.object({
  name: z.string(),
  type: z.enum(columnTypes),
  scale: z.int().min(0).max(38).optional(),
  timeKind: z.enum(timeKinds).optional(),
});

const checkedFile = definitionsFile.extend({
  incoming: z
    .record(name, z.object({ columns: z.array(column).max(10_000), blankColumns: z.array(z.string()).optional() }))
    .optional()
    .describe("The upload check's result for each dataset with a `file`. Without it, the columns are not checked."),
});
export type CheckedFile = z.infer<typeof checkedFile>;

const fileTest = testLaunch.omit({ kind: true, revision: true, version: true }).extend({
  job: name.describe('The job to run: one from the file, or else a saved one.'),
  definitions: definitionsFile,
  files: z
    .record(z.string(), z.strictObject({ upload: z.string(), size: z.int().min(0) }))
    .refine((files) => Object.keys(files).length <= maxTestFiles, `A test takes at most ${maxTestFiles} files.`)
    .optional()
    .describe('For each local file that `datasets` or `inbox` names, the upload that holds it.'),
});

export const workspaceRoutes = {
  'GET /tenant': route(read, "Get the workspace's settings", { response: 'Tenant' }),
  'PATCH /tenant': route(administer, "Change the workspace's time zone", {
    notes: 'Only the operator may change the other fields.',
    headers: ifMatchHeader,
    body: tenantSettings.partial(),
    response: 'Tenant',
  }),
  'POST /tenant/deactivate': route(administer, 'Deactivate all triggers', { body: deactivation, response: 'Tenant' }),
  'POST /tenant/reactivate': route(administer, 'Reactivate triggers', { response: 'Tenant' }),
  'GET /tenant/definitions': route(download, 'Get all definitions, with secrets masked', {
    query: formatQuery,
    response: 'DefinitionsFile',
  }),
  'POST /tenant/definitions/check': route(stageFiles, 'Check a definitions file without saving it', {
    body: checkedFile,
    maxBytes: maxFileBytes,
    response: 'DefinitionsCheck',
  }),
  'POST /tenant/definitions/test': route(
    { ...stageFiles, audit: 'launch' },
    'Test a definitions file without saving it',
    {
      body: fileTest,
      maxBytes: maxFileBytes,
      headers: idempotencyHeader,
      status: [202],
      response: 'Run',
    },
  ),
  'GET /tenant/export': route(exportAll, 'Download definitions, data and history', { file: 'application/zip' }),
  'POST /tenant/erase': route(ownerOnly, 'Erase the workspace permanently', {
    notes: "`name` is the workspace's name, as a confirmation.",
    body: z.strictObject({ name: z.string() }),
  }),
  'GET /usage': route(read, 'Get run counts and their guardrails', { response: 'Usage' }),
  'GET /usage/forecast': route(read, 'Forecast the runs that schedules will use', { response: 'Forecast' }),
  'GET /usage/time': route(read, "Get a month's task time and uptime, by job", {
    query: z.object({ month: month.optional() }),
    response: 'TimeUsage',
  }),
  'GET /storage': route(read, 'Get storage use', { response: 'Storage' }),
  'POST /storage/clean-up': route(administer, 'Delete unreferenced data', { response: 'CleanUp' }),
  'POST /live/tickets': route(readViaPost, 'Get a ticket for the live-updates WebSocket', {
    status: [201],
    response: 'Ticket',
  }),
  'GET /live': route('public', 'Open a WebSocket for live updates', {
    headers: { 'Sec-WebSocket-Protocol': '`millrace, TICKET`. A ticket works once.' },
    status: [101],
    rawResponse: true,
  }),
} satisfies Routes;

export const notificationRoutes = {
  'GET /deliveries': route(read, 'List notification deliveries', { query: deliveryFilter, list: 'Delivery' }),
  'POST /deliveries/{id}/retry': route(edit, 'Retry a delivery', { status: [202], response: 'Delivery' }),
  'GET /usage/notifications': route(read, 'Get who is warned of high usage', { response: 'UsageNotifications' }),
  'PUT /usage/notifications': route(administer, 'Set who is warned of high usage', {
    headers: ifMatchHeader,
    body: usageNotifications,
    response: 'UsageNotifications',
  }),
  'GET /mailbox': route(readAsAdmin, "Read the workspace's local mailbox", { query: pageQuery, response: 'Mailbox' }),
} satisfies Routes;
