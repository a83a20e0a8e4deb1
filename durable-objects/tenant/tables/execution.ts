import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Version } from '../../../core/model/version.ts';
import { json, longJson } from './columns.ts';

/** The latest version that a test run and its children have written to each dataset. */
export const testVersions = sqliteTable(
  'test_versions',
  {
    testId: text('test_id').notNull(),
    dataset: text('dataset').notNull(),
    createdAt: integer('created_at').notNull(),
    record: json<Version>('record'),
  },
  (table) => [
    primaryKey({ columns: [table.testId, table.dataset] }),
    index('test_versions_by_age').on(table.createdAt),
  ],
);

/** The versions that a test run wrote to a dataset before its latest. An approval or a comparison may need them. */
export const earlierTestVersions = sqliteTable(
  'earlier_test_versions',
  {
    testId: text('test_id').notNull(),
    dataset: text('dataset').notNull(),
    version: integer('version').notNull(),
    record: json<Version>('record'),
  },
  (table) => [primaryKey({ columns: [table.testId, table.dataset, table.version] })],
);

/** The definitions and inbox files that a test run and its children see in place of the live ones, until it ends. */
export const testDefinitions = sqliteTable(
  'test_definitions',
  {
    testId: text('test_id').notNull(),
    section: text('section').notNull(),
    name: text('name').notNull(),
    definition: longJson<unknown>('definition'),
  },
  (table) => [primaryKey({ columns: [table.testId, table.section, table.name] })],
);

/**
 * Always-up runners: Durable Objects that stay loaded for one job version. A runner of a replaced version is
 * `draining`: it only finishes its work. `meteredUntil` is how far its up time has been added to `meters`.
 */
export const standbys = sqliteTable(
  'standbys',
  {
    id: text('id').primaryKey(),
    job: text('job').notNull(),
    jobVersionId: text('job_version_id').notNull(),
    draining: integer('draining', { mode: 'boolean' }).notNull(),
    upSince: integer('up_since').notNull(),
    meteredUntil: integer('metered_until').notNull(),
  },
  (table) => [index('standbys_by_job').on(table.job)],
);

/** Usage by job and month (such as 2027-01, in the tenant's zone): time in tasks, and time with a dedicated runner. */
export const meters = sqliteTable(
  'meters',
  {
    month: text('month').notNull(),
    job: text('job').notNull(),
    taskMs: integer('task_ms').notNull(),
    upMs: integer('up_ms').notNull(),
  },
  (table) => [primaryKey({ columns: [table.month, table.job] })],
);
