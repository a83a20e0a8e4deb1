import type { VersionContent } from '../core/model/version.ts';
import type { TaskContext } from './tasks/context.ts';

export const profileKey = ({ contentHash }: VersionContent) => `cache/profiles/${contentHash}.json`;

/** Drops what was worked out to show these versions. A test run leaves it, and a task does it as it begins. */
export async function dropCachedViews({ store, run, segment, checkpoint }: TaskContext, versions: VersionContent[]) {
  if (versions.length > 0 && !run?.test && !segment && !checkpoint) await store.delete(versions.map(profileKey));
}
