import { z } from 'zod';
import { draftSaveQuery } from '../../model/draft.ts';
import { pageQuery } from '../../model/filters.ts';
import { manualPublish } from '../../model/manual-publish.ts';
import { name } from '../../model/name.ts';
import { clustersRequest, keysRequest, previewRequest } from '../../model/preview.ts';
import { project } from '../../model/project.ts';
import { edit, read, readViaPost } from '../access-rules.ts';
import {
  anyObject,
  definitionRoutes,
  formatQuery,
  idempotencyHeader,
  positiveInteger,
  type Routes,
  route,
} from '../route.ts';

const headers = { 'If-Match': 'The `etag` of the draft when you read it, or `*`. Any other value gets a 409.' };

export const projectRoutes = {
  ...definitionRoutes(edit, '/projects', 'a project', project, 'Project', 'ProjectSummary'),
  'GET /projects/{name}/versions': route(read, "List a project's versions", {
    query: pageQuery,
    list: 'ProjectVersion',
  }),
  'GET /projects/{name}/versions/{version}': route(read, 'Get a version of a project', {
    params: { version: positiveInteger },
    query: formatQuery,
    response: 'Project',
  }),
  'GET /project-drafts': route(read, 'List project drafts', { query: pageQuery, list: 'ProjectDraftSummary' }),
  'GET /projects/{name}/draft': route(read, "Get a project's draft, or the project if it has none", {
    response: 'ProjectDraft',
  }),
  'PUT /projects/{name}/draft': route(edit, "Store a project's draft, which need not be valid", {
    params: { name },
    query: draftSaveQuery,
    headers,
    body: anyObject,
    isRepeatable: true,
    status: [200, 201],
    response: 'ProjectDraft',
  }),
  'DELETE /projects/{name}/draft': route(edit, "Discard a project's draft", { headers }),
  'POST /projects/{name}/draft/save': route(edit, "Make the draft the project's next version", {
    headers,
    body: z.strictObject({ overwrite: z.boolean().optional() }),
    response: 'ProjectDraft',
  }),
  'POST /projects/{name}/publish': route({ ...edit, audit: 'launch' }, "Publish a project's lenses once", {
    notes: 'This rewrites and runs the job `{name} by hand`.',
    headers: idempotencyHeader,
    body: manualPublish,
    status: [202],
    response: 'Run',
  }),
  'POST /projects/check': route(readViaPost, 'Check a project without saving it', {
    body: anyObject,
    response: 'ProjectCheck',
  }),
  'POST /previews/project': route(readViaPost, 'Preview the rows at a step', {
    body: previewRequest,
    response: 'ProjectPreview',
  }),
  'POST /previews/clusters': route(readViaPost, 'Find clusters of similar values', {
    body: clustersRequest,
    response: 'ClusterProposals',
  }),
  'POST /previews/keys': route(readViaPost, 'Suggest the keys of a lookup', {
    body: keysRequest,
    response: 'KeySuggestions',
  }),
  'GET /functions': route(read, 'List the functions of the expression language', { response: 'Functions' }),
} satisfies Routes;
