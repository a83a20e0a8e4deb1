import type { Project } from '../../core/model/project.ts';
import type { Version } from '../../core/model/version.ts';
import { describeReport } from '../../core/recipe/step-report.ts';
import { stepLabel } from '../../core/recipe/step-rules.ts';
import type { WorkOf } from '../../core/runs/task.ts';
import { activeLenses } from '../../core/workflow/steps/publish.ts';
import { buildPerimeter } from '../../engine/library/load/perimeter.ts';
import { sliceVersion } from '../../engine/library/versions/slice-version.ts';
import { withValueLocation } from '../../engine/publish/locate-value.ts';
import { type Publication, type PublishedLens, publish, workBytes } from '../../engine/publish/publish.ts';
import { joinPublish, type LensSegment, planSegments, publishSegment } from '../../engine/publish/segments.ts';
import { dropCachedViews } from '../cached-views.ts';
import {
  type HandlerOutcome,
  logCut,
  type TaskContext,
  type TaskHandler,
  taskClock,
  variableLookup,
} from '../task-context.ts';
import { toWriteContext, workBudgetBytes } from './library-context.ts';
import { perimeterFilter } from './load-settings.ts';
import { runSegmented } from './segmented.ts';

const byDataset = (versions: Version[]) => new Map(versions.map((version) => [version.dataset, version]));

/** Logs and returns the project steps' reports that have messages, each from the first lens that ran the step. */
const reportSteps = ({ log }: TaskContext, { steps }: Project, published: PublishedLens[]) =>
  steps.flatMap((step, at) => {
    const report = published.find(({ stepCount }) => at < stepCount)?.reports[at];
    const { notes = [], warnings = [] } = report ? describeReport(report) : {};
    if (notes.length > 0) log('info', `${stepLabel(step, at)}: ${notes.join(' ')}`);
    for (const warning of warnings) log('warning', `${stepLabel(step, at)}: ${warning}`);
    return notes.length + warnings.length > 0 ? { step: at, type: step.type, ...report! } : [];
  });

function reportLens({ log }: TaskContext, published: PublishedLens) {
  const { lens, dataset, content, counts, idle, messages, partsRead, partsReused } = published;
  for (const message of messages) log('notice', message);

  const rows = `${content.rowCount.toLocaleString('en')} ${content.rowCount === 1 ? 'row' : 'rows'}`;
  const reuse = partsReused > 0 ? ` Results were reused for ${partsReused} of ${partsReused + partsRead} parts.` : '';
  if (idle) log('info', `The lens "${lens}" has nothing new for "${dataset}".`);
  else log('info', `Published the lens "${lens}" as "${dataset}", with ${rows}.${reuse}`);
  return { lens, dataset, rowCount: content.rowCount, counts, partsRead, partsReused };
}

function publishOutcome(context: TaskContext, project: Project, published: PublishedLens[]): HandlerOutcome<'publish'> {
  const { log, run } = context;
  const reports = reportSteps(context, project, published);
  const lenses = published.map((lens) => reportLens(context, lens));
  if (run!.test && published.some((lens) => lens.export)) log('notice', 'A test run exports nothing.');

  const versions = published.flatMap(({ lens, dataset, content, idle, messages }) =>
    idle ? [] : { ...content, dataset, origin: { lens, ...(messages.length > 0 && { messages }) } },
  );
  const rowsLoaded = lenses.reduce((sum, { counts }) => sum + counts.loaded, 0);
  return { type: 'done', result: { lenses, reports }, versions, rowsLoaded };
}

async function buildPublication(work: WorkOf<'publish'>, context: TaskContext): Promise<Publication> {
  const { definition, inputs } = work.project!;
  const { test, dateRange } = context.run!;
  const read = byDataset(inputs);
  const { base } = definition;
  if (test?.recordLimit) {
    const whole = read.get(base)!;
    if (whole.rowCount > test.recordLimit)
      logCut(context, { input: base, unit: 'row', read: test.recordLimit, total: whole.rowCount });
    read.set(base, await sliceVersion(toWriteContext(context), whole, 0, test.recordLimit));
  }
  const filter = await perimeterFilter(context, work);
  return {
    project: definition,
    inputs: read,
    targets: byDataset(context.versions),
    lenses: activeLenses(work.step),
    dateRange,
    perimeter: filter && buildPerimeter(filter),
    variable: variableLookup(context),
    flushCaches: work.flushCaches,
    cacheRoot: test && context.scratch,
    ...taskClock(context),
  };
}

/** Runs a project's steps, and stores the rows at each lens (a named point in the steps) as a dataset version. */
export const handlePublish: TaskHandler<'publish'> = async (work, context) => {
  const { store, scratch, heartbeat } = context;
  if (work.flushCaches) await dropCachedViews(context, [...work.project!.inputs, ...context.versions]);
  const publication = await buildPublication(work, context);
  const options = { store, scratchPrefix: scratch, heartbeat, workBytes: workBudgetBytes(context, workBytes) };
  const checkpoint = context.checkpoint as string | undefined;
  const explain = async (error: unknown) => Promise.reject(await withValueLocation(error, publication, store));
  return runSegmented<number[], LensSegment[], HandlerOutcome<'publish'>>(context, work.cutting, {
    async runWhole() {
      const outcome = await publish(publication, options, checkpoint).catch(explain);
      if ('result' in outcome) return publishOutcome(context, publication.project, outcome.result);
      context.log('debug', 'Saved a checkpoint, to go on in another invocation.');
      return { type: 'snooze', delayMs: 0, ...outcome };
    },
    async split(cutting) {
      const plan = await planSegments(publication, store, cutting);
      return typeof plan === 'string' ? plan : { count: plan.length, plan };
    },
    async runSegment(rowCounts, index) {
      const start = rowCounts.slice(0, index).reduce((sum, count) => sum + count, 0);
      const end = start + rowCounts[index]!;
      const outcome = await publishSegment(publication, [start, end], options, checkpoint).catch(explain);
      return 'checkpoint' in outcome ? { type: 'snooze', delayMs: 0, ...outcome } : { piece: outcome.result };
    },
    async join(segments) {
      const published = await joinPublish(publication, toWriteContext(context), segments);
      return published
        ? publishOutcome(context, publication.project, published)
        : 'its segments gave different columns';
    },
  });
};
