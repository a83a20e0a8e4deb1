import { z } from 'zod';
import { pageQuery } from '../../core/model/filters.ts';
import type { ProjectDraft } from '../../durable-objects/tenant/catalogue/project-drafts.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, newName, queryOf, router } from './context.ts';
import { flawView } from './problem.ts';

const anyObject = z.looseObject({});
const saveRequest = z.strictObject({ overwrite: z.boolean().optional() });

const ifMatch = (c: ApiContext) => c.req.header('if-match');
const draftResponse = (draft: ProjectDraft, status = 200) =>
  Response.json(draft, { status, headers: { etag: draft.etag } });

export const projectDraftRoutes = router()
  .get('/project-drafts', async (c) => c.json(await c.var.tenant.projectDrafts.list(queryOf(c, pageQuery))))
  .get('/projects/:name/draft', async (c) => draftResponse(await c.var.tenant.projectDrafts.get(c.req.param('name'))))
  .put('/projects/:name/draft', async (c) => {
    const { created, draft } = await c.var.tenant.projectDrafts.put(newName(c), await bodyOf(c, anyObject), ifMatch(c));
    return draftResponse(draft, created ? 201 : 200);
  })
  .delete('/projects/:name/draft', async (c) => {
    await c.var.tenant.projectDrafts.discard(c.req.param('name'), ifMatch(c));
    return c.body(null, 204);
  })
  .post('/projects/:name/draft/save', async (c) => {
    const { overwrite = false } = await bodyOf(c, saveRequest);
    return draftResponse(await c.var.tenant.projectDrafts.save(c.req.param('name'), overwrite, ifMatch(c)));
  })
  .post('/projects/check', async (c) => {
    const { flaws, ...rest } = await c.var.tenant.projectDrafts.check(await bodyOf(c, anyObject));
    return Response.json({ valid: flaws.length === 0, errors: flaws.map(flawView), ...rest });
  });
