import type { Project } from '../../core/model/project.ts';
import { activeLenses } from '../../core/model/publish-step.ts';
import type { Version } from '../../core/model/version.ts';
import { describeReport } from '../../core/recipe/step-report.ts';
import { stepLabel } from '../../core/recipe/step-rules.ts';
import { sliceVersion } from '../../engine/library/slice-version.ts';
import { type PublishedLens, publish, workBytes } from '../../engine/publish/publish.ts';
import { dropCachedViews } from '../cached-views.ts';
import { clockOf, type Performer, type TaskContext, variablesOf } from './context.ts';
import { writeContextOf } from './library-context.ts';

const byDataset = (versions: Version[]) => new Map(versions.map((version) => [version.dataset, version]));

/** Each step's report is that of the first lens whose run went through it. */
const stepReports = ({ steps }: Project, published: PublishedLens[]) =>
  steps.flatMap((step, at) => {
    const report = published.find(({ stepCount }) => at < stepCount)?.reports[at];
    const { notes = [], warnings = [] } = report ? describeReport(report) : {};
    const messages = { label: stepLabel(step, at), notes, warnings };
    return notes.length + warnings.length > 0 ? { step: at, type: step.type, ...report!, messages } : [];
  });

function logLens(
  { log }: TaskContext,
  { lens, dataset, content, idle, messages, partsRead, partsReused }: PublishedLens,
) {
  for (const message of messages) log('notice', message);
  if (idle) return log('info', `The lens "${lens}" has nothing new for "${dataset}".`);
  const rows = `${content.rowCount.toLocaleString('en')} ${content.rowCount === 1 ? 'row' : 'rows'}`;
  const reuse = partsReused > 0 ? ` Results were reused for ${partsReused} of ${partsReused + partsRead} parts.` : '';
  log('info', `Published the lens "${lens}" as "${dataset}", with ${rows}.${reuse}`);
}

export const performPublish: Performer<'publish'> = async ({ step, project, flushCaches }, context) => {
  const { definition, inputs } = project!;
  const { store, scratch, breathe, log } = context;
  const { test } = context.run!;
  if (flushCaches && !context.checkpoint) await dropCachedViews(store, [...inputs, ...context.versions]);
  const read = byDataset(inputs);
  if (test?.recordLimit)
    read.set(
      definition.base,
      await sliceVersion(writeContextOf(context), read.get(definition.base)!, 0, test.recordLimit),
    );
  const outcome = await publish(
    {
      project: definition,
      inputs: read,
      targets: byDataset(context.versions),
      lenses: activeLenses(step),
      dateRange: context.run!.dateRange,
      variable: variablesOf(context),
      flushCaches,
      cacheRoot: test && scratch,
      ...clockOf(context),
    },
    { store, scratchPrefix: scratch, breathe, workBytes },
    context.checkpoint as string | undefined,
  );
  if ('checkpoint' in outcome) return { type: 'snooze', delayMs: 0, checkpoint: outcome.checkpoint };

  const published = outcome.result;
  const reports = stepReports(definition, published).map(({ messages: { label, notes, warnings }, ...report }) => {
    if (notes.length > 0) log('info', `${label}: ${notes.join(' ')}`);
    for (const warning of warnings) log('warning', `${label}: ${warning}`);
    return report;
  });
  for (const lens of published) logLens(context, lens);
  if (test && published.some((lens) => lens.export)) log('notice', 'A test run exports nothing.');
  const lenses = published.map(({ lens, dataset, content, counts, partsRead, partsReused }) => ({
    lens,
    dataset,
    rowCount: content.rowCount,
    counts,
    partsRead,
    partsReused,
  }));
  const versions = published.flatMap(({ lens, dataset, content, idle }) =>
    idle ? [] : { ...content, dataset, origin: { lens } },
  );
  return { type: 'done', result: { lenses, reports }, versions };
};
