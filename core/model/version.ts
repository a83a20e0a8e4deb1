import type { Schema } from '../columns/column.ts';
import type { JsonObject } from '../json.ts';

/** The summary of a version's content that the catalogue stores. The details are in its manifest. */
export interface VersionContent {
  manifestKey: string;
  /** Two versions with the same columns and rows have the same hash, however they were loaded. */
  contentHash: string;
  columns: Schema;
  /** The text columns in which every value is null, if there are any. */
  blankColumns?: string[];
  rowCount: number;
  byteSize: number;
  /** The number of rows that are missing because this load or an earlier one rejected them, if there are any. */
  rejectCount?: number;
  /** The first and last day that the rows belong to, such as 2027-01-03, if the rows have days. */
  firstDay?: string;
  lastDay?: string;
}

export interface Version extends VersionContent {
  dataset: string;
  version: number;
  /** How the version was made: the source and parse options, or the project, lens and inputs. */
  origin: JsonObject;
  createdAt: number;
  runId?: string;
}

/** Versions from earlier releases have no `rejectCount`, and list only the rows that their own load rejected. */
export const rejectCountOf = ({ rejectCount, origin }: Pick<Version, 'rejectCount' | 'origin'>) =>
  rejectCount ?? ((origin.counts as { rejected?: number } | undefined)?.rejected || undefined);
