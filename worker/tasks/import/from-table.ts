import { daysInRange } from '../../../core/calendar/date-range.ts';
import { sliceBatch } from '../../../core/columns/select.ts';
import { type ColumnFilter, maxListedValues } from '../../../core/model/perimeter.ts';
import { maxSegments, type SegmentationSettings } from '../../../core/model/segmentation.ts';
import type { Source } from '../../../core/model/source.ts';
import { splitIntoBuckets } from '../../../core/runs/buckets.ts';
import type { WorkOf } from '../../../core/runs/task.ts';
import { finishImport } from '../../../engine/library/import/import-files.ts';
import { readTable, type TableRows } from '../../../engine/library/import/import-table.ts';
import type { LoadResult } from '../../../engine/library/load/finish-load.ts';
import { joinLoads } from '../../../engine/library/load/join-loads.ts';
import type { Load, LoadState } from '../../../engine/library/load/load.ts';
import { sha256 } from '../../../engine/library/parts/digest.ts';
import type { DatabaseConnector, RowFilter, TableSource } from '../../connectors/connector.ts';
import { type HandlerOutcome, logCut, type TaskContext, taskTableSource } from '../../task-context.ts';
import { toWriteContext } from '../library-context.ts';
import { referencedValues } from '../load-settings.ts';
import type { Segmentable, UnsplittableReason } from '../segmented.ts';
import { datasetSettings, loadOutcome } from './load-outcome.ts';

/** Identifies a table or query as a source. The same query with different parameter values is a different source. */
function tableSourceId({ connection, table, query }: Source, { query: filled }: TableSource) {
  const values = filled?.holes.map(({ value }) => JSON.stringify(value)).join() ?? '';
  return `${connection}/${table ?? `query ${sha256(query! + values).slice(0, values ? 16 : 8)}`}`;
}

const dependsOnOrder = /\b(?:order\s+by|limit|fetch|offset|tablesample|rand(?:om)?\s*\()/i;

/**
 * Returns the filters of one segment (a parallel subtask): its own condition, and the negation of each earlier one. The
 * last segment takes the rows that meet no condition, so each row is in exactly one segment.
 */
function segmentFilters(conditions: RowFilter[], index: number): RowFilter[] {
  const own = conditions[index];
  // `above` can use an index, unlike `not`. It excludes nulls, so the last segment, which gets them, uses `not`.
  const earlier = conditions
    .slice(0, index)
    .map((not): RowFilter => (own && 'upTo' in not ? { column: not.column, above: not.upTo } : { not }));
  return own ? [own, ...earlier] : earlier;
}

/** Builds an import from a database table or query, which can run as one task or as parallel segments. */
export function fromTable(
  work: WorkOf<'import'>,
  context: TaskContext,
  baseLoad: Load,
  database: DatabaseConnector,
  perimeter: ColumnFilter | undefined,
): Segmentable<RowFilter[], LoadState, HandlerOutcome<'import'>> {
  const from = work.step.from!;
  const load = { ...baseLoad, keepsNoLog: true };
  const rows = taskTableSource(context, from);
  const days =
    load.dateRange && load.rules.dateColumn !== undefined
      ? { column: load.rules.dateColumn, ...load.dateRange }
      : undefined;
  // The perimeter limits the rows to load. A very long list of values is applied while writing, not in the SQL.
  const sqlPerimeter =
    perimeter && ('from' in perimeter || perimeter.values.length <= maxListedValues) ? perimeter : undefined;
  const limits = [days, sqlPerimeter].filter((filter) => filter !== undefined);
  const toOutcome = (result: LoadResult) => loadOutcome(context, load, result, { from }, datasetSettings(work));

  const { run } = context;
  const definition = sha256(JSON.stringify([from.connection, from.table, from.query])).slice(0, 16);
  const reader = run && { step: `${run.job} ${run.step}`, definition };

  /** A test run asks for one row more than its limit, to learn whether the limit cuts the table short. */
  async function* readRows(filters: RowFilter[], timeZone: string): TableRows {
    const limit = run?.test?.recordLimit;
    let left = limit ?? Infinity;
    for await (const { schema, batch } of database.read(
      { ...rows, timeZone },
      { filters, limit: limit && limit + 1 },
    )) {
      const isCut = batch.rowCount > left;
      if (isCut) logCut(context, { input: `${from.connection}/${from.table ?? 'query'}`, unit: 'row', read: limit! });
      yield { schema, batch: isCut ? sliceBatch(batch, 0, left) : batch };
      left = Math.max(0, left - batch.rowCount);
    }
  }

  function read(filters: RowFilter[]) {
    return readTable(toWriteContext(context), load, {
      // Nothing tells whether a table has changed, so it always counts as changed.
      source: { id: tableSourceId(from, rows), fingerprint: context.segment?.of ?? context.taskId, reader },
      options: work.step.parse ?? {},
      read: (timeZone) => readRows([...limits, ...filters], timeZone),
    });
  }

  /** Returns a condition for each segment of a date range or value list, except the last, which takes the rest. */
  function splitFilter(cutting: SegmentationSettings, limit: ColumnFilter): RowFilter[] {
    const { column } = limit;
    const all =
      'values' in limit
        ? splitIntoBuckets(cutting, limit.values).map((values) => ({ column, values }))
        : splitIntoBuckets(cutting, daysInRange(limit)).map((each) => ({ column, from: each[0]!, to: each.at(-1)! }));
    return all.slice(0, -1);
  }

  async function planConditions(cutting: SegmentationSettings): Promise<RowFilter[] | UnsplittableReason> {
    const { segmentation: how } = cutting;
    if (dependsOnOrder.test(from.query ?? '')) return 'its query orders or limits the rows';
    if (how.by === 'values' || how.by === 'reference') {
      const values = 'values' in how ? how.values : await referencedValues(context, how);
      if (values.length > maxListedValues) return `there are more than ${maxListedValues.toLocaleString('en')} values`;
      return splitIntoBuckets(cutting, values).map((bucket) => ({ column: how.column, values: bucket }));
    }
    if (how.by === 'rows') {
      const { column, bucketSize } = how;
      if (column === undefined) return 'a table is cut by rows only along a column';
      const points = await database.cutPoints(rows, limits, column, bucketSize, maxSegments - 1);
      return points.map((upTo) => ({ column, upTo }));
    }
    if (how.by === 'files') return 'a table has no files';
    const limit = limits.find((filter) => how.by === 'auto' || 'from' in filter);
    return limit
      ? splitFilter(cutting, limit)
      : 'it has neither a dateColumn with a date range nor a perimeter to cut along';
  }

  return {
    async runWhole() {
      const { guesses: _, fileCount: __, ...result } = await finishImport(await read([]));
      return toOutcome(result);
    },
    async split(cutting) {
      const conditions = await planConditions(cutting);
      return typeof conditions === 'string' ? conditions : { count: conditions.length + 1, plan: conditions };
    },
    async runSegment(conditions, index) {
      const { writer, converted } = await read(segmentFilters(conditions, index));
      const state = await writer.exportState();
      return { piece: converted ? 'it converts the earlier rows of a column' : state };
    },
    async join(states) {
      const result = await (await joinLoads(toWriteContext(context), load, states))?.finish();
      if (!result) return 'its segments gave columns of different types';
      return result.counts.duplicates > 0 ? 'rows repeat their identifiers, so their order matters' : toOutcome(result);
    },
  };
}
