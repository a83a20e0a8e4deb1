import { batchToRows, type JsonCell } from '../../core/columns/cell.ts';
import type { Schema } from '../../core/columns/column.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import type { ParseOptions } from '../../core/model/parse-options.ts';
import type { ByteSource } from '../byte-source.ts';
import { readFile } from '../formats/read-file.ts';
import type { Reject } from '../formats/reader.ts';
import { firstLessons } from '../typing/lessons.ts';
import { typingMessages } from '../typing/messages.ts';
import type { WriteContext } from './write-context.ts';

export interface FilePreview {
  columns: Schema;
  rows: JsonCell[][];
  rejects: Reject[];
  guesses: ParseOptions;
  messages: string[];
}

const previewBytes = 1 << 20;

/** How the start of a file reads with these options. Later rows can still widen a column. */
export async function previewFile(
  context: WriteContext,
  source: ByteSource,
  options: ParseOptions,
  limit: number,
): Promise<FilePreview> {
  const scratch = { store: context.store, prefix: `${context.scratchPrefix}unpacked` };
  const request = { options, lessons: firstLessons(), chunkBytes: previewBytes, scratch, breathe: context.breathe };
  let preview: FilePreview = { columns: [], rows: [], rejects: [], guesses: {}, messages: [] };
  for await (const { schema, batch, rejects, guesses, messages, lessons } of readFile(source, request)) {
    preview = {
      columns: schema,
      rows: batchToRows(sliceBatch(batch, 0, limit)),
      rejects: rejects.slice(0, limit).map((reject) => ({ ...reject, raw: reject.raw.slice(0, 1000) })),
      guesses,
      messages: [...messages, ...typingMessages(lessons)],
    };
    if (batch.rowCount + rejects.length > 0) break;
  }
  return preview;
}
