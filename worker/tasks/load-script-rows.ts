import type { NewVersion } from '../../core/model/dataset.ts';
import type { WorkOf } from '../../core/runs/task.ts';
import type { Cause } from '../../core/workflow/state.ts';
import { scriptTargets } from '../../core/workflow/steps/script.ts';
import { spilledSource } from '../../engine/formats/containers/sources.ts';
import { finishImport } from '../../engine/library/import/import-files.ts';
import { keepsRows } from '../../engine/library/load/load.ts';
import { buildPerimeter } from '../../engine/library/load/perimeter.ts';
import { withTargetRemedies } from '../../engine/library/load/target-remedies.ts';
import { type Spooled, spoolBlobBytes } from '../scripts/row-spool.ts';
import { inputVersion, type TaskContext } from '../task-context.ts';
import { continueImport, loadOutcome, rejectLimitFor } from './import/load-outcome.ts';
import { perimeterFilter } from './load-settings.ts';

/** The progress of loading the rows that a finished script wrote. */
export type LoadProgress = {
  todo: Spooled[];
  progress?: string;
  versions: NewVersion[];
  rowsLoaded?: number;
  problem?: Cause;
};

/** Loads as much of the first dataset in `todo` as one invocation allows. */
export async function continueLoading(work: WorkOf<'script'>, context: TaskContext, loading: LoadProgress) {
  const [spooled, ...todo] = loading.todo;
  if (!spooled) return loading;
  const { prefix, size } = spooled;
  const { dataset, columnTypes, ...rules } = scriptTargets(work.step).find((each) => each.dataset === spooled.dataset)!;
  const filter = await perimeterFilter(context, work);
  const perimeter = filter && buildPerimeter(filter);
  const dateRange = rules.dateColumn === undefined ? undefined : context.run?.dateRange;
  const base = inputVersion(context, dataset);
  const load = { dataset, base, rules, dateRange, perimeter, rejectLimit: rejectLimitFor(rules) };
  const open = () => spilledSource({ name: 'script', size }, context.store, prefix, spoolBlobBytes);
  const files = size > 0 ? [{ id: 'script', fingerprint: '', open }] : [];
  // A script that replaces all rows also defines the columns, so their types are inferred from scratch.
  const options = { format: 'ndjson', columnTypes, redetect: !keepsRows(load) } as const;
  const outcome = await continueImport(context, load, { files, options, areRecords: true }, loading.progress).catch(
    withTargetRemedies(dataset),
  );
  if ('checkpoint' in outcome) return { ...loading, progress: outcome.checkpoint };

  const inputs = context.versions
    .filter((version) => work.step.reads?.includes(version.dataset))
    .map(({ dataset, version }) => ({ dataset, version }));
  const origin = { script: { job: context.run!.job, step: context.run!.step }, inputs };
  const result = await finishImport(outcome.read).catch(withTargetRemedies(dataset));
  const { versions = [], problem } = loadOutcome(context, load, result, origin, {});
  const rowsLoaded = (loading.rowsLoaded ?? 0) + result.counts.loaded;
  return { todo, versions: [...loading.versions, ...versions], rowsLoaded, problem: loading.problem ?? problem };
}
