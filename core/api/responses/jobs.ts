import { z } from 'zod';
import { holidayCalendar } from '../../model/calendar.ts';
import { draftKind } from '../../model/draft.ts';
import { job, jobTypes } from '../../model/job.ts';
import { environment } from '../../model/preferences.ts';
import { deactivation } from '../../model/tenant.ts';
import { runStates } from '../../runs/run.ts';
import { anyFields, cause, count, flag, instant, issue, keys, listedDefinition, text, texts } from './fields.ts';

export const runState = z.enum(runStates);

export const pins = z
  .object({ projects: z.record(text, count), datasets: z.record(text, count) })
  .describe('The project and dataset versions that the job is pinned to, by name.');

const JobSummary = z.object({
  name: text,
  type: z.enum(jobTypes),
  description: text.optional(),
  owner: text.optional(),
  version: count,
  active: flag,
  deactivation: deactivation.optional(),
  triggerCount: count,
  firstTrigger: text.optional().describe('Describes the first trigger that can fire, if any can.'),
  deactivatedTriggers: z
    .object({ count, first: text })
    .optional()
    .describe('Present if some of the triggers are deactivated: how many, and a description of the first.'),
  nextRunAt: instant.optional(),
  willNotFire: cause
    .optional()
    .describe('Present if the job has triggers, but they will start no run as things stand.'),
  lastState: runState.optional(),
  lastFinishedAt: instant.optional(),
  openFailure: z
    .object({ id: text, state: runState, finishedAt: instant })
    .optional()
    .describe('The latest failed run whose failed steps have not run since.'),
  liveRun: z.object({ id: text, state: z.enum(['queued', 'running']) }).optional(),
  recentRuns: z.array(z.object({ id: text, state: runState })).describe('Newest first.'),
});

const triggerStatus = z.object({
  position: count,
  text,
  active: flag,
  deactivation: deactivation.optional(),
  nextAt: instant.optional(),
  willNotFire: cause.optional().describe('Present if the trigger will not fire as things stand.'),
  fired: flag.optional().describe('The trigger has fired, and the job is waiting for its other triggers.'),
});

const valueAndOrigin = z.object({ value: z.unknown(), origin: text });
const effectiveValues = z.record(
  text,
  valueAndOrigin.extend({
    overridden: z.array(valueAndOrigin).describe('The overridden values, highest priority first.'),
  }),
);

const JobDraftSummary = z.object({
  job: text,
  revision: text,
  /** The live version of the job that the draft started from. Null if there was none. */
  basedOn: count.nullable(),
  liveVersion: count.nullable(),
  savedAt: instant.optional(),
  savedBy: text.nullable(),
  authors: texts,
});

const JobDraft = JobDraftSummary.extend({
  definition: job,
  /** The validation issues that prevent deploying the draft. */
  flaws: z.array(issue.omit({ keys: true }).extend({ path: keys })),
  warnings: texts,
});

const EarlierDraftSummary = z.object({ revision: text, savedAt: instant, savedBy: text.nullable(), authors: texts });

const JobVersionSummary = z.object({ version: count, live: flag, deployedAt: instant.optional(), pins });

export const jobResponses = {
  Job: job,
  JobSummary,
  JobStatus: JobSummary.extend({
    why: z.array(cause).describe('Why the job is not running, most important reason first.'),
    pins,
    triggers: z.array(triggerStatus),
  }),
  EffectivePreferences: z.object({
    job: effectiveValues,
    steps: z.array(z.object({ path: texts, preferences: effectiveValues })),
  }),
  Runner: z.object({
    id: text,
    version: count,
    state: text.describe('`up`, or `draining` while it finishes the tasks of an earlier version.'),
    upSince: instant.optional(),
    pendingTasks: count,
  }),
  SchedulePreview: z.object({ next: z.array(instant), text }),
  JobDraftSummary,
  JobDraft,
  DraftOrLiveJob: z.object({
    draft: JobDraft.optional(),
    live: z.object({ definition: job, version: count }).optional(),
  }),
  EarlierDraftSummary,
  EarlierDraft: EarlierDraftSummary.extend({ definition: anyFields }),
  LostDraft: z.object({
    kind: draftKind,
    name: text,
    revision: text,
    replacedBy: text.nullable(),
    replacedAt: instant,
  }),
  JobVersionSummary,
  JobVersion: JobVersionSummary.extend({ definition: job }),
  Environment: environment,
  ListedEnvironment: listedDefinition(environment),
  Calendar: holidayCalendar,
  ListedCalendar: listedDefinition(holidayCalendar),
};
