import { Fault } from '../../core/fault.ts';
import { rejectCountOf, type Version } from '../../core/model/version.ts';
import { generationOf, writeJson } from '../../engine/library/parts/storage.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { inputVersion, type TaskContext, type TaskHandler } from '../task-context.ts';
import { toWriteContext } from './library-context.ts';

/** Stores a copy of the latest version's manifest without its rejected rows, and returns the key. */
async function manifestWithoutRejects(context: TaskContext, source: Version): Promise<string> {
  const { store, now } = toWriteContext(context);
  if (inputVersion(context, source.dataset)?.version !== source.version) {
    const message = `Version ${source.version} is not the latest of "${source.dataset}". Look at the rejected rows of the latest version first.`;
    throw new Fault('dataset-changed', message);
  }
  const manifest = await readManifest(store, source);
  return writeJson(store, generationOf(now), { ...manifest, rejects: [], earlierRejects: undefined });
}

/** A restore moves no data. It is a task so that it waits for the dataset's lock like any other write. */
export const handleRestore: TaskHandler<'restore'> = async ({ source, dismissesRejects }, context) => {
  const { version, createdAt: _, runId: __, rejectCount: ___, ...content } = source;
  const rejectCount = rejectCountOf(source);
  const origin = { restored: version, inputs: [{ dataset: content.dataset, version }] };
  if (!dismissesRejects) return { type: 'done', versions: [{ ...content, rejectCount, origin }] };
  const manifestKey = await manifestWithoutRejects(context, source);
  return { type: 'done', versions: [{ ...content, manifestKey, origin: { ...origin, dismissed: rejectCount } }] };
};
