import type { BlobStore } from '../../blob-store.ts';
import { readAhead } from '../parts/read-ahead.ts';
import { generationOf, libraryPrefix, maxLoadAgeDays, readList } from '../parts/storage.ts';
import { allRejects, readManifest } from './manifest.ts';

/** Adds to `keys` all the objects that these manifests refer to. A page that versions share is read once. */
export async function markReachable(store: BlobStore, manifestKeys: string[], keys: Set<string>): Promise<void> {
  const unseen = manifestKeys.filter((key) => !keys.has(key));
  for await (const [key, manifest] of readAhead(unseen, 4, (manifestKey) => readManifest(store, { manifestKey }))) {
    keys.add(key);
    for (const part of allRejects(manifest)) keys.add(part.key);
    for (const page of [...manifest.ledger, ...(manifest.displaced?.ledger ?? [])])
      if ('key' in page) keys.add(page.key);
    for (const page of [...manifest.pages, ...(manifest.log?.pages ?? [])]) {
      if ('key' in page && keys.has(page.key)) continue;
      if ('key' in page) keys.add(page.key);
      for (const { key, columnsKey = key, lentKeys = [] } of await readList(store, page))
        for (const used of [key, columnsKey, ...lentKeys]) keys.add(used);
    }
  }
}

/** Whether a library object is too old to belong to any load that is still running at `now`. */
export const isSafeToDelete = (key: string, now: number) =>
  Number.parseInt(key.slice(libraryPrefix.length), 10) < generationOf(now) - maxLoadAgeDays - 1;
