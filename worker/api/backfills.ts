import { dayNumber, dayText } from '../../core/calendar/day.ts';
import { Fault } from '../../core/fault.ts';
import { backfillRequest, mostBackfillRuns, rangesOf } from '../../core/runs/backfill.ts';
import type { Span } from '../../engine/library/days.ts';
import { daysHeld } from '../../engine/library/days-held.ts';
import { readManifest } from '../../engine/library/manifest.ts';
import { bodyOf } from './body.ts';
import { type ApiContext, router, storeOf } from './context.ts';

/** A day is missing when any dataset that the job fills has no rows on it. */
async function planBackfill(c: ApiContext, job: string) {
  const { from, to, daysPerRun = 1, only = 'missing' } = await bodyOf(c, backfillRequest);
  const { targets, countsPerRun, remaining } = await c.var.tenant.backfills.outlook(job);
  const store = storeOf(c);
  const span: Span = [dayNumber(from), dayNumber(to)];
  const held: Set<number>[] = [];
  for (const target of targets)
    held.push(target ? await daysHeld(store, await readManifest(store, target), span) : new Set());
  const days = Array.from({ length: span[1] - span[0] + 1 }, (_, index) => span[0] + index);
  const missing = days.filter((day) => held.length === 0 || held.some((each) => !each.has(day)));
  const ranges = rangesOf(only === 'all' ? days : missing, daysPerRun);
  if (ranges.length > mostBackfillRuns) {
    throw new Fault(
      'too-many-runs',
      `A backfill has at most ${mostBackfillRuns} runs, and this would have ${ranges.length}. Raise daysPerRun.`,
    );
  }
  const cost = ranges.length * countsPerRun;
  const fits = Object.values(remaining).every((left) => left === null || cost <= left);
  return { missing: missing.map(dayText), ranges, runs: ranges.length, cost, remaining, fits };
}

export const backfillRoutes = router()
  .post('/jobs/:name/backfills/preview', async (c) => Response.json(await planBackfill(c, c.req.param('name'))))
  .post('/jobs/:name/backfills', async (c) => {
    const job = c.req.param('name');
    const { ranges } = await planBackfill(c, job);
    return Response.json(await c.var.tenant.backfills.start(job, ranges), { status: 202 });
  })
  .get('/jobs/:name/backfills', async (c) => Response.json(await c.var.tenant.backfills.list(c.req.param('name'))))
  .get('/backfills/:id', async (c) => Response.json(await c.var.tenant.backfills.get(c.req.param('id'))))
  .post('/backfills/:id/cancel', async (c) => Response.json(await c.var.tenant.backfills.cancel(c.req.param('id'))))
  .post('/backfills/:id/resume', async (c) => Response.json(await c.var.tenant.backfills.resume(c.req.param('id'))));
