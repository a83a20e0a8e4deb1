import { Fault, notFound } from '../../core/fault.ts';
import { isBuiltInConnection } from '../../core/model/connection.ts';
import { readChunks } from '../connectors/body.ts';
import { builtInConnector, type StoredFile } from '../connectors/built-in.ts';
import type { FileConnector, FileEntry, FileWriter } from '../connectors/connector.ts';
import { fileName, filePath } from '../connectors/file-path.ts';
import { connectorContext } from '../connectors/open-connector.ts';
import { stagedSource } from '../connectors/staged-files.ts';
import { requireRoomForFile } from '../storage-limit.ts';
import type { ApiContext } from './context.ts';
import { type Handlers, type Input, setCreatedStatus } from './handlers.ts';
import { openUpload } from './uploads.ts';

export function openFiles(c: ApiContext, name: string) {
  if (!isBuiltInConnection(name)) throw notFound('built-in connection', name);
  return builtInConnector(name, connectorContext(c.env, c.var.tenant.id));
}

function viewFile({ path, size, etag, modifiedAt }: FileEntry) {
  return { path, size, etag, modifiedAt: new Date(modifiedAt!).toISOString() };
}

export function storedFileResponse(c: ApiContext, { file, body, contentType }: StoredFile) {
  const name = encodeURIComponent(fileName(file.path)).replace(
    /['()*]/g,
    (char) => `%${char.charCodeAt(0).toString(16)}`,
  );
  // Always sent as an attachment, so that a browser never runs a user's file on our origin.
  return c.body(body, 200, {
    'content-type': contentType ?? 'application/octet-stream',
    'content-length': String(file.size),
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
    'x-content-type-options': 'nosniff',
    etag: `"${file.etag}"`,
  });
}

type PutFileInput = Input<'PUT /files/{connection}/{path}'>;

/** The content is the request's body, or the multipart upload that the query names. */
async function openContent(c: ApiContext, { upload: id, size }: PutFileInput['query']) {
  if (id === undefined) return { length: c.req.header('content-length'), chunks: readChunks(c.req.raw.body) };
  const upload = openUpload(c, id);
  const chunks = stagedSource(c.env.BUCKET, c.var.tenant.id, await upload.assemble(size)).stream();
  return { length: String(size), chunks, upload };
}

/** Throws unless the file that is at the path now, if any, is the one that the request's headers expect. */
function checkPreconditions(c: ApiContext, path: string, present: FileEntry | undefined) {
  if (present && c.req.header('if-none-match') === '*')
    throw new Fault('file-exists', `There is already a file "${path}".`, { status: 412 });
  const expected = c.req.header('if-match')?.replaceAll('"', '');
  if (expected !== undefined && !(present && (expected === '*' || expected === present.etag)))
    throw new Fault('file-changed', `The file "${path}" has been changed or deleted meanwhile.`, { status: 412 });
}

/** The writer reads the file's etag before it calls the guard, and writes only if that etag still holds. */
async function commitIfExpected(c: ApiContext, files: FileConnector, path: string, writer: FileWriter) {
  if (!c.req.header('if-none-match') && !c.req.header('if-match')) return writer.commit();
  const guard = async () => {
    checkPreconditions(c, path, await files.stat(path));
    return [];
  };
  return writer.commit(guard).catch(async (error) => {
    if (error instanceof Fault && error.code === 'write-conflict') await guard();
    throw error;
  });
}

async function storeFile(c: ApiContext, { params: { connection, path }, query }: PutFileInput) {
  const files = openFiles(c, connection);
  const replacedSize = async () => (await files.stat(path))?.size ?? 0;
  const { length, chunks, upload } = await openContent(c, query);
  await requireRoomForFile(c.env, c.var.tenant, length, replacedSize);
  const writer = await files.create(path);
  const before = files.stat(path);
  try {
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      await writer.write(chunk);
    }
    if (size !== Number(length ?? size))
      throw new Fault('truncated-upload', 'The upload ended early, and nothing was stored.', { status: 400 });
    const isNew = !(await before);
    const file = await commitIfExpected(c, files, path, writer);
    if (upload) c.executionCtx.waitUntil(upload.discard());
    return { file, isNew };
  } catch (error) {
    await writer.abort();
    throw error;
  }
}

export const fileHandlers = {
  async 'GET /files/{connection}'(c, { params, query: { prefix, limit, cursor } }) {
    const { items, nextCursor } = await openFiles(c, params.connection).page(prefix.replace(/^\/+/, ''), limit, cursor);
    return { items: items.map(viewFile), nextCursor };
  },
  async 'PUT /files/{connection}/{path}'(c, input) {
    const { file, isNew } = await storeFile(c, input);
    // If this fails, the caller's retry produces the same etag, so the Event still fires only once.
    if (input.params.connection === 'inbox')
      await c.var.tenant.events.fileArrived({ path: file.path, etag: file.etag });
    setCreatedStatus(c, isNew);
    return viewFile(file);
  },
  async 'GET /files/{connection}/{path}'(c, { params }) {
    const path = filePath(params.path);
    const found = await openFiles(c, params.connection).download(path);
    if (!found) throw notFound('file', path);
    return storedFileResponse(c, found);
  },
  async 'DELETE /files/{connection}/{path}'(c, { params: { connection, path } }) {
    const files = openFiles(c, connection);
    if (!(await files.stat(path))) throw notFound('file', path);
    await files.remove(path);
  },
  'PUT /folders/{connection}/{path}': (c, { params }) => openFiles(c, params.connection).makeFolder(params.path),
  'DELETE /folders/{connection}/{path}': (c, { params }) => openFiles(c, params.connection).removeFolder(params.path),
} satisfies Handlers;
