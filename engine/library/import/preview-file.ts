import type { FilePreview } from '../../../core/api/responses/datasets.ts';
import { nullColumn } from '../../../core/columns/build.ts';
import { castColumn } from '../../../core/columns/cast.ts';
import { batchToRows } from '../../../core/columns/cell.ts';
import { type Batch, batchBytes, type Schema } from '../../../core/columns/column.ts';
import { sliceBatch } from '../../../core/columns/select.ts';
import { Fault } from '../../../core/fault.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import { readFile } from '../../formats/read-file.ts';
import type { Reject } from '../../formats/reader.ts';
import { forSecondPass, type TableStats } from '../../typing/column-stats.ts';
import { typingMessages } from '../../typing/messages.ts';
import { addOffendingCells, checkTypes, type OffendingCell } from '../../typing/type-checks.ts';
import type { WriteContext } from '../parts/write-context.ts';
import type { ImportFile } from './import-files.ts';
import { type TableRows, tableChunks } from './import-table.ts';
import { type PriorState, startingStats } from './initial-stats.ts';

const chunkBytes = 256 << 10;
/** A later cell can change the types of the first rows, so a preview reads up to this many bytes of rows. */
const maxBytesRead = 32 << 20;

export interface PreviewRequest {
  options: ParseOptions;
  limit: number;
  /** The dataset that the file would be loaded into. */
  earlier?: PriorState;
  /** Set if the file may be truncated. An error after its first rows is then reported as a message, not thrown. */
  mayBeCut?: boolean;
}

type PreviewedFile = Pick<ImportFile, 'open' | 'openSibling'>;

const shownReject = ({ line, cause, raw }: Reject) => ({ line, cause, raw: raw.slice(0, 1000) });

/** Converts the first rows to the final schema, which later rows may have widened. */
function rowsInFinalSchema(chunks: { schema: Schema; batch: Batch }[], fields: Schema) {
  return chunks.flatMap(({ schema, batch: { rowCount, columns } }) => {
    const byName = new Map(schema.map(({ name }, at) => [name, columns[at]!]));
    const castField = (field: Schema[number]) =>
      castColumn(byName.get(field.name) ?? nullColumn(field, rowCount), field);
    return batchToRows({ rowCount, columns: fields.map(castField) });
  });
}

async function readOnce(context: WriteContext, file: PreviewedFile, request: PreviewRequest, start: TableStats) {
  const { store, scratchPrefix, heartbeat, timeZone } = context;
  const { options, limit } = request;
  const source = file.open();
  const scratch = { store, prefix: `${scratchPrefix}unpacked` };
  const openSibling = file.openSibling?.bind(file);
  const preview: Omit<FilePreview, 'columns' | 'rows'> = { rejects: [], guesses: {}, messages: [] };
  const fields = new Map<string, Schema[number]>();
  const chunks: { schema: Schema; batch: Batch }[] = [];
  let [stats, offenders, rowCount, byteCount] = [start, [] as OffendingCell[], 0, 0];
  let isWhole = false;
  try {
    const reading = readFile(source, { options, stats, chunkBytes, scratch, heartbeat, timeZone, openSibling });
    for await (const chunk of reading) {
      const { schema, batch, rejects, guesses, messages } = chunk;
      if (rowCount < limit) chunks.push({ schema, batch: sliceBatch(batch, 0, limit - rowCount) });
      for (const field of schema) fields.set(field.name, field);
      preview.rejects.push(...rejects.slice(0, limit - preview.rejects.length).map(shownReject));
      Object.assign(preview, { guesses, messages, sheets: chunk.sheets?.all });
      stats = chunk.stats;
      offenders = addOffendingCells(offenders, chunk, chunk.member ?? source.name);
      rowCount += batch.rowCount;
      byteCount += batchBytes(batch) + rejects.reduce((sum, { raw }) => sum + raw.length + 100, 0);
      if (byteCount >= maxBytesRead) break;
      await heartbeat();
    }
    isWhole = byteCount < maxBytesRead;
  } catch (error) {
    if (!(error instanceof Fault) || !request.mayBeCut || rowCount === 0) throw error;
    preview.messages = [...preview.messages, `If this is the whole file, it cannot be loaded. ${error.message}`];
  }
  return { preview, chunks, columns: [...fields.values()], stats, offenders, rowCount, isWhole };
}

/** The first rows of a file as a load with these options would store them. */
export async function previewFile(
  context: WriteContext,
  file: PreviewedFile,
  request: PreviewRequest,
): Promise<FilePreview> {
  const start = await startingStats(context, request.earlier ?? {}, request.options);
  let read = await readOnce(context, file, request, start);
  if (read.stats.stale) read = await readOnce(context, file, request, forSecondPass(read.stats));
  const { preview, chunks, stats, offenders, rowCount, isWhole } = read;
  // As in a load, a column without any value keeps its earlier type.
  const blank = new Set(
    stats.columns.flatMap(({ name, given, forced, held }) => (given || forced || held ? [] : name)),
  );
  const before = new Map(request.earlier?.manifest?.schema.map((field) => [field.name, field]));
  const columns = read.columns.map(
    (field) => (blank.has(field.name) && field.type === 'text' && before.get(field.name)) || field,
  );
  if (isWhole) checkTypes(stats, offenders);
  const sampleNotice = `The types come from the first ${rowCount.toLocaleString('en')} rows, and a later row may still change one.`;
  const messages = [...preview.messages, ...typingMessages(stats, offenders), ...(isWhole ? [] : [sampleNotice])];
  return { ...preview, columns, rows: rowsInFinalSchema(chunks, columns), messages };
}

/** The first rows of a database table as a load would store them. */
export async function previewTable(
  context: WriteContext,
  rows: TableRows,
  request: PreviewRequest,
): Promise<FilePreview> {
  const { options, limit, earlier = {} } = request;
  const start = await startingStats(context, earlier, options);
  const chunks = [];
  for await (const chunk of tableChunks(context, rows, options, start)) chunks.push(chunk);
  const { schema = [], stats = start } = chunks.at(-1) ?? {};
  return {
    columns: schema,
    rows: rowsInFinalSchema(chunks, schema).slice(0, limit),
    rejects: chunks.flatMap(({ rejects }) => rejects.map(shownReject)),
    guesses: {},
    messages: typingMessages(stats),
  };
}
