import { type AfterUpload, effectiveMode } from '../../../core/model/load-rules.ts';
import type { VersionContent } from '../../../core/model/version.ts';
import { pluralize } from '../../../core/pluralize.ts';
import { keepsRows, type Load } from '../load/load.ts';
import { OverwrittenFiles } from '../load/overwritten-files.ts';
import { PartWriter } from '../parts/part-writer.ts';
import { generationOf } from '../parts/storage.ts';
import type { WriteContext } from '../parts/write-context.ts';
import { assemblePages, storeVersion } from '../versions/assemble-version.ts';
import { allDays, type Days } from '../versions/days.ts';
import { type Ledger, readLedger, type Source, writeLedger } from '../versions/ledger.ts';
import { dayRuleOf, type Manifest, type Page } from '../versions/manifest.ts';
import { removeRows } from '../versions/remove-rows.ts';
import { findMoves, type Listing, movedLedger, movedPages } from './moved-files.ts';
import { hasConnectionFiles, matchLoadedFile, matchMessage, matchUploads, settleDoubt } from './same-name.ts';

/** The uncommitted version that an import starts from, once its ledger (list of loaded sources) matches the files. */
export type Reconciled = {
  content: VersionContent;
  messages: string[];
  /** The number of uploaded rows that the files replace. `alsoDue` has the days to read in order to replace them. */
  removed: number;
  alsoDue: [id: string, days: Days][];
  /** Set for an upload, which needs no new version unless its file is read. */
  isDisposable: boolean;
};

export interface FilesFound {
  files: Source[];
  /** Present if the files come from a connection. */
  place?: Pick<Listing, 'isGone'> & { afterUpload?: AfterUpload };
}

/** Marks the files that were loaded with other parse options as changed, and returns how many there are. */
function outdateByOptions({ rules, importer }: Load, ledger: Ledger, files: Source[]): number {
  if (!importer || effectiveMode(rules) !== 'add-new-and-replace-modified') return 0;
  const { options, earlierOptions = options } = importer;
  const outdated = files
    .flatMap(({ id }) => ledger.get(id) ?? [])
    .filter((entry) => (entry.options ?? earlierOptions) !== options);
  for (const entry of outdated) ledger.set(entry.id, { ...entry, options, fresh: [], extent: undefined });
  return outdated.length;
}

/**
 * Updates the ledger for files that were moved, have an upload's name, were loaded with other parse options, or were
 * overwritten by an upload. Returns undefined if there are none. Throws if the load could duplicate an upload's rows.
 */
export async function reconcile(
  context: WriteContext,
  load: Load,
  { base, ledger: before }: { base?: Manifest; ledger: Ledger },
  { files, place }: FilesFound,
): Promise<Reconciled | undefined> {
  if (!base || !load.importer || !keepsRows(load)) return undefined;
  const { store } = context;
  const matches = (id: string) => load.series?.includes(id) ?? id === files[0]?.id;
  const displacedBefore = await readLedger(store, base.displaced?.ledger ?? []);
  const known = displacedBefore.size > 0 ? new Map([...displacedBefore, ...before]) : before;
  const readsAllFiles = effectiveMode(load.rules) === 'keep';
  const moves = await findMoves(load, known, { files, matches, isGone: readsAllFiles ? undefined : place?.isGone });
  const messages = [...moves]
    .slice(0, 1)
    .map(([from, to]) => `Recognised ${pluralize(moves.size, 'file')} as moved, such as "${from}" to "${to}".`);
  const mixedUpload = hasConnectionFiles(displacedBefore) ? base.displaced?.by : undefined;
  const { matches: sameNames, doubts } = place
    ? matchUploads(load, movedLedger(known, moves), files, mixedUpload)
    : { matches: files.flatMap((upload) => matchLoadedFile(load, before, upload)), doubts: [] };
  for (const { from, to } of sameNames) moves.set(from, to);
  const [ledger, displaced] = [movedLedger(before, moves), movedLedger(displacedBefore, place ? moves : new Map())];
  for (const { to, change } of sameNames)
    for (const each of [ledger, displaced]) if (each.has(to)) each.set(to, { ...each.get(to)!, ...change });
  messages.push(...sameNames.slice(0, 5).map(matchMessage));
  const by = base.displaced && (moves.get(base.displaced.by) ?? base.displaced.by);
  const outdated = outdateByOptions(load, ledger, files);
  if (outdated > 0)
    messages.push(`Reading ${pluralize(outdated, 'file')} again, because the parse options have changed.`);

  let alsoDue: Reconciled['alsoDue'] | undefined;
  if (place && by !== undefined && !matches(by)) {
    const matching = new Map([...displaced].filter(([id]) => matches(id)));
    const overwritten = new OverwrittenFiles(load, ledger, matching, by, files);
    const isReplaced = place.afterUpload === 'replace' && doubts.some(({ upload }) => upload === by);
    const action = isReplaced || overwritten.possibleDuplicates().length > 0 ? place.afterUpload : 'add';
    if (!action) throw overwritten.duplicateRowsFault();
    if (action === 'replace') {
      alsoDue = overwritten.forgetUpload();
      messages.push(`The files replace the rows of "${by}".`);
    } else if (action === 'count-as-loaded') {
      overwritten.countAsLoaded();
      messages.push(`The unchanged files count as loaded, because "${by}" holds their rows.`);
    }
  }
  const replacesOverwriter = alsoDue !== undefined;
  const replaced = new Map(replacesOverwriter ? [[by!, allDays]] : []);
  for (const doubt of doubts) {
    // Counting files as loaded is an answer only about the upload that overwrote them.
    const answer = place?.afterUpload === 'count-as-loaded' && doubt.upload !== by ? undefined : place?.afterUpload;
    if (ledger.has(doubt.upload)) messages.push(settleDoubt(load, ledger, doubt, answer));
    if (!before.has(doubt.upload) || ledger.has(doubt.upload)) continue;
    replaced.set(doubt.upload, allDays);
    alsoDue = [...(alsoDue ?? []), ...doubt.files.map((id): [string, Days] => [id, allDays])];
  }
  if (messages.length === 0) return undefined;

  const generation = generationOf(context.now);
  const writer = new PartWriter(context, generation);
  const rewrite = { context, writer, schema: base.schema, dayRule: dayRuleOf(base) };
  async function pagesAfter(pages: Page[]) {
    const moved = await movedPages(rewrite, pages, moves, ledger);
    const rest = alsoDue ? await removeRows(rewrite, moved, { days: [], bySource: replaced }) : moved;
    return assemblePages(rewrite, generation, rest);
  }
  const { log } = base;
  const manifest: Manifest = {
    ...base,
    pages: await pagesAfter(base.pages),
    log: log && { ...log, pages: log.pages && (await pagesAfter(log.pages)) },
    ledger: await writeLedger(store, generation, ledger, base.ledger),
    displaced:
      base.displaced && !replacesOverwriter
        ? { by: by!, ledger: await writeLedger(store, generation, displaced, base.displaced.ledger) }
        : undefined,
  };
  const content = await storeVersion(store, generation, manifest);
  if (!alsoDue) content.contentHash = load.base!.contentHash;
  return {
    content,
    messages,
    removed: load.base!.rowCount - content.rowCount,
    alsoDue: alsoDue ?? [],
    isDisposable: !place,
  };
}

export const reconciledLoad = (load: Load, reconciled?: Reconciled): Load =>
  reconciled ? { ...load, base: reconciled.content, alsoDue: new Map(reconciled.alsoDue) } : load;
