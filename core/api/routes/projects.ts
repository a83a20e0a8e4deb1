import { z } from 'zod';
import { pageQuery } from '../../model/filters.ts';
import { name } from '../../model/name.ts';
import { clustersRequest, keysRequest, previewRequest } from '../../model/preview.ts';
import { project } from '../../model/project.ts';
import { anyObject, counted, definitionRoutes, orYaml, type Routes } from '../route.ts';

const headers = { 'If-Match': 'The `etag` of the draft as it was read, or `*`. Any other is refused with 409.' };

export const projectRoutes = {
  ...definitionRoutes('/projects', 'a project', { body: project, answer: 'Project', list: 'ProjectSummary' }),
  'GET /projects/{name}/versions': { summary: "List a project's versions", query: pageQuery, list: 'ProjectVersion' },
  'GET /projects/{name}/versions/{version}': {
    summary: 'Get a version of a project',
    params: { version: counted },
    query: orYaml,
    answer: 'Project',
  },
  'GET /project-drafts': { summary: 'List drafts of projects', query: pageQuery, list: 'ProjectDraftSummary' },
  'GET /projects/{name}/draft': { summary: "Get a project's draft, or else the project", answer: 'ProjectDraft' },
  'PUT /projects/{name}/draft': {
    summary: 'Keep a draft, which may be half written',
    params: { name },
    headers,
    body: anyObject,
    status: [200, 201],
    answer: 'ProjectDraft',
  },
  'DELETE /projects/{name}/draft': { summary: "Discard a project's draft", headers },
  'POST /projects/{name}/draft/save': {
    summary: "Make the draft the project's next version",
    headers,
    body: z.strictObject({ overwrite: z.boolean().optional() }),
    answer: 'ProjectDraft',
  },
  'POST /projects/check': { summary: 'Check a project without saving it', body: anyObject, answer: 'ProjectCheck' },
  'POST /previews/project': { summary: 'Preview the rows at a step', body: previewRequest, answer: 'ProjectPreview' },
  'POST /previews/clusters': {
    summary: 'Find values that may be spellings of one',
    body: clustersRequest,
    answer: 'ClusterProposals',
  },
  'POST /previews/keys': { summary: 'Suggest the keys of a lookup', body: keysRequest, answer: 'KeySuggestions' },
  'GET /functions': { summary: 'List the functions of the expression language', answer: 'Functions' },
} as const satisfies Routes;
