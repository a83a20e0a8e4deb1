import type { ProjectPreview, StepPreview } from '../../core/api/responses/projects.ts';
import { batchToRows, type JsonCell } from '../../core/columns/cell.ts';
import type { Batch, NumericColumn, Schema } from '../../core/columns/column.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { Fault } from '../../core/fault.ts';
import { maxSampleRows, type PreviewRequest } from '../../core/model/preview.ts';
import { describeReport, type StepReport } from '../../core/recipe/step-report.ts';
import { ColumnProfiler } from '../library/inspect/column-profiler.ts';
import type { Rows } from '../rows/rows.ts';
import { bufferBatch, dropUnusedText, emptyBuffer } from '../spill/batch-buffer.ts';
import type { ResourceOptions } from '../spill/resources.ts';
import { type PreviewRun, runSampled } from './sampled-run.ts';

const maxProfiledBytes = 8 << 20;
const maxShownBytes = 8 << 20;

function columnProfiles(schema: Schema, batches: Batch[]) {
  return schema.map((field, at) => {
    // The batches outlive the profiler, so it need not copy their text.
    const profiler = new ColumnProfiler(field, (text) => text);
    for (const { columns } of batches) profiler.add(columns[at]!);
    if (profiler.hasSpread) for (const { columns } of batches) profiler.addToHistogram(columns[at] as NumericColumn);
    return profiler.result();
  });
}

function stepPreview(report: StepReport, step: number): StepPreview | never[] {
  const { notes, warnings } = describeReport(report);
  const { matched = 0, unmatched = 0 } = report.counts;
  const matchRate = matched + unmatched > 0 ? matched / (matched + unmatched) : undefined;
  return notes.length + warnings.length > 0 ? { step, ...report, notes, warnings, matchRate } : [];
}

/** Returns a page of the rows after a project's steps, with column profiles and the steps' reports. */
export async function previewProject(
  run: PreviewRun,
  { offset = 0, limit = 100, profile = true }: Pick<PreviewRequest, 'offset' | 'limit' | 'profile'>,
  options: ResourceOptions,
): Promise<ProjectPreview> {
  async function read({ schema, batches }: Rows) {
    const rows: JsonCell[][] = [];
    const profiled = emptyBuffer();
    const result = { columns: schema, rows, rowCount: 0, rowCountIsExact: true };
    let shownBytes = 0;
    for await (const batch of batches()) {
      if (result.rowCount >= maxSampleRows) {
        result.rowCountIsExact = false;
        break;
      }
      const [start, end] = [Math.max(0, offset - result.rowCount), offset + limit - result.rowCount];
      for (const row of start < Math.min(end, batch.rowCount)
        ? batchToRows(dropUnusedText(sliceBatch(batch, start, end)))
        : []) {
        rows.push(row);
        shownBytes += row.reduce<number>((sum, cell) => sum + (typeof cell === 'string' ? cell.length : 8), 0);
      }
      if (shownBytes > maxShownBytes)
        throw new Fault('preview-too-large', 'These rows are too large. Ask for fewer of them (`limit`).');
      if (profile && profiled.bytes < maxProfiledBytes) bufferBatch(profiled, batch);
      result.rowCount += batch.rowCount;
    }
    const profiledRows = profiled.batches.reduce((sum, { rowCount }) => sum + rowCount, 0);
    return profile ? { ...result, profiles: columnProfiles(schema, profiled.batches), profiledRows } : result;
  }
  const { result, reports, sampling } = await runSampled(run, options, read);
  return { ...result, ...sampling, reports: reports.flatMap(stepPreview) };
}
