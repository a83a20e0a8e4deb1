import { z } from 'zod';
import { pageQuery, runFilter } from '../../model/filters.ts';
import { formatOptions, formatOptionsFromQuery } from '../../model/format-options.ts';
import { launch, productionLaunch } from '../../model/launch.ts';
import { backfillRequest } from '../../runs/backfill.ts';
import { anyFile, counted, idempotent, type Routes } from '../route.ts';
import { comparing } from './datasets.ts';

const starts = { headers: idempotent, status: [202], answer: 'Run' } as const;
const refresh = { ...starts, body: productionLaunch.pick({ dateRange: true }) };
const decision = {
  body: z.strictObject({ step: z.string(), comment: z.string().max(2000).optional() }),
  answer: 'Run',
} as const;

export const runRoutes = {
  'POST /jobs/{name}/runs': { summary: 'Add a job to the queue', ...starts, body: launch },
  'POST /jobs/{name}/refresh': { summary: 'Run a job after all that is upstream of it', ...refresh },
  'POST /datasets/{name}/refresh': { summary: 'Run all the jobs that feed a dataset', ...refresh },
  'GET /runs': {
    summary: 'List runs, newest first',
    notes: 'A run of more than 16 KB has `abridged: true` in place of its steps and variables.',
    query: runFilter,
    list: 'Run',
  },
  'GET /runs/{id}': {
    summary: 'Get a run, or wait for its end',
    notes: 'With `wait`, it answers as soon as the run has ended or that many seconds, up to 300, are over.',
    query: z.object({ wait: z.coerce.number().min(0).default(0) }),
    answer: 'Run',
  },
  'GET /runs/{id}/log': {
    summary: "Get a run's log",
    notes: "`offset` skips that many characters, and `step` keeps one step's lines.",
    query: z.object({ offset: z.coerce.number().int().min(0).default(0), step: z.string().optional() }),
    file: 'text/plain',
  },
  'GET /runs/{id}/snapshot': { summary: 'Get the definition and settings of a run', answer: 'Snapshot' },
  'GET /runs/{id}/preferences': { summary: 'Get the preferences of a run', answer: 'EffectivePreferences' },
  'GET /runs/{id}/diff': {
    summary: 'Get what the version that a step wrote has changed',
    notes: 'For an approval, it compares the version that is shown with the one that the step last approved.',
    query: z.object({ step: z.string(), ...comparing }),
    answer: 'Comparison',
  },
  'GET /runs/{id}/rejects': {
    summary: 'Download the rejected rows that stopped a step',
    notes: 'They are kept for 4 days. Without `step`, it gives those of the first step that has any.',
    query: z.object({ step: z.string().optional(), limit: counted.optional() }),
    options: { schema: formatOptions, fromQuery: formatOptionsFromQuery },
    file: anyFile,
  },
  'POST /runs/{id}/retry': {
    summary: 'Start a run that resumes at the failed steps',
    ...starts,
    body: z.strictObject({ definition: z.enum(['current', 'original']).optional() }),
  },
  'POST /runs/{id}/remedy': {
    summary: "Take one of a failed step's remedies, and retry",
    notes: '`remedy` counts from 1. Unless it is marked `once`, it saves a new version of the job or of its project.',
    ...starts,
    body: z.strictObject({ remedy: z.int().min(1), step: z.string().optional() }),
  },
  'POST /runs/{id}/cancel': { summary: 'Cancel a run', answer: 'Run' },
  'POST /runs/{id}/approve': { summary: 'Approve a step that waits', ...decision },
  'POST /runs/{id}/reject': { summary: 'Reject a step that waits', ...decision },
  'GET /alerts': { summary: 'List failures and missed deadlines', query: pageQuery, list: 'Alert' },
} as const satisfies Routes;

export const backfillRoutes = {
  'POST /jobs/{name}/backfills/preview': {
    summary: 'Get the runs that a backfill would make',
    body: backfillRequest,
    answer: 'BackfillPlan',
  },
  'POST /jobs/{name}/backfills': {
    summary: 'Start a backfill',
    body: backfillRequest,
    status: [202],
    answer: 'Backfill',
  },
  'GET /jobs/{name}/backfills': { summary: "List a job's backfills", list: 'Backfill' },
  'GET /backfills/{id}': { summary: 'Get a backfill', answer: 'Backfill' },
  'POST /backfills/{id}/cancel': { summary: 'Cancel a backfill', answer: 'Backfill' },
  'POST /backfills/{id}/resume': { summary: 'Resume a backfill that has stopped', answer: 'Backfill' },
} as const satisfies Routes;
