import { project } from '../../core/model/project.ts';
import { listedDefinitionRoutes } from './definitions.ts';

export const projectRoutes = listedDefinitionRoutes(project, ({ projects }) => ({
  get: async (name) => (await projects.get(name)).definition,
  put: projects.put,
  remove: projects.remove,
  list: projects.list,
}));
