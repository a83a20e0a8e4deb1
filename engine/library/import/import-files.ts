import { batchBytes } from '../../../core/columns/column.ts';
import { sliceBatch } from '../../../core/columns/select.ts';
import { Fault } from '../../../core/fault.ts';
import type { Json } from '../../../core/json.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import type { ByteSource } from '../../byte-source.ts';
import { bytesSource } from '../../formats/containers/sources.ts';
import { type FileChunk, readFile } from '../../formats/read-file.ts';
import type { FileRequest } from '../../formats/reader.ts';
import { lacksTable } from '../../formats/remembered-layout.ts';
import { forSecondPass, initialStats, type TableStats } from '../../typing/column-stats.ts';
import { type DayOrderChange, dayOrderMessages, statsAfterFile, statsBeforeFile } from '../../typing/day-orders.ts';
import { type AssumedMark, checkMarkChanges } from '../../typing/mark-changes.ts';
import { typingMessages } from '../../typing/messages.ts';
import { addOffendingCells, checkTypes, type OffendingCell } from '../../typing/type-checks.ts';
import type { LoadResult } from '../load/finish-load.ts';
import { keepsRows, type Load, maxSourcesRead } from '../load/load.ts';
import { VersionWriter } from '../load/version-writer.ts';
import { readAhead } from '../parts/read-ahead.ts';
import { readJson, writeScratch } from '../parts/storage.ts';
import type { WriteContext } from '../parts/write-context.ts';
import { hasOnlyNewOptions, type Source } from '../versions/ledger.ts';
import { type Converted, conversionMessages, convertBaseIfNeeded } from './convert-columns.ts';
import { type PriorState, startingStats } from './initial-stats.ts';
import { type FilesFound, type Reconciled, reconcile, reconciledLoad } from './reconcile.ts';
import { rejectUnrelatedFile } from './unrelated-file.ts';

export interface ImportFile extends Source {
  open(): ByteSource;
  openSibling?: FileRequest['openSibling'];
  /** Set for a chunk of a larger source: the number of lines in the chunks before it. */
  linesBefore?: number;
}

export interface FileImport extends FilesFound {
  /** Must be the same files, in the same order, in every call for one import. */
  files: ImportFile[];
  options: ParseOptions;
  earlierMemory?: PriorState['memory'];
  /** After about this many bytes of rows, the call ends with a checkpoint. */
  workBytes: number;
  /** Skips an empty file instead of failing. The file is left out of the ledger (the list of loaded sources). */
  skipsEmpty?: boolean;
  /** True if no person reviews the load's result before its rows are used. */
  isUnattended?: boolean;
  /** True if the files hold records sent by a program, which need not have any field in common. */
  areRecords?: boolean;
  /** The limits of a test run of a job. */
  rowLimit?: number;
  fileLimit?: number;
}

export type ImportResult = LoadResult & { guesses: ParseOptions; fileCount: number };

/** The state of an import after all files are read, but before the writer has finished. */
export type FilesRead = Pick<Progress, 'lessons' | 'guesses' | 'culprits' | 'converted' | 'reconciled'> & {
  writer: VersionWriter;
  fileCount: number;
  /** What the limits of a test run left unread. */
  unread?: { hasRows: boolean; fileCount: number };
};

/** An import's checkpoint. `lessons` are the column statistics, and `culprits` the cells that decided a type. */
type Progress = {
  writer?: Json;
  /** The position of the current file among the selected files. `cursor` is the position within that file. */
  index: number;
  cursor?: Json;
  rowsRead: number;
  /** True once there are known to be more rows than `rowLimit`. */
  isCut?: boolean;
  lessons: TableStats;
  guesses: ParseOptions;
  /** The messages about the current file. */
  messages: string[];
  /** A deferred type error. It is thrown at the end, unless the inferred types change and force a second pass. */
  objection?: Pick<Fault, 'code' | 'message' | 'details'>;
  culprits?: OffendingCell[];
  orders?: DayOrderChange[];
  assumedMark?: AssumedMark;
  isSecondPass?: true;
  /** Set if the kept rows were converted to new types. */
  converted?: Converted;
  reconciled?: Reconciled;
};

const smallFileBytes = 256 << 10;
const filesAhead = 4;
/** Opening a file counts as this many bytes of the work budget, so the budget also limits the number of requests. */
const bytesPerFile = 128 << 10;
export const typeErrorCodes = new Set(['incompatible-type', 'not-a-date-column', 'ambiguous-value']);

export function checkFileCount(count: number) {
  if (count <= maxSourcesRead) return;
  throw new Fault(
    'too-many-files',
    `This import would read ${count.toLocaleString('en')} files, and the limit is ${maxSourcesRead.toLocaleString('en')}. ` +
      'Load them in several runs with add-new-only, each with a date range or a narrower path.',
  );
}

async function prefetchSmallFile(file: ImportFile): Promise<ByteSource> {
  const source = file.open();
  if (source.size > smallFileBytes) return source;
  return bytesSource(source.name, source.size === 0 ? new Uint8Array() : await source.read(0, source.size));
}

const withLineOffset = (chunk: FileChunk, { linesBefore = 0 }: ImportFile): FileChunk => ({
  ...chunk,
  lineOf: (row) => chunk.lineOf(row) + linesBefore,
  rejects: chunk.rejects.map((reject) => ({ ...reject, line: reject.line + linesBefore })),
});

async function storeChunk(writer: VersionWriter, progress: Progress, chunk: FileChunk, rowsLeft: number) {
  if (chunk.stats.stale || progress.objection) return;
  try {
    await writer.add(chunk.schema, sliceBatch(chunk.batch, 0, rowsLeft), chunk);
    await writer.reject(chunk.rejects, chunk.member);
  } catch (error) {
    if (!(error instanceof Fault && typeErrorCodes.has(error.code))) throw error;
    progress.objection = { code: error.code, message: error.message, details: error.details };
  }
}

/** Continues from `progress` and updates it. Returns true if it reached the end within the work budget. */
async function continueReading(
  context: WriteContext,
  load: Load,
  writer: VersionWriter,
  request: FileImport,
  progress: Progress,
): Promise<boolean> {
  const { files, options, rowLimit = Number.POSITIVE_INFINITY } = request;
  const { heartbeat } = context;
  const chunkBytes = Math.min(4 << 20, context.memoryBudget / 4);
  const ordersMayChange = files.length > 1 && !request.areRecords && !options.dateFormat;
  const { orders = [] } = progress;
  progress.orders = orders;
  let work = 0;
  for await (const [file, source] of readAhead(files.slice(progress.index), filesAhead, prefetchSmallFile)) {
    const { cursor, index } = progress;
    progress.isCut ||= cursor === undefined && progress.rowsRead >= rowLimit;
    if (progress.isCut) break;
    if (work >= request.workBytes) return false;
    if (cursor === undefined) writer.begin(file);
    if (cursor === undefined && ordersMayChange)
      progress.lessons = statsBeforeFile(progress.lessons, index, progress.isSecondPass && orders);
    const scratch = { store: context.store, prefix: `${context.scratchPrefix}unpacked-${index}` };
    try {
      for await (const chunk of readFile(source, {
        options,
        stats: progress.lessons,
        cursor,
        chunkBytes,
        scratch,
        heartbeat,
        timeZone: context.timeZone,
        openSibling: file.openSibling?.bind(file),
      })) {
        await heartbeat();
        progress.isCut = progress.rowsRead + chunk.batch.rowCount > rowLimit;
        if (progress.isCut && progress.rowsRead === rowLimit) break;
        if (!request.areRecords && !chunk.stats.stale && !progress.objection)
          await rejectUnrelatedFile({ ...request, context, load, writer }, chunk, file.id);
        await storeChunk(writer, progress, withLineOffset(chunk, file), rowLimit - progress.rowsRead);
        const { stats, cursor, guesses, messages } = chunk;
        Object.assign(progress, { lessons: stats, cursor, guesses, messages });
        progress.culprits = addOffendingCells(progress.culprits ?? [], chunk, chunk.member ?? file.id);
        progress.rowsRead += chunk.batch.rowCount;
        work += batchBytes(chunk.batch) + chunk.rejects.reduce((sum, { raw }) => sum + raw.length + 100, 0);
        if (progress.isCut) break;
        if (work >= request.workBytes) return false;
        await heartbeat();
      }
      if (files.length > 1 && !request.areRecords)
        progress.assumedMark = checkMarkChanges(progress.lessons, file.id, progress.assumedMark);
      if (ordersMayChange) progress.lessons = statsAfterFile(progress.lessons, index, orders);
      for (const message of [...progress.messages, ...dayOrderMessages(orders, index)])
        writer.addMessage(files.length > 1 ? `${file.id}: ${message}` : message);
      await writer.end();
    } catch (error) {
      const isEmpty = error instanceof Fault && error.code === 'empty-file' && progress.cursor === undefined;
      if (isEmpty && request.skipsEmpty) writer.addMessage(`"${file.id}" is empty and was left out.`);
      else if (progress.cursor === undefined && lacksTable(error) && hasOnlyNewOptions(writer.ledger, file))
        writer.addMessage(
          `"${file.id}" keeps its rows, because it cannot be read with the new options. ${error.message}`,
        );
      else throw error;
    }
    Object.assign(progress, { index: index + 1, cursor: undefined, messages: [] });
    work += bytesPerFile;
  }
  return true;
}

const newPass = (stats: TableStats, converted?: Converted): Progress => ({
  index: 0,
  rowsRead: 0,
  lessons: stats,
  guesses: {},
  messages: [],
  converted,
});

/** The load, adjusted for the dataset's remembered parse options and for any conversion of its kept rows. */
export function effectiveLoad(
  load: Load,
  { lessons: stats, converted }: Pick<Progress, 'lessons' | 'converted'>,
  requested: ParseOptions = {},
): Load {
  const { timeZone, columnNullWords } = { ...stats.memory?.options, ...requested };
  const rejectLimit = load.rejectLimit && { ...load.rejectLimit, columnNullWords };
  return { ...load, base: converted?.content ?? load.base, clockZone: timeZone, rejectLimit };
}

/** Reads files into a writer. If the work budget runs out first, it returns a checkpoint for the next call. */
export async function readFiles(
  context: WriteContext,
  requested: Load,
  request: FileImport,
  checkpoint?: string,
): Promise<{ read: FilesRead } | { checkpoint: string; rowsRead: number }> {
  const saved = checkpoint === undefined ? undefined : await readJson<Progress>(context.store, checkpoint);
  let load = reconciledLoad(requested, saved?.reconciled);
  const open = (progress: Progress) =>
    VersionWriter.open(context, effectiveLoad(load, progress, request.options), progress.writer);
  let writer = await open(saved ?? newPass(initialStats()));
  const reconciled = saved ? saved.reconciled : await reconcile(context, load, writer, request);
  if (reconciled && !saved) {
    load = reconciledLoad(requested, reconciled);
    writer = await open(newPass(initialStats()));
  }
  const selected = writer.selectSources(request.files);
  const files = selected.slice(0, request.fileLimit);
  checkFileCount(files.length);
  const convertFor = (stats: TableStats, before?: Converted) =>
    convertBaseIfNeeded(context, load, { stats, sources: files, base: writer.base, before });

  let progress = saved;
  if (!progress) {
    const earlier = { manifest: writer.base, memory: request.earlierMemory, keepsRows: keepsRows(load) };
    const stats = await startingStats(context, earlier, request.options);
    progress = newPass(stats, await convertFor(stats));
    if (progress.converted || stats.memory?.options.timeZone || stats.memory?.options.columnNullWords) {
      writer = await open(progress);
      writer.selectSources(request.files);
    }
  }
  if (!(await continueReading(context, load, writer, { ...request, files }, progress))) {
    const next = { ...progress, reconciled, writer: await writer.checkpoint() };
    return { checkpoint: await writeScratch(context, next), rowsRead: progress.rowsRead };
  }
  const { lessons: stats, guesses, culprits: offenders = [], objection: typeError } = progress;
  checkTypes(stats, offenders, writer.rules.dateColumn);
  const converted = await convertFor(stats, progress.converted);
  if (stats.stale || converted !== progress.converted) {
    // The writer's uploads must finish before this invocation ends.
    await writer.checkpoint();
    const pass = newPass(forSecondPass(stats), converted);
    const next = { ...pass, culprits: offenders, reconciled, orders: progress.orders, isSecondPass: true };
    return { checkpoint: await writeScratch(context, next), rowsRead: 0 };
  }
  if (typeError) throw new Fault(typeError.code, typeError.message, typeError.details);
  const fileCount = files.length;
  const unread = { hasRows: progress.isCut === true, fileCount: selected.length - fileCount };
  return { read: { writer, lessons: stats, guesses, culprits: offenders, converted, reconciled, fileCount, unread } };
}

export async function finishImport(read: FilesRead): Promise<ImportResult> {
  const { writer, guesses, culprits: offenders, converted, reconciled, fileCount } = read;
  const { firstMemory: _, ...stats } = read.lessons;
  for (const message of reconciled?.messages ?? []) writer.addMessage(message);
  for (const message of [...conversionMessages(converted), ...typingMessages(stats, offenders)])
    writer.addMessage(message);
  const result = await writer.finish(fileCount > 0 || converted ? stats : undefined);
  result.counts.removed += reconciled?.removed ?? 0;
  return { ...result, idle: result.idle && !converted && (!reconciled || reconciled.isDisposable), guesses, fileCount };
}

/** Loads files into a new version. If the work budget runs out first, it returns a checkpoint for the next call. */
export async function importFiles(context: WriteContext, load: Load, request: FileImport, checkpoint?: string) {
  const outcome = await readFiles(context, load, request, checkpoint);
  return 'read' in outcome ? { result: await finishImport(outcome.read) } : outcome;
}
