import type { ApiResponse } from '../../core/api/responses.ts';
import { families } from '../../core/expression/function-table.ts';
import { formatUsage, isOperator, kindLabels } from '../../core/expression/signature.ts';
import { aggregateRules } from '../../core/recipe/aggregates.ts';
import type { ApiContext } from './context.ts';
import { definitionHandlers } from './definitions.ts';
import type { Handlers } from './handlers.ts';
import { setCreatedStatus } from './handlers.ts';
import { issueView } from './problem.ts';
import { acceptedRunResponse, launchOrigin } from './runs.ts';

const ifMatch = (c: ApiContext) => c.req.header('if-match');

function withEtag(c: ApiContext, draft: ApiResponse<'ProjectDraft'>) {
  c.header('etag', draft.etag);
  return draft;
}

const functions = () =>
  families.flatMap(({ title, overloads }) =>
    overloads.map(({ signature, aliases, entry }) => ({
      name: signature.name,
      aliases,
      family: title,
      isOperator: isOperator(signature.name),
      usage: formatUsage(signature),
      parameters: signature.parameters.map(({ kind, ...parameter }) => ({ ...parameter, type: kindLabels[kind] })),
      returns: kindLabels[signature.result],
      summary: entry.summary,
      example: { expression: entry.example[0], result: entry.example[1] },
    })),
  );

const aggregates = () =>
  Object.entries(aggregateRules).map(([name, { aliases = [], accepts }]) => ({ name, aliases, takes: accepts }));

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
  'GET /project-drafts': (c, { query }) => c.var.tenant.projectDrafts.list(query),
  'GET /projects/{name}/draft': async (c, { params }) => withEtag(c, await c.var.tenant.projectDrafts.get(params.name)),
  async 'PUT /projects/{name}/draft'(c, { params, query, body }) {
    const saved = await c.var.tenant.projectDrafts.put(params.name, { ...query, definition: body }, ifMatch(c));
    setCreatedStatus(c, saved.created);
    return withEtag(c, saved.draft);
  },
  'DELETE /projects/{name}/draft': (c, { params }) => c.var.tenant.projectDrafts.discard(params.name, ifMatch(c)),
  'POST /projects/{name}/draft/save': async (c, { params, body: { overwrite = false } }) =>
    withEtag(c, await c.var.tenant.projectDrafts.save(params.name, overwrite, ifMatch(c))),
  'POST /projects/{name}/publish': async (c, { params, body }) =>
    acceptedRunResponse(c, await c.var.tenant.projects.publish(params.name, body, launchOrigin(c))),
  async 'POST /projects/check'(c, { body }) {
    const { issues, ...rest } = await c.var.tenant.projectDrafts.check(body);
    return { valid: issues.length === 0, errors: issues.map(issueView), ...rest };
  },
  // Expression editors use this list. It is small and fixed, so it is one page.
  'GET /functions': () => ({ items: functions(), nextCursor: null, aggregates: aggregates() }),
} satisfies Handlers;
