import { pageQuery } from '../../core/model/filters.ts';
import { project } from '../../core/model/project.ts';
import { definitionResponse } from './body.ts';
import { queryOf } from './context.ts';
import { listedDefinitionRoutes } from './definitions.ts';

export const projectRoutes = listedDefinitionRoutes(project, ({ projects, projectDrafts }) => ({
  get: async (name) => (await projects.get(name)).definition,
  put: projects.put,
  remove: projectDrafts.removeProject,
  list: projects.list,
}))
  .get('/:name/versions', async (c) =>
    c.json(await c.var.tenant.projects.versions(c.req.param('name'), queryOf(c, pageQuery))),
  )
  .get('/:name/versions/:version{[0-9]+}', async (c) => {
    const { definition } = await c.var.tenant.projects.get(c.req.param('name'), Number(c.req.param('version')));
    return definitionResponse(c, definition);
  });
