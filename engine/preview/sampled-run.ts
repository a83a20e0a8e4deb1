import type { Sampling } from '../../core/api/responses/projects.ts';
import type { Schema } from '../../core/columns/column.ts';
import { compileExpression } from '../../core/expression/expression.ts';
import { Fault } from '../../core/fault.ts';
import { maxSampleRows } from '../../core/model/preview.ts';
import type { Version } from '../../core/model/version.ts';
import type { StepReport } from '../../core/recipe/step-report.ts';
import type { RecipeStep } from '../../core/recipe/step-rules.ts';
import { checkStepsFrom, openPlan, type PlanState } from '../plan/open-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { planContext } from '../plan/plan.ts';
import { partFilter } from '../plan/skip-parts.ts';
import type { Rows } from '../rows/rows.ts';
import { openVersionTables, slicePart, type Table, tableRowCount } from '../rows/table.ts';
import { type ResourceOptions, resumable } from '../spill/resources.ts';
import { findPivotValues } from './pivot-values.ts';
import { prefilterJoins } from './prefilter-joins.ts';

/** A preview of a project: all its steps run, on its inputs or on samples of them. */
export interface PreviewRun extends Pick<Plan, 'project' | 'variable' | 'now' | 'timeZone'> {
  inputs: Version[];
  /** Identifies who owns the data. Cached rows are never shared between owners. */
  owner: string;
  sampleRows?: number;
}

/** The most bytes that a preview may read, since a request cannot resume in another invocation. */
const workBytes = 2 ** 30;
const minSlices = 3;

const defaultSampleRows = (schema: Schema) => Math.max(1000, Math.min(45_000, Math.floor(450_000 / schema.length)));

/** Samples slices from the first part, the last part and evenly between, so that old and new data both appear. */
function sampleTable({ schema, parts }: Table, rowCount = defaultSampleRows(schema)): Table {
  const total = tableRowCount({ schema, parts });
  if (total <= rowCount) return { schema, parts };
  const count = Math.min(parts.length, Math.max(minSlices, Math.ceil((rowCount / total) * parts.length)));
  let left = rowCount;
  const slices = Array.from({ length: count }, (_, at) => {
    const part = parts[Math.round((at * (parts.length - 1)) / Math.max(1, count - 1))]!;
    const slice = slicePart(part, 0, Math.ceil(left / (count - at)));
    left -= slice.rowCount;
    return slice;
  });
  return { schema, parts: slices.filter((part) => part.rowCount > 0) };
}

/** In a preview, a failed check appears as a warning beside the rows instead of hiding them. */
const checksAsWarnings = (step: RecipeStep): RecipeStep =>
  step.type === 'checks' && !step.muted
    ? { ...step, checks: step.checks.map((check) => ({ ...check, onFailure: 'warn' })) }
    : step;

/** Samples the plan's tables, except lookup and join datasets, where sampling would make rows seem unmatched. */
function samplePlan(original: Plan, sampleRows: number | undefined): { plan: Plan; rowsUsed: Map<string, number> } {
  const { project, tables, now, timeZone } = original;
  const steps = project.steps.filter(({ muted }) => !muted);
  const scope = planContext(original);
  const base = tables.get(project.base)!;
  checkStepsFrom(0, project.steps, base.schema, scope);
  const rowsUsed = new Map<string, number>();
  const sampled = (dataset: string, table: Table) => {
    const sample = sampleTable(table, sampleRows);
    if (tableRowCount(sample) < tableRowCount(table)) rowsUsed.set(dataset, tableRowCount(sample));
    return sample;
  };
  const joined = new Set(steps.flatMap((step) => (step.type === 'lookup' || step.type === 'join' ? step.dataset : [])));
  const samples = new Map(tables);
  for (const step of steps) {
    if (step.type === 'append' && !joined.has(step.dataset)) {
      samples.set(step.dataset, sampled(step.dataset, tables.get(step.dataset)!));
    }
  }
  const mayMatch = partFilter(base.schema, steps, (tree, schema) =>
    compileExpression(tree, { schema, variable: scope.variable, now, timeZone }),
  );
  const parts = base.parts.filter(mayMatch);
  // If filters leave only a few parts, they are not sampled: the matching rows may be anywhere in them.
  const isNarrowed = sampleRows === undefined && parts.length < base.parts.length && parts.length <= minSlices;
  const table = isNarrowed ? { ...base, parts } : sampled(project.base, { ...base, parts });
  return { plan: { ...original, tables: samples, start: { table, stepsDone: 0 } }, rowsUsed };
}

/** Runs a preview within one request, and passes its rows to `read`. */
export async function runSampled<Result>(
  { inputs, owner, sampleRows, ...run }: PreviewRun,
  options: ResourceOptions,
  read: (rows: Rows) => Promise<Result>,
): Promise<{ result: Result; reports: StepReport[]; sampling: Sampling }> {
  const versions = inputs.map((version): [string, Version] => [version.dataset, version]);
  const project = { ...run.project, steps: run.project.steps.map(checksAsWarnings) };
  const tables = await openVersionTables(options.store, versions);
  const whole = { ...run, project, tables, isPreview: true };
  const { plan, rowsUsed } = samplePlan(whole, sampleRows);
  if (rowsUsed.size > 0)
    plan.pivotValues = await findPivotValues(samplePlan(whole, maxSampleRows).plan, owner, { workBytes, ...options });
  const state: Partial<PlanState> = {};
  const outcome = await resumable(
    { workBytes, ...options },
    undefined,
    async (_, resources) => read(await openPlan(await prefilterJoins(plan, resources, owner), state, resources)),
    () => {
      const advice = 'Ask for a smaller sample (`sampleRows`) or an earlier step, or run the project in a job.';
      throw new Fault('preview-too-large', `This is too much work for a preview. ${advice}`);
    },
  );
  const used = inputs.map(({ dataset, version, rowCount }) => ({
    dataset,
    version,
    rowCount,
    rowsUsed: rowsUsed.get(dataset),
  }));
  const sampling = { sampled: rowsUsed.size > 0, inputs: used };
  return { result: (outcome as { result: Result }).result, reports: state.reports!, sampling };
}
