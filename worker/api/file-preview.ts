import { batchToRows } from '../../core/columns/cell.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { Fault } from '../../core/fault.ts';
import { isBuiltInConnection } from '../../core/model/connection.ts';
import type { FilePreview } from '../../core/model/dataset.ts';
import { parse } from '../../core/model/parse.ts';
import type { ParseOptions } from '../../core/model/parse-options.ts';
import { type Source, source } from '../../core/model/source.ts';
import { bytesSource } from '../../engine/formats/containers/sources.ts';
import { previewFile } from '../../engine/library/preview-file.ts';
import type { WriteContext } from '../../engine/library/write-context.ts';
import { readUpTo } from '../connectors/body.ts';
import type { DatabaseConnector } from '../connectors/connector.ts';
import { findFiles } from '../connectors/find-files.ts';
import { holding, withConnector } from '../connectors/open-connector.ts';
import { connectorContext } from '../connectors/task-connection.ts';
import { stagedSource } from '../staged-files.ts';
import { requireRight } from '../tasks/connection-rights.ts';
import { importFileOf, missingFile } from '../tasks/import/source-files.ts';
import type { ApiContext } from './context.ts';
import type { Handlers } from './handlers.ts';
import { withScratch } from './library-access.ts';
import { uploadOf } from './uploads.ts';

const mostBodyBytes = 16 << 20;

async function previewTable(database: DatabaseConnector, from: Source, limit: number): Promise<FilePreview> {
  const preview: FilePreview = { columns: [], rows: [], rejects: [], guesses: {}, messages: [] };
  for await (const { schema, batch } of database.read(from, { limit })) {
    preview.columns = schema;
    preview.rows.push(...batchToRows(sliceBatch(batch, 0, limit)));
  }
  return preview;
}

async function previewSource(c: ApiContext, context: WriteContext, from: Source, options: ParseOptions, limit: number) {
  const { connection, path } = from;
  const stored = isBuiltInConnection(connection) ? undefined : await c.var.tenant.connections.get(connection);
  requireRight('import', connection, stored);
  const own = {
    ...connectorContext(c.env, c.var.tenant.id),
    scratch: context.scratchPrefix,
    recordPath: options.recordPath,
  };
  return withConnector(connection, stored, own, async (connector) => {
    if (path === undefined) return previewTable(holding(connector, 'tables'), from, limit);
    const files = holding(connector, 'files');
    const found = await findFiles(files, path);
    const [first] = found;
    if (!first) throw missingFile(connection, path);
    const preview = await previewFile(context, importFileOf(files, connection, first), options, limit);
    return { ...preview, path: first.path, fileCount: found.length };
  });
}

async function sentFile(c: ApiContext, name: string, upload?: string) {
  if (upload !== undefined) return stagedSource(c.env.BUCKET, c.var.tenant.id, await uploadOf(c, upload).assemble());
  const bytes = await readUpTo(c.req.raw.body, mostBodyBytes);
  if (bytes.length <= mostBodyBytes) return bytesSource(name, bytes);
  throw new Fault(
    'too-large',
    'A preview takes up to 16 MiB. Send the start of a text file, or upload the file in parts.',
    { status: 413 },
  );
}

export const filePreviewHandlers = {
  'POST /previews/file': (c, { query: { limit, filename, upload, ...place }, options }) =>
    withScratch(c, async (context) => {
      if (place.connection !== undefined) return previewSource(c, context, parse(source, place), options, limit);
      const file = await sentFile(c, filename, upload);
      return previewFile(context, { open: () => file }, options, limit);
    }),
} satisfies Handlers;
