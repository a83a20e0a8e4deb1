import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Json, JsonObject } from '../../../core/json.ts';
import type { LogLevel } from '../../../core/model/preferences.ts';
import type { Version } from '../../../core/model/version.ts';
import type { Claim, TaskRun, Work } from '../../../core/runs/task.ts';
import type { Address, Cause } from '../../../core/workflow/state.ts';
import { json, longJson } from './columns.ts';

/** `kind` selects the timer's handler, and `subject` identifies what the timer is for, such as a task or a run. */
export const timers = sqliteTable(
  'timers',
  { kind: text('kind').notNull(), subject: text('subject').notNull(), dueAt: integer('due_at').notNull() },
  (table) => [primaryKey({ columns: [table.kind, table.subject] }), index('timers_by_time').on(table.dueAt)],
);

export type BackgroundTaskResult = { result?: JsonObject; versions: Version[] } | { cause: Cause };

export interface TaskRecord {
  work: Work;
  run?: TaskRun;
  /** The task's step in its run's graph. Absent for the task that looks up a date range. */
  address?: Address;
  retries: number;
  logLevel: LogLevel;
  createdAt: number;
  attempt: number;
  /** The number of transient errors and expired leases since the task last made progress. */
  failures: number;
  /** When the current attempt began. */
  claimedAt?: number;
  /** The number of queue messages that were sent since the task was last claimed. */
  offers: number;
  /** The dataset versions that the task works on, fixed when the task is allowed to start. */
  versions?: Version[];
  checkpoint?: Json;
  segment?: Claim['segment'];
  /** For a task that was split into parallel segments: how many have started, and their results (empty until done). */
  split?: { plan: string; started: number; results: string[] };
  callback?: JsonObject;
  /** True until an attempt has seen `callback`. */
  callbackIsNews?: boolean;
  waiting?: Cause;
  /** For an Event's task: when its last poll ended, and when its polls began to fail, if the last one failed. */
  polled?: { at: number; failingSince?: number };
  /** True if a request waits for this background task. The task's result is then kept in `settled`. */
  awaited?: boolean;
  settled?: BackgroundTaskResult;
}

/**
 * held: waits for a run slot or a lane (a runner). in-line: waits for a dataset lock. offered: a queue message is sent.
 * leased: a runner has it. sleeping: snoozed, or backing off. split: waits for its segments. settled: only its result
 * is kept. Every state but `held`, `in-line` and `split` has a timer that moves the task on.
 */
export type TaskState = 'held' | 'in-line' | 'offered' | 'leased' | 'sleeping' | 'split' | 'settled';

export const tasks = sqliteTable(
  'tasks',
  {
    id: text('id').primaryKey(),
    runId: text('run_id'),
    step: text('step'),
    state: text('state').$type<TaskState>().notNull(),
    heavy: integer('heavy', { mode: 'boolean' }).notNull(),
    writes: json<string[]>('writes'),
    /** The number of the runner (a Durable Object that executes tasks) that has the task. */
    lane: integer('lane'),
    /** The id of the job's dedicated (always-up) runner, if the task runs there. It then needs no concurrency slot. */
    standby: text('standby'),
    wakeOn: text('wake_on'),
    /** True if a wake-up signal arrived while a runner had the task, so that what the runner saw may be stale. */
    poked: integer('poked', { mode: 'boolean' }).notNull(),
    record: longJson<TaskRecord>('record'),
  },
  (table) => [
    index('tasks_by_state').on(table.state, table.heavy, table.id),
    index('tasks_by_run').on(table.runId, table.step),
    index('tasks_by_signal').on(table.wakeOn, table.id),
  ],
);
export type Task = typeof tasks.$inferSelect;

/** The task that holds each dataset's write lock. */
export const datasetLocks = sqliteTable('turns', {
  dataset: text('dataset').primaryKey(),
  taskId: text('task_id').notNull(),
});
