import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { json } from './columns.ts';

export const projectDrafts = sqliteTable('project_drafts', {
  name: text('name').primaryKey(),
  /** New at each change, and never used again. */
  tag: text('tag').notNull(),
  /** The saved version that the draft started from; null for a project that was never saved. */
  basedOn: integer('based_on'),
  updatedAt: integer('updated_at').notNull(),
  definition: json<Record<string, unknown>>('definition'),
});
