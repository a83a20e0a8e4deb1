import { z } from 'zod';
import { job, jobTypes } from '../../model/job.ts';
import { tested, testOptions } from '../../model/launch.ts';
import { jobAlertKinds } from '../../model/notification.ts';
import { preferences } from '../../model/preferences.ts';
import { runKinds, runTriggers } from '../../runs/run.ts';
import { stepStatuses } from '../../workflow/state.ts';
import type { StepView } from '../../workflow/view.ts';
import { columns, count, day, dayRange, flag, instant, jsonObject, rows, text, texts } from './fields.ts';
import { pins, runState } from './jobs.ts';
import { remedies } from './remedies.ts';

export const alertKind = z.enum([...jobAlertKinds, 'usage']);

const reasonFields = {
  reason: text.optional().describe('A code, such as `timeout`, `unchanged` or `schema-changed`.'),
  message: text.optional().describe('The reason in plain words.'),
};

const retriedBy = z
  .object({ id: text, state: runState })
  .optional()
  .describe('The later run that took over the work of this run.');

const RunStep: z.ZodType<StepView> = z.object({
  state: z.enum(stepStatuses),
  ...reasonFields,
  remedies: remedies.optional(),
  hasRejects: flag.optional().describe('Rejected rows stopped the step. `/runs/{id}/rejects` returns them.'),
  startedAt: instant.optional(),
  finishedAt: instant.optional(),
  result: jsonObject.optional(),
  get tasks() {
    return z.record(text, RunStep).optional();
  },
  get iterations() {
    return z.array(z.object({ iteration: count, variables: jsonObject, steps: z.record(text, RunStep) })).optional();
  },
});

const TestResult = z.object({ dataset: text, columns, rowCount: count });
const remaining = count.nullable();

export const runResponses = {
  Run: z.object({
    id: text,
    job: text,
    type: z.enum(jobTypes),
    kind: z.enum(runKinds),
    state: runState,
    ...reasonFields,
    trigger: z.enum(runTriggers),
    counted: flag.describe('The run counts against the guardrails.'),
    queuedAt: instant,
    scheduledFor: instant.optional(),
    startedAt: instant.optional(),
    finishedAt: instant.optional(),
    dateRange: dayRange.optional(),
    parentRun: text.optional(),
    retryOf: text.optional(),
    retriedBy,
    files: texts.optional().describe('The files that triggered it.'),
    test: testOptions.extend({ id: text, ...tested.shape }).optional(),
    cuts: z
      .array(
        z.object({
          job: text,
          step: text,
          input: text,
          unit: z.enum(['row', 'file']),
          read: count,
          total: count.optional(),
        }),
      )
      .optional()
      .describe("The inputs that a test's limits cut short. It is absent if every input was read whole."),
    steps: z.record(text, RunStep),
    variables: jsonObject,
    abridged: flag.optional(),
  }),
  RunStep,
  RetryOutlook: z.object({
    possible: flag.describe('False if a retry would be refused or fail at once. `reason` and `message` then say why.'),
    ...reasonFields,
    retriedBy,
    changedProjects: texts.describe("The projects of the run's failed steps that have been saved since."),
    outdatedPins: z
      .array(z.object({ job: text, project: text, pinned: count, latest: count }))
      .describe('The pins that keep a retry from using the latest version of a project that failed.'),
    drafts: z
      .array(z.object({ kind: z.enum(['job', 'project']), name: text }))
      .describe('The drafts of the job and of the failed projects, which a retry does not use.'),
  }),
  Approval: z.object({
    runId: text,
    job: text,
    kind: z.enum(runKinds),
    step: text.describe('The name by which to approve it, such as `each[2]/review`.'),
    message: text.optional().describe("What the job's author wrote for the approver."),
    since: instant,
    dataset: text.optional(),
    version: count.optional().describe('The version under review. Absent if the dataset has none.'),
  }),
  DeletedJob: z.object({ name: text }),
  Snapshot: z.object({
    version: count,
    definition: job,
    pins,
    timeZone: text.optional(),
    environments: z.record(text, preferences),
    dateRange: dayRange.optional(),
    variables: jsonObject,
  }),
  TestResult,
  TestRows: TestResult.extend({ rows }),
  Alert: z.object({
    id: text,
    kind: alertKind,
    job: text.optional(),
    runId: text.optional(),
    steps: texts.optional().describe('For a request for approval: the steps that began to wait.'),
    message: text,
    at: instant,
    retriedBy,
    waiting: flag.optional().describe('For a request for approval: one of its steps is still waiting.'),
  }),
  BackfillPlan: z.object({
    missing: z.array(day),
    noFile: z.array(dayRange).describe('Days to load whose files are not there. No run is made for such days alone.'),
    futureDays: count.describe("How many days were left out because they are after today in the workspace's zone."),
    ranges: z.array(dayRange),
    runs: count,
    cost: count.describe('The guardrail counts it will use, including the jobs that each run starts.'),
    isComplete: flag.describe('False when a loop of unknown length starts jobs, and was counted as one iteration.'),
    remaining: z.object({ daily: remaining, weekly: remaining, monthly: remaining }),
    fits: flag,
  }),
  Backfill: z.object({
    id: text,
    job: text,
    state: z.enum(['running', 'done', 'stopped', 'cancelled']),
    ...reasonFields,
    runs: count,
    done: count,
    next: dayRange.optional(),
    noFile: z.array(dayRange).describe('The days that have no file, as far as is known yet.'),
    stillMissing: z
      .array(dayRange)
      .optional()
      .describe('The days of `noFile` that are still missing. Only in a list, for a backfill that is not dismissed.'),
    dismissed: flag.describe("True if it is no longer shown on its job's page."),
    runId: text.optional(),
    createdAt: instant,
  }),
};

export type RunView = z.output<typeof runResponses.Run>;
export type RetryOutlook = z.output<typeof runResponses.RetryOutlook>;
export type ApprovalView = z.output<typeof runResponses.Approval>;
