import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../../../core/fault.ts';
import { effectiveMode, matchesByIdentifiers } from '../../../core/model/load-rules.ts';
import type { VersionContent } from '../../../core/model/version.ts';
import { pluralize } from '../../../core/pluralize.ts';
import type { TableStats } from '../../typing/column-stats.ts';
import { totalRows } from '../parts/part.ts';
import { PartWriter } from '../parts/part-writer.ts';
import type { WriteContext } from '../parts/write-context.ts';
import { assemblePages, haveSameRows, storeVersion } from '../versions/assemble-version.ts';
import { allDays, daysIn } from '../versions/days.ts';
import { daysLoadedBefore, forgetDays, type Ledger, recordRead, writeLedger } from '../versions/ledger.ts';
import { buildPage, dayRuleOf, type Manifest, type Page, readParts } from '../versions/manifest.ts';
import { type Removal, type RemovedRows, type Rewriter, removeRows } from '../versions/remove-rows.ts';
import { otherZoneMessage } from './day-zone.ts';
import { earlierRejects } from './earlier-rejects.ts';
import { keepsRows, type Load, type LoadCounts, type LoadState, rowLogFor } from './load.ts';
import { mergeLoad } from './merge-load.ts';
import { overwrittenFiles } from './overwritten-files.ts';
import { describeRejects } from './reject-limit.ts';
import { SourceSelector } from './source-selector.ts';
import type { ColumnFacts } from './widening-schema.ts';
import { quoteFirstAndCount } from './wording.ts';

export interface LoadResult {
  content: VersionContent;
  /** True if no source was read and no row was removed, so that no new version is needed. */
  idle: boolean;
  counts: LoadCounts;
  messages: string[];
  /** A description of the rejected rows, if there were any. */
  problem?: string;
}

function plannedRemoval({ rules, dateRange }: Load, ledger: Ledger, { readings }: LoadState): Removal {
  const mode = effectiveMode(rules);
  const changed = readings.filter(({ isCorrection }) => isCorrection || mode === 'add-new-and-replace-modified');
  const before = changed.map((reading) => [reading.id, daysLoadedBefore(ledger, reading)] as const);
  return {
    days: mode === 'drop-and-replace' ? allDays : mode === 'replace-date-range' ? daysIn(dateRange) : [],
    bySource: new Map(before.filter(([, days]) => days.length > 0)),
  };
}

/** A file says nothing about the type of a column that it leaves empty, so that column keeps its earlier type. */
function withEarlierTypes(columns: ColumnFacts[], base: Manifest | undefined, stats?: TableStats): ColumnFacts[] {
  if (!stats) return columns;
  const earlier = new Map(base?.schema.map((field) => [field.name, field]));
  for (const { name, forced } of stats.columns) if (forced) earlier.delete(name);
  return columns.map((facts) => {
    const { name, type } = facts.field;
    return facts.filledBy || type !== 'text' ? facts : { field: earlier.get(name) ?? facts.field };
  });
}

function emptyDatasetFault({ dataset }: Load, state: LoadState): Fault {
  const { counts } = state;
  const why =
    describeRejects(state) ??
    `${pluralize(counts.read, 'row')} read${counts.outOfRange > 0 ? ', all out of range' : ''}`;
  return new Fault(
    'would-empty-dataset',
    `This load would leave "${dataset}" without rows (${why}). To allow that, set allowEmpty.`,
    { remedies: [{ label: `Leave "${dataset}" without rows`, change: { allowEmpty: true }, once: true }] },
  );
}

const unreadMessage = (ids: string[]) =>
  `${quoteFirstAndCount(ids)} could not be read again as loaded. ` +
  'Rows from there that were replaced before the dataset began to keep such rows cannot come back.';

/** Applies the process mode (which rows to remove), then the write strategy (how to merge), and stores the manifest. */
export async function finishLoad(
  context: WriteContext,
  load: Load,
  base: Manifest | undefined,
  ledger: Ledger,
  state: LoadState,
  stats?: TableStats,
): Promise<LoadResult> {
  const { store } = context;
  const { rules, perimeter } = load;
  const { generation, readings } = state;
  const counts = { ...state.counts };
  const keptBase = keepsRows(load) ? base : undefined;
  // A dataset that becomes empty because there were no sources keeps its columns.
  const columns: ColumnFacts[] =
    state.columns.length > 0
      ? withEarlierTypes(state.columns, base, stats)
      : (base?.schema ?? []).map((field) => ({ field }));
  const schema = columns.map(({ field }) => field);
  const dateColumn =
    rules.dateColumn ?? (readings.some(({ day }) => day !== undefined) ? undefined : keptBase?.dateColumn);
  const timeZone = state.dayZone === 'UTC' ? undefined : state.dayZone;
  const dayRule = dayRuleOf({ schema, dateColumn, timeZone });
  const rewrite: Rewriter = { context, writer: new PartWriter(context, generation), schema, dayRule, perimeter };

  const removal = plannedRemoval(load, ledger, state);
  const isRedated = keptBase && !isDeepStrictEqual(dayRuleOf(keptBase), dayRule);
  async function remainingPages(pages: Page[], removed?: RemovedRows[]) {
    const dated = isRedated && pages.length > 0 ? [buildPage(await readParts(store, { pages }), dayRule)] : pages;
    return removeRows(rewrite, dated, removal, removed);
  }
  const kept = await remainingPages(keptBase?.pages ?? []);
  counts.removed = (load.base?.rowCount ?? 0) - totalRows(kept);
  const baseLog = rowLogFor(load, base);
  const removedFromLog: RemovedRows[] = [];
  const keptLog = baseLog?.pages ? { ...baseLog, pages: await remainingPages(baseLog.pages, removedFromLog) } : baseLog;
  const isLogged = baseLog !== undefined && baseLog === keptBase?.log;
  const { pages, log, restored, ...merged } = await mergeLoad(
    rewrite,
    load,
    { pages: kept, log: keptLog, isLogged, removedFromLog, ledger },
    state,
  );
  Object.assign(counts, merged.counts);
  if (effectiveMode(rules) === 'drop-and-replace' && pages.length === 0 && counts.removed > 0 && !rules.allowEmpty)
    throw emptyDatasetFault(load, state);

  if (effectiveMode(rules) === 'replace-date-range') forgetDays(ledger, removal.days);
  const { step, options, earlierOptions = options, sharesName } = load.importer ?? {};
  for (const reading of readings) recordRead(ledger, reading, { log: log?.id, step, options, sharesName });
  for (const entry of options ? ledger.values() : [])
    if (!entry.options && load.series?.includes(entry.id)) ledger.set(entry.id, { ...entry, options: earlierOptions });
  // Mark the sources that could not be read again as logged, so that later loads do not keep looking for them.
  const unread = state.rebuildsLog ? new SourceSelector(load, base, ledger).unloggedSources() : [];
  for (const id of unread) ledger.set(id, { ...ledger.get(id)!, log: log?.id });
  const manifest: Manifest = {
    schema,
    dateColumn,
    timeZone,
    pages: await assemblePages(rewrite, generation, pages),
    log: log && { ...log, pages: log.pages && (await assemblePages(rewrite, generation, log.pages)) },
    rowsMove: keptBase && matchesByIdentifiers(rules.write) ? true : undefined,
    ledger: await writeLedger(store, generation, ledger, base?.ledger ?? []),
    displaced: keptBase
      ? keptBase.displaced
      : pages.length > 0
        ? await overwrittenFiles(store, load, base, state)
        : undefined,
    blank: columns.flatMap(({ field, filledBy }) => (filledBy ? [] : [field.name])),
    longest: columns.flatMap(({ field, longest }) => (longest ? [[field.name, longest] as [string, number]] : [])),
    lessons: stats ?? keptBase?.lessons,
    rejects: state.rejects,
    earlierRejects: await earlierRejects(context, load, keptBase, ledger, state),
  };
  const content = await storeVersion(store, generation, manifest);
  const blankColumns = columns.filter(({ field, filledBy }) => !filledBy && field.type === 'text');
  if (blankColumns.length > 0) content.blankColumns = blankColumns.map(({ field }) => field.name);
  // Reloaded rows may change order. A new order alone must not trigger jobs that wait for new content.
  if (keptBase && !load.orderMatters && haveSameRows(keptBase, manifest)) content.contentHash = load.base!.contentHash;

  const messages = [...state.messages];
  const { dayZone = 'UTC' } = state;
  if (
    dayZone !== context.timeZone &&
    schema.some(({ name, type, timeKind }) => name === dateColumn && type === 'timestamp' && timeKind !== 'clock')
  )
    messages.push(otherZoneMessage(load.dataset, dayZone, context.timeZone));
  if (counts.duplicates > 0) {
    const winner = rules.write === 'upsert' ? 'last' : 'first';
    messages.push(
      `${pluralize(counts.duplicates, 'row')} repeated the identifiers of another incoming row; the ${winner} of each was used.`,
    );
  }
  if (counts.matched > 0 && rules.write === 'upsert') {
    messages.push(
      `${pluralize(counts.matched, 'row')} did not update the dataset, because a file that sorts later has the same identifiers. Files are applied in order of their day and then their name, whenever they arrive. If the new file should win, give it a name that sorts last.`,
    );
  }
  if (restored > 0)
    messages.push(
      `${pluralize(restored, 'row')} came back, because the later rows with the same identifiers were removed.`,
    );
  if (unread.length > 0 && counts.removed > 0) messages.push(unreadMessage(unread));
  const problem = describeRejects(state);
  const idle = readings.length === 0 && counts.removed === 0 && removedFromLog.length === 0;
  return { content, idle, counts, messages, problem };
}
