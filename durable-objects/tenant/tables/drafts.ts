import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { DraftKind } from '../../../core/model/draft.ts';
import { json } from './columns.ts';

const draftColumns = () => ({
  kind: text('kind').$type<DraftKind>().notNull(),
  name: text('name').notNull(),
  /** A new id for each save. Later revisions sort later. */
  revision: text('revision').notNull(),
  /** The live version when the draft was begun, or zero if there was none. */
  basedOn: integer('based_on').notNull(),
  savedAt: integer('saved_at').notNull(),
  /** Null for a draft from data format 1, which did not record authors. */
  savedBy: text('saved_by'),
  /** The others whose work is in the draft, because `savedBy` continued it. Null if there are none. */
  coauthors: text('coauthors', { mode: 'json' }).$type<string[]>(),
  definition: json<Record<string, unknown>>('definition'),
});

export const drafts = sqliteTable('drafts', draftColumns(), ({ kind, name }) => [
  primaryKey({ columns: [kind, name] }),
]);

/** Drafts that were replaced or discarded. */
export const earlierDrafts = sqliteTable('earlier_drafts', draftColumns(), ({ kind, name, revision }) => [
  primaryKey({ columns: [kind, name, revision] }),
]);

/** One row for each author of an earlier draft that somebody else replaced or discarded, until the author has seen it. */
export const lostDrafts = sqliteTable(
  'lost_drafts',
  {
    author: text('author').notNull(),
    revision: text('revision').notNull(),
    kind: text('kind').$type<DraftKind>().notNull(),
    name: text('name').notNull(),
    replacedBy: text('replaced_by'),
    replacedAt: integer('replaced_at').notNull(),
  },
  ({ author, revision }) => [primaryKey({ columns: [author, revision] })],
);
