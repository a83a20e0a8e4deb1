import type { z } from 'zod';
import { pageQuery } from '../../core/model/filters.ts';
import type { PageRequest } from '../../core/page.ts';
import type { TenantClient } from '../tenant-client.ts';
import { bodyOf, definitionResponse } from './body.ts';
import { type ApiContext, newName, queryOf, router } from './context.ts';

interface Definitions<Definition> {
  get(name: string): Promise<Definition>;
  put(name: string, definition: Definition): Promise<{ created: boolean }>;
  remove(name: string): Promise<void>;
}

/** `PUT`, `GET` and `DELETE` by name. A `PUT` answers with the definition, which its `GET` gives too. */
export const definitionRoutes = <Definition extends object>(
  schema: z.ZodType<Definition>,
  areaOf: (tenant: TenantClient, c: ApiContext) => Definitions<Definition>,
) =>
  router()
    .get('/:name', async (c) => definitionResponse(c, await areaOf(c.var.tenant, c).get(c.req.param('name'))))
    .put('/:name', async (c) => {
      const name = newName(c);
      const definition = await bodyOf(c, schema);
      const { created } = await areaOf(c.var.tenant, c).put(name, definition);
      return Response.json(definition, { status: created ? 201 : 200 });
    })
    .delete('/:name', async (c) => {
      await areaOf(c.var.tenant, c).remove(c.req.param('name'));
      return c.body(null, 204);
    });

export const listedDefinitionRoutes = <Definition extends object>(
  schema: z.ZodType<Definition>,
  areaOf: (
    tenant: TenantClient,
    c: ApiContext,
  ) => Definitions<Definition> & { list(request: PageRequest): Promise<object> },
) =>
  definitionRoutes(schema, areaOf).get('/', async (c) =>
    c.json(await areaOf(c.var.tenant, c).list(queryOf(c, pageQuery))),
  );
