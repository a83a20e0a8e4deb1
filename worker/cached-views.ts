import type { VersionContent } from '../core/model/version.ts';
import type { BlobStore } from '../engine/blob-store.ts';

export const profileKey = ({ contentHash }: VersionContent) => `cache/profiles/${contentHash}.json`;

/** Drops what was worked out to show these versions. */
export async function dropCachedViews(store: BlobStore, versions: VersionContent[]) {
  if (versions.length > 0) await store.delete(versions.map(profileKey));
}
