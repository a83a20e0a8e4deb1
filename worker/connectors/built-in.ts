import { Fault } from '../../core/fault.ts';
import type { BuiltInConnection } from '../../core/model/connection.ts';
import { listPages, tenantPrefix } from '../tenant-store.ts';
import { readChunks } from './body.ts';
import { browsePages } from './browse-items.ts';
import { bucketEntry, bucketTarget } from './bucket-target.ts';
import type { ConnectorContext, FileConnector, FileEntry } from './connector.ts';
import { fileChanged } from './faults.ts';
import { filePath, folderPath, newFilePath, pathDepth } from './file-path.ts';
import { multipartWriter } from './multipart-writer.ts';
import { bucketRanges, rangedSource } from './ranged-source.ts';

export type StoredFile = { file: FileEntry; body: ReadableStream; contentType?: string };

export interface BuiltInConnector extends FileConnector {
  page(prefix: string, limit: number, cursor?: string): Promise<{ items: FileEntry[]; nextCursor: string | null }>;
  download(path: string): Promise<StoredFile | undefined>;
  remove(path: string): Promise<void>;
  makeFolder(path: string): Promise<void>;
  /** Throws unless the folder is empty. */
  removeFolder(path: string): Promise<void>;
}

/** The connector for `inbox` and `exports`, which are two folders in the tenant's part of the R2 bucket. */
export function builtInConnector(name: BuiltInConnection, context: ConnectorContext): BuiltInConnector {
  const { bucket } = context;
  const root = `${tenantPrefix(context.tenantId)}${name}/`;
  const objectKey = (path: string) => root + filePath(path);
  const fileEntry = (object: R2Object) => bucketEntry(object, object.key.slice(root.length));

  // An empty object whose key ends in a slash keeps a folder in existence while it has no files.
  const folderKey = (path: string) => `${root}${newFilePath(path.replace(/\/$/, ''))}/`;
  const fileEntries = (objects: R2Object[]) => objects.filter(({ key }) => !key.endsWith('/')).map(fileEntry);

  async function* pages(prefix: string, delimiter?: string, cursor?: string) {
    for await (const page of listPages(bucket, root + prefix, delimiter, cursor)) {
      const folders = page.delimitedPrefixes.map((key) => key.slice(root.length, -1));
      yield { folders, files: fileEntries(page.objects), next: page.truncated ? page.cursor : undefined };
    }
  }

  return {
    holds: 'files',
    stat: (path) => bucketTarget(bucket, objectKey(path), filePath(path)).stat(),
    test: async () => `"${name}" is built in.`,
    close: async () => {},
    uri: (path) => `${name}://${path}`,
    remove: (path) => bucket.delete(objectKey(path)),

    async makeFolder(path) {
      await bucket.put(folderKey(path), '');
    },

    async removeFolder(path) {
      const key = folderKey(path);
      for await (const { objects } of listPages(bucket, key))
        if (objects.some((object) => object.key !== key))
          throw new Fault('in-use', `The folder "${path}" is not empty. Delete what is in it first.`, { status: 409 });
      await bucket.delete(key);
    },

    browse: (path, cursor) => browsePages(pages(folderPath(path), '/', cursor)),

    async *list(prefix, depth) {
      for await (const { files } of pages(prefix, depth === pathDepth(prefix) ? '/' : undefined)) yield* files;
    },

    async page(prefix, limit, cursor) {
      const page = await bucket.list({ prefix: root + prefix, limit, cursor });
      return { items: fileEntries(page.objects), nextCursor: page.truncated ? page.cursor : null };
    },

    async download(path) {
      const object = await bucket.get(objectKey(path));
      return object ? { file: fileEntry(object), body: object.body, ...object.httpMetadata } : undefined;
    },

    open: (file) =>
      rangedSource(file, async function* (offset, length) {
        const onlyIf = { etagMatches: file.etag };
        for (const range of bucketRanges(offset, length)) {
          const object = await bucket.get(objectKey(file.path), { range, onlyIf });
          if (!object || !('body' in object)) throw fileChanged(file.path);
          yield* readChunks(object.body);
        }
      }),

    create: (path, { contentType, resume } = {}) =>
      multipartWriter(bucketTarget(bucket, root + newFilePath(path), filePath(path), contentType), context, resume),
  };
}
