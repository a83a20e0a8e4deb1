import { batchToRows } from '../../core/columns/cell.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import type { FilePreview } from '../../core/model/dataset.ts';
import type { ParseOptions } from '../../core/model/parse-options.ts';
import { readFile } from '../formats/read-file.ts';
import { firstLessons } from '../typing/lessons.ts';
import { typingMessages } from '../typing/messages.ts';
import type { ImportFile } from './import-files.ts';
import type { WriteContext } from './write-context.ts';

/** Small enough that the first MB of a text file previews as the whole file does. */
const previewBytes = 256 << 10;

/** How the start of a file reads with these options. Later rows can still widen a column. */
export async function previewFile(
  context: WriteContext,
  file: Pick<ImportFile, 'open' | 'openSibling'>,
  options: ParseOptions,
  limit: number,
): Promise<FilePreview> {
  const scratch = { store: context.store, prefix: `${context.scratchPrefix}unpacked` };
  const request = { options, lessons: firstLessons(), chunkBytes: previewBytes, scratch, breathe: context.breathe };
  let preview: FilePreview = { columns: [], rows: [], rejects: [], guesses: {}, messages: [] };
  for await (const { schema, batch, rejects, guesses, messages, lessons } of readFile(file.open(), {
    ...request,
    timeZone: context.timeZone,
    openSibling: file.openSibling?.bind(file),
  })) {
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
