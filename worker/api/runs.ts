import { z } from 'zod';
import { maskSecrets } from '../../core/access/masking.ts';
import { Fault } from '../../core/fault.ts';
import { runFilter } from '../../core/model/filters.ts';
import { productionLaunch } from '../../core/model/launch.ts';
import { linesOfStep } from '../../core/runs/log-line.ts';
import { isFinal, type Run, type RunView, viewRun } from '../../core/runs/run.ts';
import { viewVariables } from '../../core/workflow/view.ts';
import { listedRun } from '../history/archive.ts';
import { archivedRun, listRuns } from '../history/read.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, queryOf, router } from './context.ts';

const waitQuery = z.object({ wait: z.coerce.number().min(0).default(0) });
const longestWaitSeconds = 300;
const logQuery = z.object({ offset: z.coerce.number().int().min(0).default(0), step: z.string().optional() });
const retryBody = z.strictObject({ definition: z.enum(['current', 'original']).optional() });
const decisionBody = z.strictObject({ step: z.string(), comment: z.string().max(2000).optional() });

// A run is in the tenant until history has it, so whoever looks in that order always finds it.
const archived = (c: ApiContext, id: string) => archivedRun(c.env, c.var.tenant.id, id);
export const runRecord = async (c: ApiContext, id: string): Promise<Run> =>
  (await c.var.tenant.runs.find(id)) ?? (await archived(c, id)).run;

export async function runView(c: ApiContext, id: string, waitSeconds = 0): Promise<RunView> {
  const view = await c.var.tenant.object().awaitRun(id, Math.min(waitSeconds, longestWaitSeconds) * 1000);
  return view ?? viewRun((await archived(c, id)).run);
}

export function callerOf(c: ApiContext) {
  const idempotencyKey = c.req.header('idempotency-key');
  if (idempotencyKey && idempotencyKey.length > 255)
    throw new Fault('invalid-header', 'An Idempotency-Key has at most 255 characters.', { status: 400 });
  return {
    trigger: c.req.header('millrace-client') === 'portal' ? ('portal' as const) : ('api' as const),
    idempotencyKey,
  };
}

export const acceptedRun = async (c: ApiContext, { id, view }: { id: string; view?: RunView }) =>
  Response.json(view ?? (await runView(c, id)), { status: 202, headers: { location: `/api/v1/runs/${id}` } });

export const runRoutes = router()
  .get('/runs', async (c) => {
    const filter = queryOf(c, runFilter);
    const { tenant } = c.var;
    await tenant.object().flushHistory();
    const page = await listRuns(c.env, tenant.id, filter);
    const liveIds = page.items.flatMap(({ id, state }) => (isFinal(state) ? [] : [id]));
    const live = new Map((liveIds.length > 0 ? await tenant.runs.views(liveIds) : []).map((view) => [view.id, view]));
    // History holds a live run as it was when it started. One that has moved to another state since is left as listed.
    const items = page.items.map((item) =>
      live.get(item.id)?.state === item.state ? listedRun(live.get(item.id)!) : item,
    );
    return Response.json({ ...page, items });
  })
  .get('/runs/:id', async (c) => Response.json(await runView(c, c.req.param('id'), queryOf(c, waitQuery).wait)))
  .get('/runs/:id/log', async (c) => {
    const { offset, step } = queryOf(c, logQuery);
    const id = c.req.param('id');
    const log = (await c.var.tenant.runs.log(id, offset)) ?? (await archived(c, id)).log.slice(offset);
    return c.text(step === undefined ? log : linesOfStep(log, step));
  })
  .get('/runs/:id/preferences', async (c) =>
    Response.json(await c.var.tenant.runs.preferences(await runRecord(c, c.req.param('id')))),
  )
  .get('/runs/:id/snapshot', async (c) => {
    const run = await runRecord(c, c.req.param('id'));
    const { definition, version, pins } = await c.var.tenant.runs.savedJob(run.jobVersionId);
    return Response.json(
      maskSecrets({
        version,
        definition,
        pins: { projects: Object.fromEntries(pins.projects), datasets: Object.fromEntries(pins.datasets) },
        timeZone: run.frozen?.timeZone,
        environments: Object.fromEntries(run.frozen?.environments ?? []),
        dateRange: run.dateRange,
        variables: viewVariables(run.givenVariables ?? {}),
      }),
    );
  })
  .post('/runs/:id/retry', async (c) => {
    const { definition = 'current' } = await bodyOf(c, retryBody);
    return acceptedRun(
      c,
      await c.var.tenant.runs.retry(await runRecord(c, c.req.param('id')), definition, callerOf(c)),
    );
  })
  .post('/runs/:id/cancel', async (c) => {
    await c.var.tenant.runs.cancel(c.req.param('id'));
    const view = await runView(c, c.req.param('id'));
    if (view.state !== 'cancelled')
      throw new Fault('already-ended', `The run has already ended as ${view.state}.`, { status: 409 });
    return Response.json(view);
  })
  .on('POST', ['/runs/:id/approve', '/runs/:id/reject'], async (c) => {
    const { step, comment } = await bodyOf(c, decisionBody);
    const { id } = await runView(c, c.req.param('id'));
    return Response.json(await c.var.tenant.runs.decide(id, step, c.req.path.endsWith('/approve'), comment));
  })
  .on('POST', ['/jobs/:name/refresh', '/datasets/:name/refresh'], async (c) => {
    const noun = c.req.path.startsWith('/api/v1/jobs/') ? 'job' : 'dataset';
    const given = await bodyOf(c, productionLaunch.pick({ dateRange: true }));
    return acceptedRun(c, await c.var.tenant.runs.refresh(noun, c.req.param('name'), given, callerOf(c)));
  });
