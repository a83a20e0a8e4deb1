import { dayNumber, dayText } from '../../core/calendar/day.ts';
import { Fault } from '../../core/fault.ts';
import { mostBackfillRuns, rangesOf } from '../../core/runs/backfill.ts';
import type { Span } from '../../engine/library/days.ts';
import { daysHeld } from '../../engine/library/days-held.ts';
import { readManifest } from '../../engine/library/manifest.ts';
import { type ApiContext, storeOf } from './context.ts';
import type { Handlers, Input } from './handlers.ts';

/** A day is missing when any dataset that the job fills has no rows on it. */
async function planBackfill(c: ApiContext, { params, body }: Input<'POST /jobs/{name}/backfills'>) {
  const { from, to, daysPerRun = 1, only = 'missing' } = body;
  const { targets, perRun, remaining } = await c.var.tenant.backfills.outlook(params.name);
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
  const cost = ranges.length * perRun.counts;
  const fits = Object.values(remaining).every((left) => left === null || cost <= left);
  return {
    missing: missing.map(dayText),
    ranges,
    runs: ranges.length,
    cost,
    isComplete: perRun.isComplete,
    remaining,
    fits,
  };
}

export const backfillHandlers = {
  'POST /jobs/{name}/backfills/preview': planBackfill,
  'POST /jobs/{name}/backfills': async (c, input) =>
    c.var.tenant.backfills.start(input.params.name, (await planBackfill(c, input)).ranges),
  'GET /jobs/{name}/backfills': (c, { params }) => c.var.tenant.backfills.list(params.name),
  'GET /backfills/{id}': (c, { params }) => c.var.tenant.backfills.get(params.id),
  'POST /backfills/{id}/cancel': (c, { params }) => c.var.tenant.backfills.cancel(params.id),
  'POST /backfills/{id}/resume': (c, { params }) => c.var.tenant.backfills.resume(params.id),
} satisfies Handlers;
