import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { DatasetSettings } from '../../../core/model/dataset.ts';
import type { Project } from '../../../core/model/project.ts';
import type { Version } from '../../../core/model/version.ts';
import { json } from './columns.ts';

export const datasets = sqliteTable('datasets', {
  name: text('name').primaryKey(),
  latest: integer('latest').notNull(),
  settings: json<DatasetSettings>('settings'),
});
export type DatasetRow = typeof datasets.$inferSelect;

export const versions = sqliteTable(
  'versions',
  {
    dataset: text('dataset').notNull(),
    version: integer('version').notNull(),
    createdAt: integer('created_at').notNull(),
    manifestKey: text('manifest_key').notNull(),
    record: json<Version>('record'),
  },
  (table) => [primaryKey({ columns: [table.dataset, table.version] })],
);

export const projects = sqliteTable('projects', {
  name: text('name').primaryKey(),
  /** The version that somebody saved last. */
  saved: integer('saved').notNull(),
  /** The highest version number. It exceeds `saved` if a run has since recorded a version with newer inputs. */
  latest: integer('latest').notNull(),
});

export type ProjectVersionRecord =
  /** Release 0.1 did not record `savedBy`. */
  | { definition: Project; savedBy?: string }
  /** A version that a run recorded: the steps of the saved version `stepsOf`, with the input versions that it read. */
  | { stepsOf: number; runId: string; inputs: [dataset: string, version: number][] };

export const projectVersions = sqliteTable(
  'project_versions',
  {
    project: text('project').notNull(),
    version: integer('version').notNull(),
    createdAt: integer('created_at').notNull(),
    record: json<ProjectVersionRecord>('record'),
  },
  (table) => [primaryKey({ columns: [table.project, table.version] })],
);
