import type { DayRange } from '../../../core/model/date-range.ts';
import {
  effectiveMode,
  type LoadRules,
  type MaxRejected,
  matchesByIdentifiers,
} from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { VersionContent } from '../../../core/model/version.ts';
import type { Reject } from '../../formats/reader.ts';
import type { Series } from '../merge/series.ts';
import { sha256 } from '../parts/digest.ts';
import type { Part } from '../parts/part.ts';
import type { Perimeter } from '../parts/write-context.ts';
import type { Days } from '../versions/days.ts';
import type { SourceRead } from '../versions/ledger.ts';
import type { Manifest, RowLog } from '../versions/manifest.ts';
import type { ColumnFacts } from './widening-schema.ts';

export interface Importer {
  /** The job and step that run the import. Absent for a manual load. */
  step?: string;
  /** A digest of the parse options. `earlierOptions` is assumed for files whose ledger entries have none. */
  options: string;
  earlierOptions?: string;
  /** Set if the path can match files of one name in several folders. */
  sharesName?: boolean;
}

/** A request to write a new version of a dataset, by an import, a publish or a script. */
export interface Load {
  dataset: string;
  /** The dataset's latest version. */
  base?: VersionContent;
  rules: LoadRules;
  dateRange?: DayRange;
  perimeter?: Perimeter;
  /** Absent means no limit on rejected rows. A suggested fix may add words to the option `columnNullWords`. */
  rejectLimit?: { max: MaxRejected; columnNullWords?: ParseOptions['columnNullWords'] };
  /** The time zone of timestamps without an offset, from the parse option `timeZone`. */
  clockZone?: string;
  series?: Series;
  /** Set for a load of files. */
  importer?: Importer;
  /** By source id, extra days to read even though they lie outside the date range. */
  alsoDue?: Map<string, Days>;
  /** Set for a table or a stream. Neither can be corrected later, so replaced rows are not kept in a `RowLog`. */
  keepsNoLog?: boolean;
  /** Set if the same rows in another order count as new content, as they do after a drop-and-replace. */
  orderMatters?: boolean;
}

/** `read` is always `loaded + outOfRange + rejected + duplicates + matched`. */
export type LoadCounts = {
  read: number;
  loaded: number;
  /** Rows outside the date range or the perimeter (row filter), or on days already loaded from this source. */
  outOfRange: number;
  rejected: number;
  /** Rows dropped in favour of another incoming row with the same identifiers. */
  duplicates: number;
  /** Rows dropped in favour of an existing row with the same identifiers. */
  matched: number;
  /** Rows of the dataset that an upsert replaced. */
  replaced: number;
  /** Rows of the dataset that the process mode removed. */
  removed: number;
};

/** A cell that did not fit its column's type. */
export type InvalidCell = NonNullable<Reject['cell']>;

/** The progress of a load, which checkpoints store as JSON. `misfits` samples the cells that were rejected. */
export type LoadState = {
  generation: number;
  /** The time zone in which the load assigns instants to days. Absent means UTC. */
  dayZone?: string;
  columns: ColumnFacts[];
  parts: Part[];
  rejects: Part[];
  firstReject?: string;
  misfits?: InvalidCell[];
  readings: SourceRead[];
  current?: SourceRead;
  /** Set when unchanged sources are read again, because the row log lacks their replaced rows. */
  rebuildsLog?: boolean;
  counts: LoadCounts;
  messages: string[];
};

/** The most sources that one load may read. A load holds nearly 2 KB for each source until the load ends. */
export const maxSourcesRead = 25_000;

export const keepsRows = ({ rules, perimeter }: Load) =>
  effectiveMode(rules) !== 'drop-and-replace' || perimeter !== undefined;

export function newLoadState(generation: number, kept?: Manifest): LoadState {
  const blank = new Set(kept?.blank);
  const longest = new Map(kept?.longest);
  return {
    generation,
    columns: (kept?.schema ?? []).map((field) => ({
      field,
      filledBy: blank.has(field.name) ? undefined : 'kept rows',
      longest: longest.get(field.name),
    })),
    parts: [],
    rejects: [],
    readings: [],
    counts: { read: 0, loaded: 0, outOfRange: 0, rejected: 0, duplicates: 0, matched: 0, replaced: 0, removed: 0 },
    messages: [],
  };
}

const maxMessages = 30;

export function addMessage({ messages }: LoadState, message: string): void {
  if (messages.length < maxMessages && !messages.includes(message)) messages.push(message);
}

/** The row log (rows before deduplication) to append to: the base version's, or a new one. None for `insert-all`. */
export function rowLogFor(load: Load, base: Manifest | undefined): RowLog | undefined {
  const { write, identifiers } = load.rules;
  if (!matchesByIdentifiers(write)) return undefined;
  const rule = sha256(JSON.stringify([write, identifiers!.toSorted(), load.perimeter?.signature])).slice(0, 16);
  const kept = keepsRows(load) ? base : undefined;
  if (kept?.log?.rule === rule && !load.keepsNoLog) return kept.log;
  return { id: sha256(rule + (kept ? load.base!.manifestKey : '')).slice(0, 12), rule };
}
