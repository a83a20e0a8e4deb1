import { z } from 'zod';
import { datasetChanges, manualImport, viewVersion } from '../../core/model/dataset.ts';
import { pageQuery } from '../../core/model/filters.ts';
import type { Version } from '../../core/model/version.ts';
import type { Work } from '../../core/runs/task.ts';
import { compareVersions } from '../../engine/library/compare.ts';
import { readManifest } from '../../engine/library/manifest.ts';
import { profileColumns } from '../../engine/library/profile.ts';
import { jsonBytes } from '../../engine/library/storage.ts';
import { profileKey } from '../cached-views.ts';
import { streamBuffer } from '../streams/stream-buffer.ts';
import { runChore } from '../tasks/chore.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, newName, queryOf, router, storeOf } from './context.ts';
import { askedVersion, breathe, columnList, versionNumber, withScratch } from './library-access.ts';

const compareQuery = z.object({
  from: versionNumber,
  to: versionNumber,
  identifiers: columnList,
  examples: z.coerce.number().int().min(0).max(1000).optional(),
});

/** Answers 201 with the version that the work made, or 200 with the latest if there was nothing new to load. */
export async function versionResponse(c: ApiContext, dataset: string, work: Work): Promise<Response> {
  const {
    result,
    versions: [made],
  } = await runChore(c.var.tenant, work);
  const { counts, messages, guesses } = result ?? {};
  const version = made ?? (await c.var.tenant.datasets.version(dataset));
  return Response.json({ ...viewVersion(version), counts, messages, guesses }, { status: made ? 201 : 200 });
}

/** Compares `to` with `?from`, or else with the version before it. A first version is compared with nothing. */
export async function comparisonResponse(c: ApiContext, to: Version): Promise<Response> {
  const { from = to.version - 1, identifiers, examples } = queryOf(c, compareQuery);
  const store = storeOf(c);
  const after = await readManifest(store, to);
  const before =
    from > 0
      ? await readManifest(store, await c.var.tenant.datasets.version(to.dataset, from))
      : { ...after, pages: [] };
  const comparison = await withScratch(c, (context) =>
    compareVersions(context, before, after, { identifiers, examples }),
  );
  return Response.json({ dataset: to.dataset, from: from || null, to: to.version, ...comparison });
}

async function profileResponse(c: ApiContext): Promise<Response> {
  const store = storeOf(c);
  const found = await askedVersion(c);
  const key = profileKey(found);
  let bytes = await store.get(key);
  if (!bytes) {
    const columns = await profileColumns(store, await readManifest(store, found), found.columns, breathe);
    bytes = jsonBytes({ rowCount: found.rowCount, columns });
    await Promise.all([store.put(key, bytes), c.var.tenant.datasets.planCleanUp()]);
  }
  return new Response(bytes, { headers: { 'content-type': 'application/json' } });
}

const versionQuery = z.object({ version: versionNumber });

export const datasetRoutes = router()
  .get('/', async (c) => Response.json(await c.var.tenant.datasets.list(queryOf(c, pageQuery))))
  .get('/:name', async (c) =>
    Response.json(await c.var.tenant.datasets.get(c.req.param('name'), queryOf(c, versionQuery).version)),
  )
  .patch('/:name', async (c) =>
    Response.json(await c.var.tenant.datasets.change(c.req.param('name'), await bodyOf(c, datasetChanges))),
  )
  .delete('/:name', async (c) => {
    const dataset = c.req.param('name');
    await c.var.tenant.datasets.remove(dataset);
    await streamBuffer(c.env.BUCKET, c.var.tenant.id, dataset).discard();
    return c.body(null, 204);
  })
  .get('/:name/versions', async (c) =>
    Response.json(await c.var.tenant.datasets.versions(c.req.param('name'), queryOf(c, pageQuery))),
  )
  .get('/:name/lineage', async (c) =>
    Response.json(await c.var.tenant.datasets.lineage(c.req.param('name'), queryOf(c, versionQuery).version)),
  )
  .get('/:name/profile', profileResponse)
  .get('/:name/compare', async (c) =>
    comparisonResponse(c, await c.var.tenant.datasets.version(c.req.param('name'), queryOf(c, compareQuery).to)),
  )
  .post('/:name/restore', async (c) => {
    const { version } = await bodyOf(c, z.strictObject({ version: z.int().min(1) }));
    const source = await c.var.tenant.datasets.version(c.req.param('name'), version);
    return versionResponse(c, source.dataset, { kind: 'restore', source });
  })
  .post('/:name/imports', async (c) => {
    const dataset = newName(c);
    const { dateRange, ...rest } = await bodyOf(c, manualImport);
    return versionResponse(c, dataset, {
      kind: 'import',
      step: { type: 'import', dataset, ...rest },
      manual: { dateRange },
    });
  });

export const storageRoutes = router().post('/clean-up', async (c) =>
  Response.json((await runChore(c.var.tenant, { kind: 'clean-up' })).result),
);
