import type { ApiResponse } from '../../core/api/responses.ts';
import type { CompareOptions } from '../../core/api/routes/datasets.ts';
import { viewVersion } from '../../core/model/dataset.ts';
import { editableDatasetSettings } from '../../core/model/editable-settings.ts';
import { rejectCountOf, type Version } from '../../core/model/version.ts';
import type { Work } from '../../core/runs/task.ts';
import { compareVersions } from '../../engine/library/inspect/compare.ts';
import { profileColumns } from '../../engine/library/inspect/profile.ts';
import { jsonBytes } from '../../engine/library/parts/storage.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { profileKey } from '../cached-views.ts';
import { streamBuffer } from '../streams/stream-buffer.ts';
import { runBackgroundTask } from '../tasks/background-task.ts';
import { type ApiContext, blobStore } from './context.ts';
import { type Handlers, readIdempotencyKey, setCreatedStatus } from './handlers.ts';
import { readPrecondition, tagged } from './preconditions.ts';
import { rethrowWithRejects } from './rejected-rows.ts';
import { heartbeat, withScratch } from './scratch.ts';

const repeatMessage =
  'An earlier request, whose response may have been lost, loaded this file. It was not loaded again.';

const nothingNewMessage =
  'Nothing was loaded, because the process mode skips files and days that have been loaded before.';

type FinishedLoad = Awaited<ReturnType<typeof runBackgroundTask>>;

async function viewLoad(
  c: ApiContext,
  dataset: string,
  { result, versions: [written], isRepeat }: FinishedLoad,
): Promise<ApiResponse<'LoadedVersion'>> {
  const { counts, messages: notes, guesses } = (result ?? {}) as Partial<ApiResponse<'LoadedVersion'>>;
  const version = written ?? (await c.var.tenant.datasets.version(dataset));
  const outcome = !written ? 'nothing-new' : isRepeat ? 'repeated' : 'loaded';
  const explanation = { 'nothing-new': nothingNewMessage, repeated: repeatMessage, loaded: undefined }[outcome];
  const messages = explanation ? [explanation, ...(notes ?? [])] : notes;
  return { ...viewVersion(version), outcome, counts, messages, guesses };
}

/** Responds 201 with the version that a background task wrote, or 200 for a repeat or when nothing was new. */
export async function loadedVersionResponse(c: ApiContext, dataset: string, load: FinishedLoad) {
  const view = await viewLoad(c, dataset, load);
  setCreatedStatus(c, view.outcome === 'loaded');
  return view;
}

/** The key of a load's background task. An idempotency key counts for one dataset. */
export const loadKey = (dataset: string, idempotencyKey?: string) => idempotencyKey && `${dataset}/${idempotencyKey}`;

const loadVersion = async (c: ApiContext, dataset: string, work: Work, key?: string) =>
  loadedVersionResponse(
    c,
    dataset,
    await runBackgroundTask(c.var.tenant, work, key).catch((error) => rethrowWithRejects(c, error)),
  );

/** Compares version `to` with `options.from`, by default the one before. Version 1 is compared with an empty table. */
export async function diffVersion(
  c: ApiContext,
  to: Version,
  options: CompareOptions,
  earlierVersion = (version: number): Promise<Version> => c.var.tenant.datasets.version(to.dataset, version),
) {
  const { from = to.version - 1, identifiers, examples } = options;
  const store = blobStore(c);
  const after = await readManifest(store, to);
  const before = from > 0 ? await readManifest(store, await earlierVersion(from)) : { ...after, pages: [] };
  const comparison = await withScratch(c, (context) =>
    compareVersions(context, before, after, { identifiers, examples }),
  );
  return { dataset: to.dataset, from: from || null, to: to.version, ...comparison };
}

async function profileResponse(c: ApiContext, found: Version): Promise<Response> {
  const store = blobStore(c);
  const key = profileKey(found);
  let bytes = await store.get(key);
  if (!bytes) {
    const columns = await profileColumns(store, await readManifest(store, found), found.columns, heartbeat);
    bytes = jsonBytes({ rowCount: found.rowCount, columns });
    await Promise.all([store.put(key, bytes), c.var.tenant.datasets.planCleanUp()]);
  }
  return new Response(bytes, { headers: { 'content-type': 'application/json' } });
}

export const datasetHandlers = {
  'GET /datasets': (c, { query }) => c.var.tenant.datasets.list(query),
  'GET /datasets/{name}': async (c, { params, query }) =>
    tagged(c, await c.var.tenant.datasets.get(params.name, query.version), editableDatasetSettings),
  'PATCH /datasets/{name}': (c, { params, body }) =>
    c.var.tenant.datasets.change(params.name, body, readPrecondition(c)),
  async 'DELETE /datasets/{name}'(c, { params }) {
    await c.var.tenant.datasets.remove(params.name);
    await streamBuffer(c.env.BUCKET, c.var.tenant.id, params.name).discard();
  },
  'GET /datasets/{name}/versions': (c, { params, query }) => c.var.tenant.datasets.versions(params.name, query),
  'GET /datasets/{name}/lineage': (c, { params, query }) => c.var.tenant.datasets.lineage(params.name, query.version),
  'GET /datasets/{name}/profile': async (c, { params, query }) =>
    profileResponse(c, await c.var.tenant.datasets.version(params.name, query.version)),
  'GET /datasets/{name}/compare': async (c, { params, query }) =>
    diffVersion(c, await c.var.tenant.datasets.version(params.name, query.to), query),
  async 'POST /datasets/{name}/restore'(c, { params, body }) {
    const source = await c.var.tenant.datasets.version(params.name, body.version);
    return loadVersion(c, source.dataset, { kind: 'restore', source });
  },
  async 'DELETE /datasets/{name}/rejects'(c, { params, query }) {
    const source = await c.var.tenant.datasets.version(params.name, query.version);
    if (!rejectCountOf(source)) return viewVersion(source);
    const { versions } = await runBackgroundTask(c.var.tenant, { kind: 'restore', source, dismissesRejects: true });
    return viewVersion(versions[0]!);
  },
  'POST /datasets/{name}/imports'(c, { params: { name: dataset }, body: { dateRange, remember, ...rest } }) {
    const work: Work = { kind: 'import', step: { type: 'import', dataset, ...rest }, manual: { dateRange, remember } };
    return loadVersion(c, dataset, work, loadKey(dataset, readIdempotencyKey(c)));
  },
  async 'DELETE /datasets/{name}/loads/{key}'(c, { params: { name, key } }) {
    const finished = await c.var.tenant.tasks.cancelBackground(loadKey(name, key)!);
    const isTooLate = finished !== undefined && finished.versions.length > 0;
    return { loaded: isTooLate ? await viewLoad(c, name, { ...finished, isRepeat: true }) : undefined };
  },
  'POST /storage/clean-up': async (c) =>
    (await runBackgroundTask(c.var.tenant, { kind: 'clean-up' })).result as ApiResponse<'CleanUp'>,
} satisfies Handlers;
