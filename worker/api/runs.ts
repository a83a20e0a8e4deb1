import { z } from 'zod';
import { maskSecrets } from '../../core/access/masking.ts';
import type { RunView } from '../../core/api/responses/runs.ts';
import { basePath } from '../../core/api/route.ts';
import { Fault } from '../../core/fault.ts';
import { createMasker } from '../../core/runs/fetched-secrets.ts';
import { filterLogByStep } from '../../core/runs/log-line.ts';
import { isFinal, type Run } from '../../core/runs/run.ts';
import { viewRun } from '../../core/runs/view-run.ts';
import { flattenSteps, viewVariables } from '../../core/workflow/view.ts';
import { listedRun } from '../history/archive.ts';
import { archivedRun, listRuns } from '../history/read.ts';
import type { ApiContext } from './context.ts';
import { diffVersion } from './datasets.ts';
import { type Handlers, type Input, readIdempotencyKey } from './handlers.ts';

const maxWaitSeconds = 300;

// A run stays in the tenant object until it is archived in D1, so callers try the tenant object first, then D1.
const readArchived = (c: ApiContext, id: string) => archivedRun(c.env, c.var.tenant.id, id);
export const runRecord = async (c: ApiContext, id: string): Promise<Run> =>
  (await c.var.tenant.runs.find(id)) ?? (await readArchived(c, id)).run;

export async function runView(c: ApiContext, id: string, waitSeconds = 0): Promise<RunView> {
  const view = await c.var.tenant.object().awaitRun(id, Math.min(waitSeconds, maxWaitSeconds) * 1000);
  return view ?? viewRun((await readArchived(c, id)).run);
}

export function launchOrigin(c: ApiContext) {
  return {
    trigger: c.req.header('millrace-client') === 'portal' ? ('portal' as const) : ('api' as const),
    idempotencyKey: readIdempotencyKey(c),
  };
}

export async function acceptedRunResponse(c: ApiContext, { id, view }: { id: string; view?: RunView }) {
  c.header('location', `${basePath}/runs/${id}`);
  return view ?? runView(c, id);
}

/** A run in history never changes, so its retry is looked up in the tenant object. */
async function withRetries(c: ApiContext, views: RunView[]): Promise<RunView[]> {
  const ids = views.flatMap(({ id, state }) => (isFinal(state) && state !== 'success' ? [id] : []));
  if (ids.length === 0) return views;
  const retries = new Map((await c.var.tenant.runs.retriesOf(ids)).map((retry, at) => [ids[at], retry]));
  return views.map((view) => ({ ...view, retriedBy: retries.get(view.id) }));
}

const findStep = (steps: RunView['steps'], label: string) =>
  flattenSteps(steps).find((step) => step.label === label)?.view;

async function decide(c: ApiContext, { params, body }: Input<'POST /runs/{id}/approve'>, isApproved: boolean) {
  const { id, state, steps } = await runView(c, params.id);
  const { approved, decidedBy } = findStep(steps, body.step)?.result ?? {};
  if (typeof approved === 'boolean') {
    const decision = `${approved ? 'approved' : 'rejected'}${decidedBy ? ` by ${decidedBy}` : ''}`;
    const message = `The step "${body.step}" has already been ${decision}.`;
    throw new Fault(isFinal(state) ? 'not-running' : 'not-waiting', message, { status: 409 });
  }
  return c.var.tenant.runs.decide(id, body.step, isApproved, body.comment);
}

const stepVersion = z.object({ dataset: z.string(), version: z.int(), lastApproved: z.int().nullish() });

export const runHandlers = {
  async 'GET /runs'(c, { query: filter }) {
    const { tenant } = c.var;
    await tenant.object().flushHistory();
    const deletedJobs = filter.jobDeleted === undefined ? undefined : await tenant.jobs.deletedNames();
    const page = await listRuns(c.env, tenant.id, filter, deletedJobs);
    const liveIds = page.items.flatMap(({ id, state }) => (isFinal(state) ? [] : [id]));
    const live = new Map((liveIds.length > 0 ? await tenant.runs.views(liveIds) : []).map((view) => [view.id, view]));
    // D1 has an unfinished run as it was at its start. The tenant object's newer view is used if the states match.
    const items = page.items.map((item) =>
      live.get(item.id)?.state === item.state ? listedRun(live.get(item.id)!) : item,
    );
    return { ...page, items: await withRetries(c, items) };
  },
  'GET /deleted-jobs': async (c) => ({
    items: (await c.var.tenant.jobs.deletedNames()).map((name) => ({ name })),
    nextCursor: null,
  }),
  'GET /runs/{id}': async (c, { params, query }) =>
    (await withRetries(c, [await runView(c, params.id, query.wait)]))[0]!,
  async 'GET /runs/{id}/log'(c, { params: { id }, query: { offset, step } }) {
    const log = (await c.var.tenant.runs.log(id, offset)) ?? (await readArchived(c, id)).log.slice(offset);
    return c.text(step === undefined ? log : filterLogByStep(log, step));
  },
  'GET /runs/{id}/preferences': async (c, { params }) => c.var.tenant.runs.preferences(await runRecord(c, params.id)),
  async 'GET /runs/{id}/snapshot'(c, { params }) {
    const run = await runRecord(c, params.id);
    const { definition, version, pins } = await c.var.tenant.runs.savedJob(run.jobVersionId);
    return maskSecrets({
      version,
      definition,
      pins: {
        projects: Object.fromEntries([...(run.frozen?.projects ?? []), ...pins.projects]),
        datasets: Object.fromEntries(pins.datasets),
      },
      timeZone: run.frozen?.timeZone,
      environments: Object.fromEntries(run.frozen?.environments ?? []),
      dateRange: run.dateRange,
      variables: createMasker(run.secrets ?? [])(viewVariables(run.givenVariables ?? {})),
    });
  },
  'GET /runs/{id}/retry': async (c, { params }) => c.var.tenant.runs.retryOutlook(await runRecord(c, params.id)),
  'POST /runs/{id}/update-and-retry': async (c, { params }) =>
    acceptedRunResponse(c, await c.var.tenant.runs.updateAndRetry(await runRecord(c, params.id), launchOrigin(c))),
  'POST /runs/{id}/retry': async (c, { params, body: { definition = 'current' } }) =>
    acceptedRunResponse(c, await c.var.tenant.runs.retry(await runRecord(c, params.id), definition, launchOrigin(c))),
  'POST /runs/{id}/remedy': async (c, { params, body }) =>
    acceptedRunResponse(c, await c.var.tenant.runs.remedy(await runRecord(c, params.id), body, launchOrigin(c))),
  async 'POST /runs/{id}/cancel'(c, { params }) {
    await c.var.tenant.runs.cancel(params.id);
    const view = await runView(c, params.id);
    if (view.state !== 'cancelled')
      throw new Fault('already-ended', `The run has already ended as ${view.state}.`, { status: 409 });
    return view;
  },
  'GET /approvals': (c, { query }) => c.var.tenant.approvals.list(query),
  'POST /runs/{id}/approve': (c, input) => decide(c, input, true),
  'POST /runs/{id}/reject': (c, input) => decide(c, input, false),
  'POST /jobs/{name}/refresh': async (c, { params, body }) =>
    acceptedRunResponse(c, await c.var.tenant.runs.refresh('job', params.name, body, launchOrigin(c))),
  'POST /datasets/{name}/refresh': async (c, { params, body }) =>
    acceptedRunResponse(c, await c.var.tenant.runs.refresh('dataset', params.name, body, launchOrigin(c))),
  'GET /alerts': (c, { query }) => c.var.tenant.alerts.list(query),
  // Compares a step's version with the previous one or, for an approval step, with the last approved one.
  async 'GET /runs/{id}/diff'(c, { params, query: { step, ...options } }) {
    const { steps, test } = await runView(c, params.id);
    const { data } = stepVersion.safeParse(findStep(steps, step)?.result);
    if (!data)
      throw new Fault('not-found', `The run has no step "${step}" with a version of a dataset.`, { status: 404 });
    const { dataset, version, lastApproved } = data;
    const { runs } = c.var.tenant;
    const isApproval = lastApproved !== undefined;
    const shown = await runs.versionSeen(test, dataset, version, !isApproval);
    // What was last approved is always a version in the library, even for a test run.
    if (isApproval) return diffVersion(c, shown, { ...options, from: options.from ?? lastApproved ?? 0 });
    return diffVersion(c, shown, options, (earlier) => runs.versionSeen(test, dataset, earlier));
  },
} satisfies Handlers;
