import { index, integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Job } from '../../../core/model/job.ts';
import type { Version } from '../../../core/model/version.ts';
import { json } from './columns.ts';

export const jobDrafts = sqliteTable('job_drafts', {
  job: text('job').primaryKey(),
  definition: json<Job>('definition'),
  revision: text('revision').notNull(),
  /** The live version when the draft was begun; zero for a new job. */
  basedOn: integer('based_on').notNull(),
  savedAt: integer('saved_at').notNull(),
});

/** The latest that a test run and its children have written to each dataset. */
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
