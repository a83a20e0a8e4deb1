import type { BuiltInConnection } from '../../core/model/connection.ts';
import { chunksOf } from './body.ts';
import type { BrowseItem, ConnectorContext, FileConnector, FileEntry } from './connector.ts';
import { fileChanged } from './faults.ts';
import { depthOf, fileName, filePath, folderPath, newFilePath } from './file-path.ts';
import { multipartWriter } from './multipart-writer.ts';
import { rangedSource } from './ranged-source.ts';

export interface BuiltInConnector extends FileConnector {
  page(prefix: string, limit: number, cursor?: string): Promise<{ items: FileEntry[]; nextCursor: string | null }>;
  download(path: string): Promise<{ file: FileEntry; body: ReadableStream; contentType?: string } | undefined>;
  remove(path: string): Promise<void>;
}

/** `inbox` and `exports`: two folders of the tenant's space on R2. */
export function builtInConnector(name: BuiltInConnection, context: ConnectorContext): BuiltInConnector {
  const { bucket } = context;
  const root = `tenants/${context.tenantId}/${name}/`;
  const keyOf = (path: string) => root + filePath(path);
  const entryOf = (object: R2Object): FileEntry => ({
    path: object.key.slice(root.length),
    size: object.size,
    etag: object.etag,
    modifiedAt: object.uploaded.getTime(),
    md5: object.checksums.toJSON().md5,
  });

  async function* pages(prefix: string, delimiter?: string) {
    for (let cursor: string | undefined; ; ) {
      const page = await bucket.list({ prefix: root + prefix, delimiter, cursor });
      yield page;
      if (!page.truncated) return;
      cursor = page.cursor;
    }
  }

  async function stat(path: string) {
    const object = await bucket.head(keyOf(path));
    return object ? entryOf(object) : undefined;
  }

  return {
    holds: 'files',
    stat,
    test: async () => `"${name}" is built in.`,
    close: async () => {},
    uri: (path) => `${name}://${path}`,
    remove: (path) => bucket.delete(keyOf(path)),

    async browse(path) {
      const { value: page } = await pages(folderPath(path), '/').next();
      const folders = page!.delimitedPrefixes.map((key) => key.slice(root.length, -1));
      return [
        ...folders.map((path): BrowseItem => ({ type: 'folder', name: fileName(path), path })),
        ...page!.objects.map(entryOf).map(({ path, size, modifiedAt }): BrowseItem => {
          return { type: 'file', name: fileName(path), path, size, modifiedAt };
        }),
      ];
    },

    async *list(prefix, depth) {
      for await (const page of pages(prefix, depth === depthOf(prefix) ? '/' : undefined)) {
        yield* page.objects.map(entryOf);
      }
    },

    async page(prefix, limit, cursor) {
      const page = await bucket.list({ prefix: root + prefix, limit, cursor });
      return { items: page.objects.map(entryOf), nextCursor: page.truncated ? page.cursor : null };
    },

    async download(path) {
      const object = await bucket.get(keyOf(path));
      return object ? { file: entryOf(object), body: object.body, ...object.httpMetadata } : undefined;
    },

    open: (file) =>
      rangedSource(file, async function* (offset, length) {
        const onlyIf = { etagMatches: file.etag };
        const object = await bucket.get(keyOf(file.path), { range: { offset, length }, onlyIf });
        if (!object || !('body' in object)) throw fileChanged(file.path);
        yield* chunksOf(object.body);
      }),

    create(path, { contentType, resume } = {}) {
      const key = root + newFilePath(path);
      const options = { httpMetadata: { contentType } };
      const upload = (uploadId: string) => bucket.resumeMultipartUpload(key, uploadId);
      return multipartWriter(
        {
          stat: () => stat(path),
          putWhole: async (bytes) => entryOf((await bucket.put(key, bytes, options))!),
          begin: async () => (await bucket.createMultipartUpload(key, options)).uploadId,
          putPart: async (uploadId, partNumber, bytes) => (await upload(uploadId).uploadPart(partNumber, bytes)).etag,
          complete: async (uploadId, etags) =>
            entryOf(await upload(uploadId).complete(etags.map((etag, at) => ({ etag, partNumber: at + 1 })))),
          abort: (uploadId) => upload(uploadId).abort(),
        },
        context,
        resume,
      );
    },
  };
}
