import type { Schema } from '../columns/column.ts';
import type { JsonObject } from '../json.ts';
import type { DatasetSettings } from './dataset.ts';

/** What the catalogue keeps of a version's content; the rest is in its manifest. */
export interface VersionContent {
  manifestKey: string;
  /** Equal for versions with the same columns and rows, whenever and however often they were loaded. */
  contentHash: string;
  columns: Schema;
  /** The text columns that hold no value, if there are any. */
  blankColumns?: string[];
  rowCount: number;
  byteSize: number;
  /** The first and last day that rows belong to, as 2027-01-03, where rows have days. */
  firstDay?: string;
  lastDay?: string;
}

/** A version that a task has written and that becomes visible when its report is accepted. */
export interface NewVersion extends VersionContent {
  dataset: string;
  /** How it was made: the source and parse options, or the project, lens and inputs. */
  origin: JsonObject;
  /** Changes to the dataset that commit with this version. */
  settings?: DatasetSettings;
}

export interface Version extends Omit<NewVersion, 'settings'> {
  version: number;
  createdAt: number;
  runId?: string;
}
