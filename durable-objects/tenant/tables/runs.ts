import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { DayRange } from '../../../core/model/date-range.ts';
import type { Alert } from '../../../core/model/notification.ts';
import type { Run, RunState } from '../../../core/runs/run.ts';
import type { CompletionReport } from '../../../core/workflow/protocol.ts';
import type { Cause } from '../../../core/workflow/state.ts';
import { json, longText } from './columns.ts';

/** Queued and running runs, and ended ones until they are written to history. */
export const runs = sqliteTable(
  'runs',
  {
    id: text('id').primaryKey(),
    job: text('job').notNull(),
    /** For a queued run, what it waits for. Then `running`, and null once the run has ended. */
    stage: text('stage').$type<NonNullable<Run['waitsFor']> | 'running'>(),
    /** For a child run: the parent's run id, and the path of the step that started the child. */
    parentStep: text('parent_step'),
    record: longText('record').notNull(),
  },
  (table) => [
    index('runs_by_job').on(table.job, table.stage, table.id).where(sql`stage is not null`),
    index('runs_by_stage').on(table.stage, table.id).where(sql`stage is not null`),
    index('runs_by_parent').on(table.parentStep).where(sql`parent_step is not null`),
  ],
);

/** A run's log in chunks. `end` is the length of the log up to and including this chunk. */
export const logs = sqliteTable(
  'logs',
  { runId: text('run_id').notNull(), end: integer('end').notNull(), text: text('text').notNull() },
  (table) => [primaryKey({ columns: [table.runId, table.end] })],
);

/** Runs that have changed since they were last written to history. */
export const outbox = sqliteTable('outbox', {
  runId: text('run_id').primaryKey(),
  revision: integer('revision').notNull(),
});

/** The run that each idempotency key (`causeKey`) created, so that a repeated request creates no second run. */
export const causes = sqliteTable(
  'causes',
  { key: text('key').primaryKey(), runId: text('run_id').notNull(), at: integer('at').notNull() },
  (table) => [index('causes_by_age').on(table.at)],
);

/** The files that each Event (a watch for arriving files) has seen, so that a file triggers jobs only once. */
export const eventFiles = sqliteTable(
  'event_files',
  { event: text('event').notNull(), path: text('path').notNull(), etag: text('etag').notNull() },
  (table) => [primaryKey({ columns: [table.event, table.path, table.etag] })],
);

export type Progress = Pick<Run, 'graph' | 'chargedTo' | 'secrets'>;

export interface RetryLink {
  /** The state from which to resume. Set for a child run or a retry that left work to do. */
  progress?: Progress;
  /** Set for a retry that left no work to do: the result to pass to a parent run that resumes later. */
  report?: Pick<CompletionReport, 'result' | 'approved' | 'secrets'>;
  /** How the run ended, and the job version that its `progress` follows. Links from earlier releases lack both. */
  state?: RunState;
  jobVersionId?: string;
  retriedBy?: string;
}

/** What is kept of an ended run, so that the run or its parent can be retried without reading history. */
export const retryLinks = sqliteTable(
  'sequels',
  {
    runId: text('run_id').primaryKey(),
    at: integer('at').notNull(),
    record: json<RetryLink>('record'),
  },
  (table) => [index('sequels_by_age').on(table.at)],
);

/** For each run that counted against the guardrails (run limits): how many of its uncounted retries have been used. */
export const freeRetries = sqliteTable('free_retries', {
  chargedTo: text('charged_to').primaryKey(),
  used: integer('used').notNull(),
});

/** A fingerprint of each publish step's inputs when it last wholly succeeded, used to skip unchanged work. */
export const publications = sqliteTable(
  'publications',
  { job: text('job').notNull(), step: text('step').notNull(), fingerprint: text('fingerprint').notNull() },
  (table) => [primaryKey({ columns: [table.job, table.step] })],
);

/** The version of a dataset that was last approved at each step of a job. Retention keeps it. */
export const approvals = sqliteTable(
  'approvals',
  {
    dataset: text('dataset').notNull(),
    job: text('job').notNull(),
    step: text('step').notNull(),
    version: integer('version').notNull(),
  },
  (table) => [primaryKey({ columns: [table.dataset, table.job, table.step] })],
);

/** A backfill runs a job once for each of `ranges`, in order. `done` counts the ranges that have finished. */
export interface Backfill {
  state: 'running' | 'stopped' | 'cancelled' | 'done';
  cause?: Cause;
  ranges: DayRange[];
  done: number;
  runId?: string;
  createdAt: number;
  /** The days that have no file: those left out of the plan, and those for which a run found none. */
  noFile?: DayRange[];
  dismissed?: boolean;
}

export const backfills = sqliteTable(
  'backfills',
  { id: text('id').primaryKey(), job: text('job').notNull(), record: json<Backfill>('record') },
  (table) => [index('backfills_by_job').on(table.job, table.id)],
);

export const alerts = sqliteTable('alerts', { id: text('id').primaryKey(), record: json<Alert>('record') });
