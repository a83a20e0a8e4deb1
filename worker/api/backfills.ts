import { daysInRange } from '../../core/calendar/date-range.ts';
import { dayNumber, formatDay } from '../../core/calendar/day.ts';
import { Fault } from '../../core/fault.ts';
import type { DayRange } from '../../core/model/date-range.ts';
import { groupIntoRanges, joinDays, maxBackfillRuns } from '../../core/runs/backfill.ts';
import { dayAlreadyLoadedFault } from '../../core/runs/backfill-safety.ts';
import { daysWithRows } from '../../engine/library/import/days-with-rows.ts';
import { type DaySpan, daysIn, includesDay } from '../../engine/library/versions/days.ts';
import { readManifest } from '../../engine/library/versions/manifest.ts';
import { daysWithFiles } from '../connectors/days-with-files.ts';
import { type ApiContext, blobStore } from './context.ts';
import type { Handlers, Input } from './handlers.ts';

/** Returns what planning a backfill needs: a run's cost, and the days of `span` on which each dataset has rows. */
async function loadCostAndCoverage(c: ApiContext, job: string, span: DaySpan) {
  const { writes, ...outlook } = await c.var.tenant.backfills.preview(job);
  const store = blobStore(c);
  const hasImports = writes.some(({ isImport }) => isImport);
  const datasets = [];
  for (const { version, ...write } of writes) {
    const decidesMissingDays = write.isImport || !hasImports;
    if (!decidesMissingDays && !write.appends) continue;
    const loadedDays =
      version && (await daysWithRows(store, await readManifest(store, version), span, { column: write.dateColumn }));
    datasets.push({ ...write, decidesMissingDays, loadedDays: loadedDays ?? new Set<number>() });
  }
  const deciding = datasets.filter(({ decidesMissingDays }) => decidesMissingDays);
  const isLoaded = (day: number) => deciding.length > 0 && deciding.every(({ loadedDays }) => loadedDays.has(day));
  return { ...outlook, datasets, isLoaded };
}

function rejectDuplicateDays({ datasets }: Awaited<ReturnType<typeof loadCostAndCoverage>>, ranges: DayRange[]) {
  const days = ranges.flatMap((range) => daysIn(range));
  for (const each of datasets.filter(({ appends }) => appends)) {
    const day = [...each.loadedDays].sort((a, b) => a - b).find((loaded) => includesDay(days, loaded));
    if (day !== undefined) throw dayAlreadyLoadedFault(each, formatDay(day));
  }
}

/** A day is missing if a dataset that the job imports (or, without imports, writes) has no rows on it. */
async function planBackfill(c: ApiContext, { params, body }: Input<'POST /jobs/{name}/backfills'>) {
  const { from, to, daysPerRun = 1, only = 'missing' } = body;
  const span: DaySpan = [dayNumber(from), dayNumber(to)];
  const outlook = await loadCostAndCoverage(c, params.name, span);
  const { perRun, remaining, sources, today, isLoaded } = outlook;
  const asked = daysInRange({ from, to });
  const days = asked.filter((day) => day <= today).map(dayNumber);
  const missing = days.filter((day) => !isLoaded(day));
  const wanted = groupIntoRanges(only === 'all' ? days : missing, daysPerRun);
  if (wanted.length > maxBackfillRuns) {
    const message = `A backfill has at most ${maxBackfillRuns} runs, and this would have ${wanted.length}.`;
    throw new Fault('too-many-runs', `${message} Raise daysPerRun.`);
  }
  const withFiles = wanted.length > 0 ? await daysWithFiles(c.env, c.var.tenant, sources, { from, to }) : undefined;
  const lacksFile = (day: string) => withFiles?.has(day) === false;
  const ranges = wanted.filter((range) => !daysInRange(range).every(lacksFile));
  rejectDuplicateDays(outlook, ranges);
  const cost = ranges.length * perRun.counts;
  const fits = Object.values(remaining).every((left) => left === null || cost <= left);
  const { isComplete } = perRun;
  return {
    missing: missing.map(formatDay),
    noFile: joinDays(wanted.flatMap(daysInRange).filter(lacksFile)),
    futureDays: asked.length - days.length,
    ranges,
    runs: ranges.length,
    cost,
    isComplete,
    remaining,
    fits,
  };
}

/** The datasets tell which days are still missing, because any run or upload may have loaded them since. */
async function listBackfills(c: ApiContext, job: string) {
  const { items, nextCursor } = await c.var.tenant.backfills.list(job);
  const days = items.flatMap(({ dismissed, noFile }) =>
    dismissed ? [] : noFile.flatMap(({ from, to }) => [from, to]),
  );
  days.sort();
  const coverage =
    days.length === 0
      ? undefined
      : await loadCostAndCoverage(c, job, [dayNumber(days[0]!), dayNumber(days.at(-1)!)]).catch((error) => {
          // The job may have been changed into one that cannot be backfilled. Its days then stay as they were found.
          if (error instanceof Fault) return undefined;
          throw error;
        });
  const stillMissing = (noFile: DayRange[]) =>
    joinDays(noFile.flatMap(daysInRange).filter((day) => !coverage?.isLoaded(dayNumber(day))));
  return {
    items: items.map((each) => (each.dismissed ? each : { ...each, stillMissing: stillMissing(each.noFile) })),
    nextCursor,
  };
}

export const backfillHandlers = {
  'POST /jobs/{name}/backfills/preview': planBackfill,
  async 'POST /jobs/{name}/backfills'(c, input) {
    const { ranges, noFile } = await planBackfill(c, input);
    return c.var.tenant.backfills.start(input.params.name, ranges, noFile);
  },
  'GET /jobs/{name}/backfills': (c, { params }) => listBackfills(c, params.name),
  'GET /backfills/{id}': (c, { params }) => c.var.tenant.backfills.get(params.id),
  'POST /backfills/{id}/cancel': (c, { params }) => c.var.tenant.backfills.cancel(params.id),
  'POST /backfills/{id}/dismiss': (c, { params }) => c.var.tenant.backfills.dismiss(params.id),
  async 'POST /backfills/{id}/resume'(c, { params }) {
    // Other runs may have loaded some of the backfill's days while it was stopped.
    const { job, ranges } = await c.var.tenant.backfills.remainingRanges(params.id);
    if (ranges.length > 0) {
      const span: DaySpan = [dayNumber(ranges[0]!.from), dayNumber(ranges.at(-1)!.to)];
      rejectDuplicateDays(await loadCostAndCoverage(c, job, span), ranges);
    }
    return c.var.tenant.backfills.resume(params.id);
  },
} satisfies Handlers;
