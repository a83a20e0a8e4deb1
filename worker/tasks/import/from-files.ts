import { isDeepStrictEqual } from 'node:util';
import { maskText } from '../../../core/access/masking.ts';
import { SkippedFiles } from '../../../core/auxiliary-files.ts';
import { daysInRange } from '../../../core/calendar/date-range.ts';
import { Fault } from '../../../core/fault.ts';
import type { DayRange } from '../../../core/model/date-range.ts';
import { effectiveMode, matchesByIdentifiers } from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { SegmentationSettings } from '../../../core/model/segmentation.ts';
import { compilePathPattern, hasDatePlaceholder } from '../../../core/path-pattern.ts';
import { joinDays } from '../../../core/runs/backfill.ts';
import { splitIntoBuckets, splitIntoBucketsByKey } from '../../../core/runs/buckets.ts';
import type { WorkOf } from '../../../core/runs/task.ts';
import {
  checkFileCount,
  type FilesRead,
  finishImport,
  type ImportResult,
  typeErrorCodes,
} from '../../../engine/library/import/import-files.ts';
import { type FileSegment, joinFileSegments, toFileSegment } from '../../../engine/library/import/import-segments.ts';
import { reconcile } from '../../../engine/library/import/reconcile.ts';
import type { Load } from '../../../engine/library/load/load.ts';
import { VersionWriter } from '../../../engine/library/load/version-writer.ts';
import { readJson, writeScratch } from '../../../engine/library/parts/storage.ts';
import { readManifest } from '../../../engine/library/versions/manifest.ts';
import type { FileConnector } from '../../connectors/connector.ts';
import { type FoundFile, findFiles } from '../../connectors/find-files.ts';
import { type HandlerOutcome, inputVersion, logCut, render, type TaskContext } from '../../task-context.ts';
import { toWriteContext } from '../library-context.ts';
import type { Segmentable, Snooze, UnsplittableReason } from '../segmented.ts';
import { withAdjacentDays } from './adjacent-days.ts';
import { rejectOutdatedParts } from './delta-log.ts';
import { continueImport, datasetSettings, loadOutcome, optionsDigest } from './load-outcome.ts';
import { urlMasker } from './mask-url.ts';
import {
  ConnectionFile,
  datedReadSettings,
  fileSeries,
  matchesNameInManyFolders,
  missingFile,
} from './source-files.ts';

/** The keys, in temporary storage, of the original list of files and of the reader's progress. */
type Checkpoint = { listing: string; progress: string };

/** The input of one segment (a parallel subtask). For HTTP it is a range of days, as finding a file downloads it. */
type SegmentInput = FoundFile[] | DayRange;
type SegmentOutput = FileSegment & { foundCount: number; foundDays?: string[] };

const typesDifferReason = 'its files must be read together to tell the types of their columns';

/** Builds an import from a connection's files, which can run as one task or as parallel segments. */
export function fromFiles(
  work: WorkOf<'import'>,
  context: TaskContext,
  baseLoad: Load,
  files: FileConnector,
): Segmentable<SegmentInput[], SegmentOutput, HandlerOutcome<'import'>> {
  const { from, parse = {}, afterUpload } = work.step;
  const { connection } = from!;
  const { rules, dateRange } = baseLoad;
  const path = render(context, from!.path!, files.list ? 'pattern' : 'url');
  const isSingleFile = files.list ? compilePathPattern(path).isLiteral : !hasDatePlaceholder(path);
  const sourceName = files.list ? String : urlMasker(context, from!.path!, effectiveMode(rules));
  const origin = { from: { connection, path: maskText(sourceName(path)) }, parse };
  const earlier = inputVersion(context, baseLoad.dataset)?.origin;
  const importer = {
    step: context.run && `${context.run.job} ${context.run.step}`,
    options: optionsDigest(work.savedParse ?? parse),
    earlierOptions: isDeepStrictEqual(earlier?.from, origin.from)
      ? optionsDigest(earlier!.parse as ParseOptions)
      : undefined,
    sharesName: matchesNameInManyFolders(from!.path!) || undefined,
  };
  const load = { ...baseLoad, series: fileSeries(connection, from!.path!, files), importer };
  const isGone = async (id: string) =>
    id.startsWith(`${connection}/`) && !(await files.stat(id.slice(connection.length + 1)));
  const place = { afterUpload, isGone: files.list && isGone };
  const toImportFile = (file: FoundFile) => new ConnectionFile(files, connection, file, sourceName(file.path));

  /** The result's `noFile` has the days of the range that no file was found for, if the path tells a file's day. */
  function toOutcome(result: ImportResult, foundDays: string[]) {
    const outcome = loadOutcome(context, load, result, origin, datasetSettings(work));
    if (!dateRange || !hasDatePlaceholder(path) || (rules.dateColumn !== undefined && foundDays.length > 0))
      return outcome;
    const found = new Set(foundDays);
    const noFile = joinDays(daysInRange(dateRange).filter((day) => !found.has(day)));
    if (noFile.length > 0) Object.assign(outcome.result, { noFile });
    return outcome;
  }

  /**
   * Whether files dated outside the range are needed too. They are if a column holds each row's day, if the dataset's
   * log of overwritten rows may have to be rebuilt, or if the files may replace the rows of a manual upload.
   */
  async function needsEveryDay() {
    if (rules.dateColumn !== undefined || !dateRange) return true;
    if (!matchesByIdentifiers(rules.write))
      return load.base && (await readManifest(context.store, load.base)).displaced !== undefined;
    return (await VersionWriter.open(toWriteContext(context), load)).mayRebuildLog;
  }

  /** For a connector that cannot list files: finds the files at the URLs for some days of the range. */
  async function findAtUrls(share: DayRange | undefined) {
    const found = await findFiles(files, path, share);
    if (isSingleFile || rules.dateColumn === undefined) return found;
    const source = {
      range: dateRange!,
      find: async (day: string) => (await findFiles(files, path, { from: day, to: day }))[0],
      toImportFile,
      reading: await datedReadSettings(context, load.dataset, parse, rules.dateColumn),
    };
    return withAdjacentDays(context, source, share!, found);
  }

  async function findAll() {
    if (!files.list) return findAtUrls(dateRange);
    const leftOut = new SkippedFiles();
    const range = (await needsEveryDay()) ? undefined : dateRange;
    const found = await findFiles(files, path, range, leftOut.add);
    for (const message of leftOut.messages()) context.log('info', message);
    if (!isSingleFile) await rejectOutdatedParts(files, found);
    return found;
  }

  async function findRequired() {
    const found = await findAll();
    if (found.length > 0) return found;
    const mustFind = effectiveMode(rules) === 'drop-and-replace' && !rules.allowEmpty;
    if (isSingleFile || mustFind || !context.run) throw missingFile(connection, path);
    context.log('warning', missingFile(connection, path).message);
    return found;
  }

  async function continueReading(
    find: () => Promise<FoundFile[]>,
  ): Promise<{ read: FilesRead; foundCount: number; foundDays: string[] } | Snooze> {
    const resumed = context.checkpoint as Checkpoint | null | undefined;
    const found = resumed ? await readJson<FoundFile[]>(context.store, resumed.listing) : await find();
    const { recordLimit: rowLimit, fileLimit } = context.run?.test ?? {};
    const request = {
      files: found.map(toImportFile),
      place,
      options: parse,
      // An empty file may be a failed delivery, so it must never cause rows to be removed.
      skipsEmpty: !isSingleFile && !['drop-and-replace', 'replace-date-range'].includes(effectiveMode(rules)),
      isUnattended: context.run !== undefined,
      rowLimit,
      fileLimit,
    };
    const outcome = await continueImport(context, load, request, resumed?.progress).catch(async (error) => {
      // The listing is out of date, so the next attempt must start over.
      if (resumed && error instanceof Fault && error.code === 'file-changed') await context.saveCheckpoint(null);
      throw error;
    });
    if ('read' in outcome) {
      const { fileCount, unread } = outcome.read;
      const input = `${connection}/${origin.from.path}`;
      if (unread?.fileCount)
        logCut(context, { input, unit: 'file', read: fileCount, total: fileCount + unread.fileCount });
      if (unread?.hasRows) logCut(context, { input, unit: 'row', read: rowLimit! });
      return { ...outcome, foundCount: found.length, foundDays: [...new Set(found.flatMap(({ day }) => day ?? []))] };
    }
    const listing = resumed?.listing ?? (await writeScratch(toWriteContext(context), found));
    return { type: 'snooze', delayMs: 0, checkpoint: { listing, progress: outcome.checkpoint } satisfies Checkpoint };
  }

  async function planSegmentInputs(cutting: SegmentationSettings): Promise<SegmentInput[] | UnsplittableReason> {
    const { by } = cutting.segmentation;
    if (by !== 'files' && by !== 'days' && by !== 'auto') return `files are cut by files or days, not by ${by}`;
    if (by === 'days' && !hasDatePlaceholder(path)) return 'its path has no {date} to tell the days of its files';
    if (!files.list) {
      const days = dateRange && hasDatePlaceholder(path) ? [...daysInRange(dateRange)] : [];
      return splitIntoBuckets(cutting, days).map((bucket) => ({ from: bucket[0]!, to: bucket.at(-1)! }));
    }
    const writer = await VersionWriter.open(toWriteContext(context), load);
    const found = (await findAll()).map(toImportFile);
    if (await reconcile(toWriteContext(context), load, writer, { files: found, place }))
      return 'what is known of the files that were loaded earlier has to be changed first';
    const selected = writer.selectSources(found).map(({ file }) => file);
    if (writer.rebuildsLog) return 'files that were loaded earlier have to be read again with the new ones';
    checkFileCount(selected.length);
    return splitIntoBucketsByKey(cutting, selected, (file) => (by === 'days' ? file.day : file.path));
  }

  return {
    async split(cutting) {
      const plan = await planSegmentInputs(cutting);
      return typeof plan === 'string' ? plan : { count: plan.length, plan };
    },
    async runWhole() {
      const outcome = await continueReading(findRequired);
      return 'read' in outcome ? toOutcome(await finishImport(outcome.read), outcome.foundDays) : outcome;
    },
    async runSegment(shares, index) {
      const share = shares[index]!;
      try {
        const outcome = await continueReading(async () => (Array.isArray(share) ? share : findAtUrls(share)));
        if (!('read' in outcome)) return outcome;
        const { read, foundCount, foundDays } = outcome;
        return { piece: { ...(await toFileSegment(read)), foundCount, foundDays } };
      } catch (error) {
        const code = error instanceof Fault ? error.code : '';
        if (typeErrorCodes.has(code)) return { piece: typesDifferReason };
        if (code === 'file-changed' && Array.isArray(share)) return { piece: 'a file changed after the cut' };
        throw error;
      }
    },
    async join(pieces) {
      if (pieces.every(({ foundCount }) => foundCount === 0)) return 'no segment found a file';
      const result = await joinFileSegments(toWriteContext(context), load, pieces);
      if (!result) return typesDifferReason;
      // A listed source's segments get only the files that have to be read, so they do not show every day that has one.
      const found = files.list && dateRange && hasDatePlaceholder(path) ? await findFiles(files, path, dateRange) : [];
      return toOutcome(result, [
        ...found.flatMap(({ day }) => day ?? []),
        ...pieces.flatMap((each) => each.foundDays ?? []),
      ]);
    },
  };
}
