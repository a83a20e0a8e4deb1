import { definitionHandlers } from './definitions.ts';
import type { Handlers } from './handlers.ts';

export const projectHandlers = {
  ...definitionHandlers('/projects', ({ projects, projectDrafts }) => ({
    get: async (name) => (await projects.get(name)).definition,
    put: projects.put,
    remove: projectDrafts.removeProject,
    list: projects.list,
  })),
  'GET /projects/{name}/versions': (c, { params, query }) => c.var.tenant.projects.versions(params.name, query),
  'GET /projects/{name}/versions/{version}': async (c, { params }) =>
    (await c.var.tenant.projects.get(params.name, params.version)).definition,
} satisfies Handlers;
