import { z } from 'zod';
import { holidayCalendar } from '../../model/calendar.ts';
import { jobFilter, pageQuery } from '../../model/filters.ts';
import { job } from '../../model/job.ts';
import { deployment, draftChange } from '../../model/job-draft.ts';
import { name } from '../../model/name.ts';
import { environment } from '../../model/preferences.ts';
import { schedule } from '../../model/schedule.ts';
import { deactivation, instant } from '../../model/tenant.ts';
import { counted, definitionRoutes, type Routes } from '../route.ts';

const whichTrigger = z.strictObject({ trigger: z.int().min(0).optional() });

const { 'GET /jobs': _, ...jobsByName } = definitionRoutes('/jobs', 'a job', {
  body: job,
  answer: 'Job',
  list: 'JobSummary',
});

export const jobRoutes = {
  'GET /jobs': { summary: 'List jobs', query: jobFilter, list: 'JobSummary' },
  ...jobsByName,
  'GET /jobs/{name}/status': { summary: "Get a job's triggers, and why it is not running", answer: 'JobStatus' },
  'GET /jobs/{name}/preferences': {
    summary: 'Get the preferences in effect, each with its origin',
    query: z.object({ draft: z.stringbool().default(false) }),
    answer: 'EffectivePreferences',
  },
  'GET /jobs/{name}/runners': { summary: "List an always-up job's runners", list: 'Runner' },
  'POST /jobs/{name}/deactivate': {
    summary: 'Deactivate a job or one of its triggers',
    notes: '`trigger` is a position in the list of triggers, from 0.',
    body: deactivation.extend(whichTrigger.shape),
    answer: 'JobStatus',
  },
  'POST /jobs/{name}/reactivate': {
    summary: 'Reactivate a job or one of its triggers',
    body: whichTrigger,
    answer: 'JobStatus',
  },
  'POST /jobs/{name}/accept-schema': { summary: "Accept the changed columns of a job's inputs" },
  'POST /schedules/preview': {
    summary: "Get a schedule's next times",
    body: z.strictObject({
      trigger: schedule,
      after: instant.transform(Date.parse).optional(),
      count: z.int().min(1).max(1000).optional(),
    }),
    answer: 'SchedulePreview',
  },
  ...definitionRoutes('/environments', 'an environment', {
    body: environment,
    answer: 'Environment',
    list: 'ListedEnvironment',
  }),
  ...definitionRoutes('/calendars', 'a calendar', {
    body: holidayCalendar,
    answer: 'Calendar',
    list: 'ListedCalendar',
  }),
} as const satisfies Routes;

export const deploymentRoutes = {
  'GET /drafts': { summary: 'List drafts of jobs', query: pageQuery, list: 'JobDraftSummary' },
  'GET /jobs/{name}/draft': { summary: "Get a job's draft, with its faults", answer: 'JobDraft' },
  'PUT /jobs/{name}/draft': {
    summary: "Save a job's draft",
    notes: 'Once there is a draft, send its `revision`. An older one is refused with 409.',
    params: { name },
    body: draftChange,
    status: [200, 201],
    answer: 'JobDraft',
  },
  'DELETE /jobs/{name}/draft': {
    summary: "Discard a job's draft",
    query: z.object({ revision: z.string().optional() }),
  },
  'POST /jobs/{name}/deploy': { summary: "Deploy a job's draft", body: deployment, status: [202], answer: 'Run' },
  'GET /jobs/{name}/versions': { summary: "List a job's versions", query: pageQuery, list: 'JobVersionSummary' },
  'GET /jobs/{name}/versions/{version}': {
    summary: 'Get a version of a job',
    params: { version: counted },
    answer: 'JobVersion',
  },
  'POST /jobs/{name}/versions/{version}/restore': {
    summary: 'Deploy an earlier version of a job',
    params: { version: counted },
    status: [202],
    answer: 'Run',
  },
  'GET /runs/{id}/previews': { summary: 'List what a test run would have written', list: 'TestResult' },
  'GET /runs/{id}/previews/{dataset}': {
    summary: 'Get the first rows that a test run would have written',
    answer: 'TestRows',
    ownResponse: true,
  },
} as const satisfies Routes;
