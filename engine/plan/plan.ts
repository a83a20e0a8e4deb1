import { dayInZone } from '../../core/calendar/zone.ts';
import type { Column, Schema } from '../../core/columns/column.ts';
import type { ValueLookup } from '../../core/expression/formula.ts';
import type { Project } from '../../core/model/project.ts';
import { projectContext } from '../../core/recipe/step-scope.ts';
import type { Table } from '../rows/table.ts';
import type { CacheOptions } from './part-cache.ts';

/** A project's steps, with the tables and settings that are needed to run them. */
export interface Plan {
  project: Project;
  /** Runs only this many steps from the start. */
  stepCount?: number;
  /** Every table that the steps read, by dataset name. */
  tables: Map<string, Table>;
  /** A table to start from instead of the base, and the number of steps already applied to it. */
  start?: { table: Table; stepsDone: number };
  /** The result columns that the caller needs. Absent means all. */
  neededColumns?: Schema;
  variable?: ValueLookup;
  now: number;
  timeZone: string;
  cache?: CacheOptions;
  /** The row count of the latest version of the output dataset. */
  lastRowCount?: number;
  /** In a preview, values that cannot be converted are reported and do not stop the plan. */
  isPreview?: boolean;
  /** For a preview on a sample: by the index of a pivot step, the distinct values of its column in all rows. */
  pivotValues?: Map<number, Column>;
  afterPart?(at: number): void;
}

export const planContext = ({ project, tables, variable, now, timeZone }: Plan) =>
  projectContext(project, (dataset) => tables.get(dataset)?.schema, variable, dayInZone(now, timeZone));
