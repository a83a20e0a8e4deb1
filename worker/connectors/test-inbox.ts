import type { StagedFile } from '../../core/model/dataset.ts';
import { stagedSource } from '../staged-files.ts';
import type { ConnectorContext, FileConnector, FileEntry } from './connector.ts';
import { depthOf, filePath } from './file-path.ts';

/** The inbox as a test of a definitions file sees it: with the file's deliveries, which stay in their uploads. */
export function withTestFiles(
  inbox: FileConnector,
  files: [path: string, file: StagedFile][],
  { bucket, tenantId }: ConnectorContext,
): FileConnector {
  const staged = new Map(files);
  const entryOf = (path: string, { sizes, fingerprint }: StagedFile): FileEntry => ({
    path,
    size: sizes.reduce((sum, size) => sum + size, 0),
    etag: fingerprint,
  });
  return {
    ...inbox,

    async *list(prefix, depth) {
      for (const [path, file] of staged)
        if (path.startsWith(prefix) && depthOf(path) <= depth) yield entryOf(path, file);
      for await (const entry of inbox.list!(prefix, depth)) if (!staged.has(entry.path)) yield entry;
    },

    async stat(given) {
      const path = filePath(given);
      return staged.has(path) ? entryOf(path, staged.get(path)!) : inbox.stat(given);
    },

    open(entry) {
      const file = staged.get(entry.path);
      return file ? stagedSource(bucket, tenantId, { ...file, name: entry.path }) : inbox.open(entry);
    },
  };
}
