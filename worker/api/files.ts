import { z } from 'zod';
import { Fault, notFound } from '../../core/fault.ts';
import { isBuiltInConnection } from '../../core/model/connection.ts';
import { pageQuery } from '../../core/model/filters.ts';
import { requireRoomForFile } from '../access/storage.ts';
import { chunksOf } from '../connectors/body.ts';
import { builtInConnector } from '../connectors/built-in.ts';
import type { FileEntry } from '../connectors/connector.ts';
import { fileName, filePath } from '../connectors/file-path.ts';
import { connectorContext } from '../connectors/task-connection.ts';
import { stagedSource } from '../staged-files.ts';
import { type ApiContext, queryOf, router } from './context.ts';
import { uploadOf } from './uploads.ts';

const listQuery = pageQuery.extend({
  prefix: z.string().max(900).default(''),
  limit: pageQuery.shape.limit.unwrap().default(1000),
});

function filesOf(c: ApiContext) {
  const name = c.req.param('connection')!;
  if (!isBuiltInConnection(name)) throw notFound('built-in connection', name);
  return builtInConnector(name, connectorContext(c.env, c.var.tenant.id));
}

const view = ({ path, size, etag, modifiedAt }: FileEntry) => ({
  path,
  size,
  etag,
  modifiedAt: new Date(modifiedAt!).toISOString(),
});

const stagedQuery = z.object({ upload: z.string(), size: z.coerce.number().int().min(0) });

/** The file is the request's body, or the parts of the upload that it names. */
async function contentOf(c: ApiContext) {
  if (c.req.query('upload') === undefined)
    return { length: c.req.header('content-length'), chunks: chunksOf(c.req.raw.body) };
  const { upload: id, size } = queryOf(c, stagedQuery);
  const upload = uploadOf(c, id);
  const chunks = stagedSource(c.env.BUCKET, c.var.tenant.id, await upload.assemble(size)).stream();
  return { length: String(size), chunks, upload };
}

async function receive(c: ApiContext, path: string): Promise<{ file: FileEntry; isNew: boolean }> {
  const files = filesOf(c);
  const replaced = async () => (await files.stat(path))?.size ?? 0;
  const { length, chunks, upload } = await contentOf(c);
  await requireRoomForFile(c.env, c.var.tenant, length, replaced);
  const writer = await files.create(path);
  const before = files.stat(path);
  try {
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      await writer.write(chunk);
    }
    if (size !== Number(length ?? size)) {
      throw new Fault('truncated-upload', 'The upload ended early, and nothing was stored.', { status: 400 });
    }
    const isNew = !(await before);
    const file = await writer.commit();
    if (upload) c.executionCtx.waitUntil(upload.discard());
    return { file, isNew };
  } catch (error) {
    await writer.abort();
    throw error;
  }
}

export const fileRoutes = router()
  .get('/:connection', async (c) => {
    const { prefix, limit, cursor } = queryOf(c, listQuery);
    const { items, nextCursor } = await filesOf(c).page(prefix.replace(/^\/+/, ''), limit, cursor);
    return c.json({ items: items.map(view), nextCursor });
  })
  .put('/:connection/:path{.+}', async (c) => {
    const { file, isNew } = await receive(c, c.req.param('path'));
    // If this fails, the caller's repeat gives the same etag, and the Event still fires once.
    if (c.req.param('connection') === 'inbox')
      await c.var.tenant.events.fileArrived({ path: file.path, etag: file.etag });
    return c.json(view(file), isNew ? 201 : 200);
  })
  .get('/:connection/:path{.+}', async (c) => {
    const path = filePath(c.req.param('path'));
    const found = await filesOf(c).download(path);
    if (!found) throw notFound('file', path);
    const name = encodeURIComponent(fileName(path)).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    // Always a download, so that a browser never runs a user's file as a page of ours.
    return c.body(found.body, 200, {
      'content-type': found.contentType ?? 'application/octet-stream',
      'content-length': String(found.file.size),
      'content-disposition': `attachment; filename*=UTF-8''${name}`,
      'x-content-type-options': 'nosniff',
      etag: `"${found.file.etag}"`,
    });
  })
  .delete('/:connection/:path{.+}', async (c) => {
    const path = c.req.param('path');
    if (!(await filesOf(c).stat(path))) throw notFound('file', path);
    await filesOf(c).remove(path);
    return c.body(null, 204);
  });
