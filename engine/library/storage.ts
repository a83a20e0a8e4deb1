import { msPerDay } from '../../core/columns/temporal-text.ts';
import { Fault } from '../../core/fault.ts';
import type { BlobStore } from '../blob-store.ts';
import { sha256 } from './digest.ts';

export const libraryPrefix = 'library/';

/**
 * Objects are named by content inside a folder for the day on which their load began. A load writes only to its own
 * folder, and clean-up touches only folders that no load can still write to, so the two never race for an object.
 */
export const generationOf = (now: number) => Math.floor(now / msPerDay);

/** A load that began more generations ago than this starts over. */
export const generationsOpen = 2;

export const objectKey = (generation: number, hash: string, extension: string) =>
  `${libraryPrefix}${generation}/${hash}.${extension}`;

export async function readStored(store: BlobStore, key: string, range?: { offset: number; length: number }) {
  const bytes = await store.get(key, range);
  if (!bytes) throw new Fault('version-gone', 'The data of this version has been removed.', { status: 404 });
  return bytes;
}

export const readJson = async <Value>(store: BlobStore, key: string): Promise<Value> =>
  JSON.parse(new TextDecoder().decode(await readStored(store, key)));

export async function writeJson(store: BlobStore, generation: number, value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const key = objectKey(generation, sha256(bytes), 'json');
  await store.put(key, bytes);
  return key;
}
