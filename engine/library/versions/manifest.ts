import { dayMs } from '../../../core/calendar/day.ts';
import type { Schema } from '../../../core/columns/column.ts';
import type { BlobStore } from '../../blob-store.ts';
import type { TableStats } from '../../typing/column-stats.ts';
import { type Digest, joinDigests } from '../parts/digest.ts';
import { type Part, storedColumn } from '../parts/part.ts';
import { readJson, readList, type StoredList, writeJson } from '../parts/storage.ts';
import { type DaySpan, dayInZone, enclosingSpan } from './days.ts';
import type { LedgerEntry } from './ledger.ts';

/** A list of consecutive parts, with a summary that tells a load or a reader whether it needs to fetch the list. */
export type Page = StoredList<Part> &
  Digest & {
    byteSize: number;
    /** The first and last day of the rows, from the manifest's `dateColumn` or else from their sources. */
    days?: DaySpan;
    /** The first and last source in alphabetical order. */
    sources: [string, string];
  };

/**
 * A dataset's rows as they were loaded, before `upsert` or `insert-when-not-matched` dropped any. The version's rows
 * are the result of that strategy over the log, so a late or corrected source is handled by replaying the log.
 */
export type RowLog = {
  /** Segments and ledger entries loaded since the log began carry this id. Older rows count as already merged. */
  id: string;
  /** A hash of the write strategy, identifiers and perimeter (row filter). A different hash starts a new log. */
  rule: string;
  /** Absent until a row is dropped or changed. Until then, the version's own pages serve as the log. */
  pages?: Page[];
};

/** Describes a version's content. A load rewrites only the manifest and the pages that it changes. */
export type Manifest = {
  schema: Schema;
  dateColumn?: string;
  /** The time zone in which the last load assigned instants to days. Absent means UTC. */
  timeZone?: string;
  pages: Page[];
  log?: RowLog;
  /** Set if the last load merged by identifiers, so that it may have changed days outside its date range. */
  rowsMove?: true;
  /** The sources loaded so far. */
  ledger: StoredList<LedgerEntry>[];
  /** The ledger from before the manual upload `by` replaced all rows. The upload may contain those sources' rows. */
  displaced?: { by: string; ledger: StoredList<LedgerEntry>[] };
  /** The columns that have held only nulls, and so can still take any type. */
  blank: string[];
  /** By column, the magnitude of the largest value, if that value has more digits than a double holds. */
  longest: [column: string, size: number][];
  /** The column statistics from the last import. */
  lessons?: TableStats;
  /** The rows that the load of this version rejected, in `rejectsSchema`. */
  rejects: Part[];
  /** The rows that earlier loads rejected, and that this version still lacks. */
  earlierRejects?: Part[];
};

/** The rejected rows that a version lacks, oldest first. */
export const allRejects = ({ rejects = [], earlierRejects = [] }: Partial<Manifest>) => [...earlierRejects, ...rejects];

export const rejectsSchema: Schema = [
  { name: 'source', type: 'text' },
  { name: 'line', type: 'integer' },
  { name: 'cause', type: 'text' },
  { name: 'text', type: 'text' },
];

export const readManifest = (store: BlobStore, { manifestKey }: { manifestKey: string }) =>
  readJson<Manifest>(store, manifestKey);

/** Every part of a version, in row order. */
export async function readParts(store: BlobStore, { pages }: Pick<Manifest, 'pages'>): Promise<Part[]> {
  return (await Promise.all(pages.map((page) => readList(store, page)))).flat();
}

/** The column that holds each row's day, and the time zone to read it in (UTC unless its values are instants). */
export type DayRule = { column: string; timeZone: string };

/** Returns undefined if there is no date column, in which case rows take the day of their source. */
export function dayRuleOf({
  schema,
  dateColumn,
  timeZone = 'UTC',
}: Pick<Manifest, 'schema' | 'dateColumn' | 'timeZone'>): DayRule | undefined {
  if (dateColumn === undefined) return undefined;
  const holdsInstants = schema.some(({ name, timeKind }) => name === dateColumn && timeKind === 'instant');
  return { column: dateColumn, timeZone: holdsInstants ? timeZone : 'UTC' };
}

/** The first and last day of a part's rows, from the part's statistics. */
export function partDaySpan(part: Part, dayRule?: DayRule): DaySpan | undefined {
  if (!dayRule) {
    return part.segments.reduce<DaySpan | undefined>(
      (span, { day }) => (day === undefined ? span : enclosingSpan(span, [day, day])),
      undefined,
    );
  }
  const stored = storedColumn(part, dayRule.column);
  if (stored?.min === undefined) return undefined;
  const dayOf = dayInZone(dayRule.timeZone);
  const unit = stored.type === 'timestamp' ? 1 : dayMs;
  return [dayOf(stored.min * unit), dayOf(stored.max! * unit)];
}

/** A page is full at about this many columns and segments, which is roughly 40 kB. */
const maxPageEntries = 300;

export function buildPage(parts: Part[], dayRule?: DayRule): Page {
  const segments = parts.flatMap((part) => part.segments);
  const sources = segments.map(({ source }) => source).sort();
  return {
    items: parts,
    ...joinDigests(segments),
    byteSize: parts.reduce((sum, { byteSize }) => sum + byteSize, 0),
    days: parts.map((part) => partDaySpan(part, dayRule)).reduce(enclosingSpan, undefined),
    sources: [sources[0]!, sources.at(-1)!],
  };
}

/** Splits parts into pages and stores them. With `staysOpen`, a last page that is not full stays inline. */
export async function writePages(
  store: BlobStore,
  generation: number,
  parts: Part[],
  dayRule: DayRule | undefined,
  staysOpen: boolean,
): Promise<Page[]> {
  const pages: Page[] = [];
  for (let start = 0, end = 0; start < parts.length; start = end) {
    let entries = 0;
    for (; end < parts.length && entries < maxPageEntries; end++)
      entries += parts[end]!.columns.length + parts[end]!.segments.length;
    const { items, ...summary } = buildPage(parts.slice(start, end), dayRule) as Page & { items: Part[] };
    const isOpen = staysOpen && entries < maxPageEntries;
    pages.push(isOpen ? { items, ...summary } : { key: await writeJson(store, generation, items), ...summary });
  }
  return pages;
}
