import { z } from 'zod';
import { holidayCalendar } from '../../model/calendar.ts';
import { deployment, draftChange, draftKind, draftSaveQuery, restoration } from '../../model/draft.ts';
import { jobFilter, pageQuery } from '../../model/filters.ts';
import { job } from '../../model/job.ts';
import { testOptions } from '../../model/launch.ts';
import { name } from '../../model/name.ts';
import { environment } from '../../model/preferences.ts';
import { schedule } from '../../model/schedule.ts';
import { deactivation, instant } from '../../model/tenant.ts';
import { administer, edit, launch, operate, read, readViaPost } from '../access-rules.ts';
import { definitionRoutes, idempotencyHeader, positiveInteger, type Routes, route } from '../route.ts';

const triggerChoice = z.strictObject({ trigger: z.int().min(0).optional() });

export const jobRoutes = {
  ...definitionRoutes(edit, '/jobs', 'a job', job, 'Job', 'JobSummary'),
  // The list of jobs takes more filters than the other lists of definitions.
  'GET /jobs': route(read, 'List jobs', { query: jobFilter, list: 'JobSummary' }),
  'GET /jobs/{name}/status': route(read, "Get a job's triggers, and why it is not running", { response: 'JobStatus' }),
  'GET /jobs/{name}/preferences': route(read, 'Get the preferences in effect, each with its origin', {
    query: z.object({ draft: z.stringbool().default(false) }),
    response: 'EffectivePreferences',
  }),
  'GET /jobs/{name}/runners': route(read, "List an always-up job's runners", { list: 'Runner' }),
  'POST /jobs/{name}/deactivate': route(operate, 'Deactivate a job or one of its triggers', {
    notes: '`trigger` is a position in the list of triggers, counted from 0.',
    body: deactivation.extend(triggerChoice.shape),
    response: 'JobStatus',
  }),
  'POST /jobs/{name}/reactivate': route(operate, 'Reactivate a job or one of its triggers', {
    body: triggerChoice,
    response: 'JobStatus',
  }),
  'POST /jobs/{name}/accept-schema': route(edit, "Accept the changed columns of a job's inputs"),
  'POST /schedules/preview': route(readViaPost, "Get a schedule's next run times", {
    body: z.strictObject({
      trigger: schedule,
      after: instant.transform(Date.parse).optional(),
      count: z.int().min(1).max(1000).optional(),
    }),
    response: 'SchedulePreview',
  }),
  ...definitionRoutes(edit, '/environments', 'an environment', environment, 'Environment', 'ListedEnvironment'),
  ...definitionRoutes(edit, '/calendars', 'a calendar', holidayCalendar, 'Calendar', 'ListedCalendar'),
} satisfies Routes;

export const deploymentRoutes = {
  'GET /drafts': route(read, 'List job drafts', { query: pageQuery, list: 'JobDraftSummary' }),
  'GET /jobs/{name}/draft': route(read, "Get a job's draft, with its validation issues", { response: 'JobDraft' }),
  'GET /jobs/{name}/draft-or-live': route(read, "Get a job's draft or, if it has none, its live version", {
    notes: 'The response is empty if there is neither.',
    response: 'DraftOrLiveJob',
  }),
  'PUT /jobs/{name}/draft': route(edit, "Save a job's draft", {
    notes: 'Once there is a draft, send its `revision`. An outdated revision is rejected with 409.',
    params: { name },
    query: draftSaveQuery,
    body: draftChange,
    isRepeatable: true,
    status: [200, 201],
    response: 'JobDraft',
  }),
  'DELETE /jobs/{name}/draft': route(edit, "Discard a job's draft", {
    query: z.object({ revision: z.string().optional() }),
  }),
  'GET /earlier-drafts/{kind}/{name}': route(read, 'List the replaced and discarded drafts of a job or project', {
    params: { kind: draftKind },
    list: 'EarlierDraftSummary',
  }),
  'GET /earlier-drafts/{kind}/{name}/{revision}': route(read, 'Get a replaced or discarded draft', {
    params: { kind: draftKind },
    response: 'EarlierDraft',
  }),
  'DELETE /earlier-drafts/{kind}/{name}': route(administer, 'Delete earlier drafts', { params: { kind: draftKind } }),
  'GET /lost-drafts': route(read, 'List your drafts that somebody else has replaced or discarded', {
    query: pageQuery,
    list: 'LostDraft',
  }),
  'DELETE /lost-drafts/{revision}': route({ ...edit, audit: false }, 'Take a draft off your list of lost drafts', {
    notes: 'It stays among the earlier drafts.',
  }),
  'POST /jobs/{name}/deploy': route(edit, "Deploy a job's draft", { body: deployment, status: [202], response: 'Run' }),
  'GET /jobs/{name}/versions': route(read, "List a job's versions", { query: pageQuery, list: 'JobVersionSummary' }),
  'GET /jobs/{name}/versions/{version}': route(read, 'Get a version of a job', {
    params: { version: positiveInteger },
    response: 'JobVersion',
  }),
  'POST /jobs/{name}/versions/{version}/restore': route(edit, 'Deploy an earlier version of a job', {
    params: { version: positiveInteger },
    body: restoration,
    status: [202],
    response: 'Run',
  }),
  'POST /runs/{id}/test-again': route(launch, 'Repeat a test run with other options', {
    notes: 'The new test has the same definition, date range and variables. The body replaces its other options.',
    body: testOptions,
    headers: idempotencyHeader,
    status: [202],
    response: 'Run',
  }),
  'GET /runs/{id}/previews': route(read, 'List what a test run would have written', { list: 'TestResult' }),
  'GET /runs/{id}/previews/{dataset}': route(read, 'Get the first rows that a test run would have written', {
    response: 'TestRows',
    rawResponse: true,
  }),
} satisfies Routes;
