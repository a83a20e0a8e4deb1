import { Fault } from '../../../core/fault.ts';
import type { ProcessMode } from '../../../core/model/load-rules.ts';
import type { BlobStore } from '../../blob-store.ts';
import { sha256 } from '../parts/digest.ts';
import { readList, type StoredList, writeJson } from '../parts/storage.ts';
import { allDays, covers, type DaySpan, type Days, intersection, overlaps, subtractDays, union } from './days.ts';

/** Something that rows are loaded from: a file, a table, or a partition of an input dataset. */
export type Source = {
  id: string;
  /** Changes when the content does: an etag, or a partition's digest. */
  fingerprint: string;
  /** Set when the whole source belongs to one day. Counted in days since 1970-01-01. */
  day?: number;
  /** For a partition: a hash of its rows alone, whereas `fingerprint` also covers the project's steps. */
  rowsFingerprint?: string;
  /** For a publish that is not split into partitions: the dataset that it read. */
  base?: string;
  /** For a table or a query: the job step that read it, and a digest of that step's definition at the time. */
  reader?: { step: string; definition: string };
  /** A correction is read in full and replaces the source's earlier rows, regardless of the date range. */
  isCorrection?: boolean;
};

export type LedgerEntry = Source & {
  /** The days for which the source was loaded, with any content. Absent means all days. */
  loaded?: Days;
  /** The days for which the source was loaded with this fingerprint. Absent means all days. */
  fresh?: Days;
  /** The first and last day of the source's rows at this fingerprint, if a date column provides them. */
  extent?: DaySpan;
  /** The id of the `RowLog` that holds all of the source's rows. */
  log?: string;
  /** For a file: the job step that loaded it. `options` is a digest of its parse options. */
  step?: string;
  options?: string;
  /** For a file that was moved: its earlier ids. */
  movedFrom?: string[];
  /** The days that count as loaded only because a manual upload contains the source's rows. */
  uploaded?: Days;
  /** For a file: set if the path that found it can match its name in several folders. */
  sharesName?: boolean;
  /** For an upload that took the place of a connection's file: that file, as it was loaded. */
  standsFor?: Pick<LedgerEntry, 'id' | 'fingerprint' | 'options' | 'sharesName'>;
  /** For an upload: set once somebody has said that files of its name hold other rows. */
  isSeparate?: boolean;
};

/** One load's read of one source. */
export type SourceRead = Source & {
  /** The days whose rows were loaded. */
  days: Days;
  /** The subset of `days` that had already been loaded with the same content, and is being read again. */
  retaken?: Days;
  /** The first and last day of all the source's rows. */
  extent?: DaySpan;
};

/** The record of which sources a dataset has loaded, by source id. Incremental loads use it to skip sources. */
export type Ledger = Map<string, LedgerEntry>;

const entriesInPage = 500;

export const loadedDays = (entry?: LedgerEntry) => (entry ? (entry.loaded ?? allDays) : []);
export const freshDays = (entry: LedgerEntry | undefined, { fingerprint }: Source) =>
  entry?.fingerprint === fingerprint ? (entry.fresh ?? allDays) : [];
export const omitIfAllDays = (days: Days) => (covers(days, allDays[0]!) ? undefined : days);

/** Whether a file is unchanged, and is due to be read only because the parse options have changed. */
export function hasOnlyNewOptions(ledger: Ledger, { id, fingerprint }: Source): boolean {
  const entry = ledger.get(id);
  return entry?.fingerprint === fingerprint && entry.fresh?.length === 0;
}

const perimeterMark = ' within ';

/** A source yields other rows under another perimeter (row filter), so the perimeter is part of its fingerprint. */
export const withinPerimeter = (fingerprint: string, signature: string) => fingerprint + perimeterMark + signature;

const partialLoadFault = ({ id }: Source) =>
  new Fault(
    'mode-needs-all-rows',
    `"${id}" was last loaded within a perimeter, so add-new-only would never load its other rows. Run once with add-new-and-replace-modified.`,
  );

/** The days of `range` for which the process mode loads a source's rows. Empty if the source need not be read. */
export function daysToRead(ledger: Ledger, mode: ProcessMode, source: Source, range: Days): Days {
  if (mode !== 'add-new-only' && mode !== 'add-new-and-replace-modified') return range;
  const entry = ledger.get(source.id);
  if (mode === 'add-new-only' && entry?.fingerprint.includes(perimeterMark)) throw partialLoadFault(source);
  const days = subtractDays(range, mode === 'add-new-only' ? loadedDays(entry) : freshDays(entry, source));
  const extent = entry?.fingerprint === source.fingerprint ? entry.extent : undefined;
  const hasNoRowsInRange = extent && !overlaps(days, extent) && intersection(days, loadedDays(entry)).length === 0;
  return hasNoRowsInRange ? [] : days;
}

/** The days for which a source that is being read again may already have rows in the dataset. */
export const daysLoadedBefore = (ledger: Ledger, { id, days, retaken = [] }: SourceRead) =>
  intersection(subtractDays(days, retaken), loadedDays(ledger.get(id)));

export function recordRead(
  ledger: Ledger,
  { days, retaken: _, isCorrection: __, ...source }: SourceRead,
  marks: Pick<LedgerEntry, 'log' | 'step' | 'options' | 'sharesName'>,
): void {
  const entry = ledger.get(source.id);
  const loaded = omitIfAllDays(union(loadedDays(entry), days));
  const fresh = omitIfAllDays(union(freshDays(entry, source), days));
  const remaining = subtractDays(entry?.uploaded ?? [], days);
  const uploaded = remaining.length > 0 ? remaining : undefined;
  const { movedFrom, standsFor, isSeparate } = entry ?? {};
  ledger.set(source.id, { ...source, loaded, fresh, ...marks, movedFrom, uploaded, standsFor, isSeparate });
}

/** Marks these days as not loaded for every source, after their rows have been removed. */
export function forgetDays(ledger: Ledger, days: Days): void {
  for (const entry of ledger.values()) {
    const loaded = subtractDays(loadedDays(entry), days);
    if (entry.day === undefined && loaded.length > 0) {
      ledger.set(entry.id, { ...entry, loaded, fresh: subtractDays(entry.fresh ?? allDays, days) });
    } else if (entry.day === undefined || overlaps(days, [entry.day, entry.day])) ledger.delete(entry.id);
  }
}

export async function readLedger(store: BlobStore, pages: StoredList<LedgerEntry>[]): Promise<Ledger> {
  const entries = await Promise.all(pages.map((page) => readList(store, page)));
  return new Map(entries.flat().map((entry) => [entry.id, entry]));
}

/** Entries keep the order of their first load, so most pages are unchanged and can be reused from `before`. */
export async function writeLedger(
  store: BlobStore,
  generation: number,
  ledger: Ledger,
  before: StoredList<LedgerEntry>[],
) {
  const entries = [...ledger.values()];
  const pages: StoredList<LedgerEntry>[] = [];
  for (let start = 0; start < entries.length; start += entriesInPage) {
    const items = entries.slice(start, start + entriesInPage);
    const known = before[pages.length];
    if (items.length < entriesInPage) pages.push({ items });
    else if (known && 'key' in known && known.key.includes(sha256(JSON.stringify(items)))) pages.push(known);
    else pages.push({ key: await writeJson(store, generation, items) });
  }
  return pages;
}
