import { z } from 'zod';
import { approvalFilter, pageQuery, runFilter } from '../../model/filters.ts';
import { launch as launchRequest, productionLaunch } from '../../model/launch.ts';
import { backfillRequest } from '../../runs/backfill.ts';
import { type AccessRule, download, edit, launch, operate, read } from '../access-rules.ts';
import { anyFile, idempotencyHeader, positiveInteger, type Routes, route } from '../route.ts';
import { compareOptions, fileDownload } from './datasets.ts';

const startsRun = { headers: idempotencyHeader, status: [202], response: 'Run' } as const;
const readExports: AccessRule = { ...download, connection: () => ['use', 'exports'] };
const refresh = { ...startsRun, body: productionLaunch.pick({ dateRange: true }) };
const decision = {
  body: z.strictObject({ step: z.string(), comment: z.string().max(2000).optional() }),
  response: 'Run',
} as const;

export const runRoutes = {
  'POST /jobs/{name}/runs': route({ ...launch, job: 'name' }, 'Queue a run of a job', {
    ...startsRun,
    body: launchRequest,
  }),
  'POST /jobs/{name}/refresh': route(launch, 'Run the upstream jobs, and then this job', refresh),
  'POST /datasets/{name}/refresh': route(launch, 'Run all the jobs that feed a dataset', refresh),
  'GET /runs': route(read, 'List runs, newest first', {
    notes:
      'A run of more than 16 KB has `abridged: true` in place of its steps and variables. For `startedAfter` and `startedBefore`, a run that has not started has the time at which it was queued.',
    query: runFilter,
    list: 'Run',
  }),
  'GET /deleted-jobs': route(read, 'List the deleted jobs, whose runs stay in history', { list: 'DeletedJob' }),
  'GET /runs/{id}': route({ ...read, job: 'run' }, 'Get a run, or wait for its end', {
    notes: 'With `wait`, the response is held until the run ends, for at most that many seconds (up to 300).',
    query: z.object({ wait: z.coerce.number().min(0).default(0) }),
    response: 'Run',
  }),
  'GET /runs/{id}/log': route({ ...read, job: 'run' }, "Get a run's log", {
    notes: "`offset` skips that many characters, and `step` keeps one step's lines.",
    query: z.object({ offset: z.coerce.number().int().min(0).default(0), step: z.string().optional() }),
    file: 'text/plain',
  }),
  'GET /runs/{id}/snapshot': route(read, 'Get the definition and settings of a run', { response: 'Snapshot' }),
  'GET /runs/{id}/preferences': route(read, 'Get the preferences of a run', { response: 'EffectivePreferences' }),
  'GET /runs/{id}/diff': route(read, 'Compare the version that a step wrote with the previous one', {
    notes: 'For an approval step, the version under review is compared with the last approved one.',
    query: z.object({ step: z.string(), ...compareOptions }),
    response: 'Comparison',
  }),
  'GET /runs/{id}/rejects': route(download, 'Download the rejected rows that stopped a step', {
    notes: 'The rows are kept for 4 days. `step` defaults to the first step that has rejected rows.',
    ...fileDownload,
    query: z.object({ step: z.string().optional(), limit: positiveInteger.optional() }),
  }),
  'GET /runs/{id}/exports/{path}': route(readExports, 'Download a file as a run exported it to `exports`', {
    notes:
      'A file that has been replaced or deleted is written again from the version that the run published. If that version is gone too, the response is 404 `export-gone`. `step` defaults to the last step that exported to the path.',
    query: z.object({ step: z.string().optional() }),
    file: anyFile,
  }),
  'GET /runs/{id}/retry': route(read, 'Find out whether a retry of a run can work', { response: 'RetryOutlook' }),
  'POST /runs/{id}/retry': route(launch, 'Start a run that resumes at the failed steps', {
    ...startsRun,
    body: z.strictObject({ definition: z.enum(['current', 'original']).optional() }),
  }),
  'POST /runs/{id}/remedy': route(edit, "Apply one of a failed step's remedies, and retry", {
    notes: '`remedy` counts from 1. A remedy that is not marked `once` saves a new version of the job or project.',
    ...startsRun,
    body: z.strictObject({ remedy: z.int().min(1), step: z.string().optional() }),
  }),
  'POST /runs/{id}/update-and-retry': route(
    edit,
    "Pin the failed steps to their projects' latest versions, and retry",
    {
      notes: 'This saves a new version of each job in the `outdatedPins` of `GET /runs/{id}/retry`.',
      ...startsRun,
    },
  ),
  'POST /runs/{id}/cancel': route(operate, 'Cancel a run', { response: 'Run' }),
  'GET /approvals': route(read, 'List the steps that wait for approval, oldest run first', {
    notes: '`job` and `run` also select the approvals in child runs.',
    query: approvalFilter,
    list: 'Approval',
  }),
  'POST /runs/{id}/approve': route(operate, 'Approve a waiting step', decision),
  'POST /runs/{id}/reject': route(operate, 'Reject a waiting step', decision),
  'GET /alerts': route(read, 'List failures, missed deadlines and requests for approval', {
    query: pageQuery,
    list: 'Alert',
  }),
} satisfies Routes;

export const backfillRoutes = {
  'POST /jobs/{name}/backfills/preview': route({ ...operate, audit: false }, 'Preview the runs of a backfill', {
    body: backfillRequest,
    response: 'BackfillPlan',
  }),
  'POST /jobs/{name}/backfills': route(launch, 'Start a backfill', {
    body: backfillRequest,
    status: [202],
    response: 'Backfill',
  }),
  'GET /jobs/{name}/backfills': route(read, "List a job's backfills", { list: 'Backfill' }),
  'GET /backfills/{id}': route(read, 'Get a backfill', { response: 'Backfill' }),
  'POST /backfills/{id}/cancel': route(operate, 'Cancel a backfill', { response: 'Backfill' }),
  'POST /backfills/{id}/dismiss': route(operate, "Take an ended backfill off its job's page", { response: 'Backfill' }),
  'POST /backfills/{id}/resume': route(launch, 'Resume a stopped backfill', { response: 'Backfill' }),
} satisfies Routes;
