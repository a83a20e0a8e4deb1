import { taskNeeds } from '../../../core/runs/task.ts';
import { datasetTotals } from '../../../core/workflow/result-fields.ts';
import { latestVisibleVersion } from '../catalogue/test-versions.ts';
import type { TaskRecord } from '../tables/work.ts';

/** Returns the row counts of a step that writes datasets. They are set even if the step had nothing to write. */
export function writtenCounts({ work, run }: TaskRecord, rowsLoaded = 0) {
  const { writes = [] } = taskNeeds(work);
  if (!run || writes.length === 0) return {};
  return { ...datasetTotals(writes, (dataset) => latestVisibleVersion(run.test, dataset)), rowsLoaded };
}
