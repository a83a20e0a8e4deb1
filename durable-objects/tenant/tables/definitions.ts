import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Schema } from '../../../core/columns/column.ts';
import type { Job, JobType } from '../../../core/model/job.ts';
import type { Deactivation } from '../../../core/model/tenant.ts';
import type { Trigger } from '../../../core/model/trigger.ts';
import type { Reference, ReferenceKind } from '../../../core/runs/references.ts';
import type { RunState } from '../../../core/runs/run.ts';
import { json } from './columns.ts';

/** The tenant's own settings and counters, as one JSON value for each key. */
export const facts = sqliteTable('facts', { key: text('key').primaryKey(), value: json<unknown>('value') });

/** Connections, Events, environments, calendars, members and service accounts. */
export const definitions = sqliteTable(
  'definitions',
  {
    noun: text('noun').$type<ReferenceKind>().notNull(),
    name: text('name').notNull(),
    definition: json<unknown>('definition'),
    updatedAt: integer('updated_at').notNull(),
  },
  (table) => [primaryKey({ columns: [table.noun, table.name] })],
);

/** A step at which a run stopped, by its `stepKey`, with the child run that it left unfinished. */
export interface OwedStep {
  key: string;
  child?: { job: string; runId: string };
}

export interface UnfinishedRun {
  runId: string;
  parentRun?: string;
  /** A hash of the work that the run had to do. */
  work: string;
  isError: boolean;
  /** The steps that a later run must run to take this one's place. Entries from earlier releases lack them. */
  steps?: OwedStep[];
  /** Set for a run that failed, until its steps have run again, even if that was for other work. */
  failure?: { state: RunState; finishedAt: number };
  /** The running run that stands in for its retry. */
  takenBy?: string;
  /** True once such a run has ended without running the steps. */
  wasPassedOver?: boolean;
}

/** A job's mutable state: its live version, and what its runs have done. */
export interface JobProgress {
  versionId: string;
  version: number;
  deactivation?: Deactivation;
  /** The latest runs, newest first. */
  recent: { id: string; state: RunState }[];
  /** For metrics: how many runs have ended in each state. `runMs` is the total duration of those runs. */
  ended?: Partial<Record<RunState, number>>;
  runMs?: number;
  lastStartedAt?: number;
  /**
   * Set while the job's last run is an error: the id of the run that counted against the guardrails (run limits). A new
   * run may use that run's uncounted retries.
   */
  failedCharge?: string;
  /** The latest runs that a retry could resume, newest first. */
  unfinishedRuns?: UnfinishedRun[];
  /** True from a run that failed or was over the limit until the success that raises a recovery alert. */
  failing?: boolean;
  /** The last run that succeeded or had nothing new, for deadlines. `forced`: a user or an API call started it. */
  lastDone?: { runId: string; queuedAt: number; finishedAt: number; forced?: boolean };
  previousDeadline?: number;
  /** The end of the day, week or month for whose run limit an "Over limit" alert was last raised. */
  overLimitUntil?: number;
}

export const jobs = sqliteTable(
  'jobs',
  {
    name: text('name').primaryKey(),
    type: text('type').$type<JobType>().notNull(),
    owner: text('owner'),
    /** When the job's deactivation ends, or zero while it is active. */
    inactiveUntil: integer('inactive_until').notNull(),
    lastState: text('last_state').$type<RunState>(),
    lastFinishedAt: integer('last_finished_at'),
    nextRunAt: integer('next_run_at'),
    progress: json<JobProgress>('progress'),
  },
  (table) => [
    index('jobs_by_type').on(table.type, table.name),
    index('jobs_by_owner').on(table.owner, table.name),
    index('jobs_by_activity').on(table.inactiveUntil, table.name),
    index('jobs_by_last_state').on(table.lastState, table.name),
    index('jobs_by_last_finish').on(table.lastFinishedAt),
    index('jobs_by_next_run').on(table.nextRunAt),
  ],
);
export type JobRow = typeof jobs.$inferSelect;

/** The project versions that a job names, and the versions that its `current` inputs had when it was saved. */
export interface Pins {
  projects: [name: string, version: number][];
  datasets: [name: string, version: number][];
}

/** Job versions are never changed or removed, because runs in history refer to them. */
export const jobVersions = sqliteTable(
  'job_versions',
  {
    id: text('id').primaryKey(),
    job: text('job').notNull(),
    version: integer('version').notNull(),
    definition: json<Job>('definition'),
    pins: json<Pins>('pins'),
    savedAt: integer('saved_at').notNull(),
  },
  (table) => [index('job_versions_by_job').on(table.job, table.version)],
);

export interface TriggerProgress {
  /** An interval schedule with no `start` counts its periods from this time. */
  anchor: number;
  deactivation?: Deactivation;
  /** Set once this trigger has fired, if the job waits for all its triggers. `quiet`: upstream had nothing new. */
  fired?: { quiet?: boolean; files?: string[] };
}

export const triggers = sqliteTable(
  'triggers',
  {
    job: text('job').notNull(),
    position: integer('position').notNull(),
    trigger: json<Trigger>('trigger'),
    /** What the trigger listens to: an Event, a dataset, a job or a job's step. Null for a schedule. */
    subject: text('subject'),
    /** A schedule's first run time that has not been handled. */
    nextAt: integer('next_at'),
    progress: json<TriggerProgress>('progress'),
  },
  (table) => [
    primaryKey({ columns: [table.job, table.position] }),
    index('triggers_by_subject').on(table.subject),
    index('triggers_by_next_tick').on(table.job, table.nextAt),
  ],
);
export type TriggerRow = typeof triggers.$inferSelect;

/** Each row says that `userName` (a definition or run) refers to `name`. A `version` pins a dataset or project. */
export const uses = sqliteTable(
  'uses',
  {
    userNoun: text('user_noun').$type<ReferenceKind | 'warning' | 'run'>().notNull(),
    userName: text('user_name').notNull(),
    noun: text('noun').$type<ReferenceKind>().notNull(),
    name: text('name').notNull(),
    role: text('role').$type<Reference['role']>().notNull(),
    version: integer('version'),
  },
  (table) => [
    index('uses_by_user').on(table.userNoun, table.userName),
    index('uses_by_target').on(table.noun, table.name),
  ],
);

/** For each input dataset of a job's publish steps: the accepted columns, against which schema changes are detected. */
export const acceptedSchemas = sqliteTable(
  'accepted_schemas',
  { job: text('job').notNull(), dataset: text('dataset').notNull(), columns: json<Schema>('columns') },
  (table) => [primaryKey({ columns: [table.job, table.dataset] })],
);
