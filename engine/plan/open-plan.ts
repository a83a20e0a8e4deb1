import type { Batch, Schema } from '../../core/columns/column.ts';
import { compileExpression } from '../../core/expression/expression.ts';
import type { Node } from '../../core/expression/tree.ts';
import { Fault } from '../../core/fault.ts';
import { type CheckedStep, checkSteps } from '../../core/recipe/check-recipe.ts';
import { keepsEveryRow } from '../../core/recipe/lineage.ts';
import { emptyReport, type StepReport } from '../../core/recipe/step-report.ts';
import { isRowWise, type RecipeStep, stepLabel } from '../../core/recipe/step-rules.ts';
import type { ProjectContext } from '../../core/recipe/step-scope.ts';
import { applyKernel, type Kernel, type Rows, selectColumns } from '../rows/rows.ts';
import { rowsPerSlice } from '../rows/scan.ts';
import { tableRowCount } from '../rows/table.ts';
import { initState, type Resources } from '../spill/resources.ts';
import type { Runner, StepContext } from '../steps/step-runner.ts';
import { stepRunners } from '../steps/step-runners.ts';
import { trackFailures } from './failed-cells.ts';
import { fetchIndex } from './part-cache.ts';
import { type PartWiseState, partWiseRows, startPartWise } from './part-wise.ts';
import { type Plan, planContext } from './plan.ts';
import { cacheSignature } from './signature.ts';
import { partFilter } from './skip-parts.ts';

export interface PlanState {
  source: PartWiseState;
  /** One for each step of the project that the plan reaches. */
  reports: StepReport[];
  steps: { state: object; ended: boolean }[];
}

/** An error whose message already names its step. */
class StepFault extends Fault {}

function withStepLabel(error: unknown, step: RecipeStep, at: number): unknown {
  if (!(error instanceof Fault) || error instanceof StepFault || error.details.transient) return error;
  return new StepFault(error.code, `${stepLabel(step, at)}: ${error.message}`, { ...error.details, cause: error });
}

/** Checks the steps from index `from` on, and throws for the first that does not fit its input columns. */
export function checkStepsFrom(from: number, steps: RecipeStep[], input: Schema, scope: ProjectContext) {
  const checked = checkSteps(steps.slice(from), input, scope);
  const broken = checked.findIndex(({ scope }) => scope.issues.length > 0);
  if (broken < 0) return checked;
  const at = from + broken;
  const issues = checked[broken]!.scope.issues.map((issue) => ({ ...issue, path: ['steps', at, ...issue.path] }));
  const fault = new Fault('step-broken', issues.map(({ message }) => message).join(' '), { issues });
  throw withStepLabel(fault, steps[at]!, at);
}

/** Returns the table that a plan starts from, and its remaining steps after checking them. */
export function checkPlan(plan: Plan) {
  const { table: base, stepsDone } = plan.start ?? { table: plan.tables.get(plan.project.base)!, stepsDone: 0 };
  const steps = plan.project.steps.slice(0, plan.stepCount);
  const checked = checkStepsFrom(stepsDone, steps, base.schema, planContext(plan));
  return { base, stepsDone, steps: steps.slice(stepsDone), checked };
}

/** The columns that each step needs, followed by the result's. Undefined where the data decides the schema. */
function columnsNeeded(input: Schema, checked: CheckedStep[], requested?: Schema): (Schema | undefined)[] {
  const needed = [requested ?? (checked.length > 0 ? checked.at(-1)!.output : input)];
  for (const { scope } of checked.toReversed()) {
    const later = new Set(needed[0]?.map(({ name }) => name));
    needed.unshift(scope.input?.filter(({ name }) => later.has(name) || scope.columnsRead.has(name)));
  }
  return needed;
}

/** Labels a step's errors, drops empty batches, and keeps a finished step from running again after a pause. */
const wrapStepOutput = (rows: Rows, progress: { ended: boolean }, step: RecipeStep, at: number): Rows => ({
  schema: rows.schema,
  through: isRowWise(step) ? rows.through : undefined,
  async *batches() {
    if (progress.ended) return;
    try {
      for await (const batch of rows.batches()) if (batch.rowCount > 0) yield batch;
    } catch (error) {
      throw withStepLabel(error, step, at);
    }
    progress.ended = true;
  },
});

/** A kernel (per-batch function) runs in the scan, outside its step's `batches`, so its errors are labelled here. */
function labelKernelErrors(rows: Rows, step: RecipeStep, at: number): Rows {
  function* labelled<Input>(kernel: Kernel<Input>, input: Input): Iterable<Batch> {
    try {
      yield* applyKernel(kernel, input);
    } catch (error) {
      throw withStepLabel(error, step, at);
    }
  }
  const { through, throughLazy } = rows;
  return {
    ...rows,
    through: through && ((schema, kernel) => through(schema, (batch) => labelled(kernel, batch))),
    throughLazy: throughLazy && ((schema, lazyKernel) => throughLazy(schema, (select) => labelled(lazyKernel, select))),
  };
}

/** Returns the rows after a project's steps. `savedState` becomes a `PlanState` that a later call can resume. */
export async function openPlan(plan: Plan, savedState: object, resources: Resources): Promise<Rows> {
  const { project, tables, now, timeZone } = plan;
  const steps = project.steps.slice(0, plan.stepCount);
  const state = initState<PlanState>(savedState, {
    source: startPartWise(),
    reports: steps.map(emptyReport),
    steps: steps.map(() => ({ state: {}, ended: false })),
  });
  const scope = planContext(plan);
  const compile = (source: string | Node, schema: Schema, options?: { isCondition: boolean }) =>
    compileExpression(source, { schema, variable: scope.variable, now, timeZone, ...options });
  const inputRows = [...tables.values()].reduce((sum, table) => sum + tableRowCount(table), 0);

  const { base, stepsDone, ...start } = checkPlan(plan);
  let first = stepsDone;
  let { checked } = start;
  let needed = columnsNeeded(base.schema, checked, plan.neededColumns);
  const signature = plan.cache && base.parts.length > 1 && cacheSignature(plan, steps.slice(first), checked);
  let rows = partWiseRows({
    parts: base.parts,
    mayMatch: partFilter(base.schema, steps.slice(first), compile),
    afterPart: plan.afterPart,
    fields: needed[0]!,
    maxRows: rowsPerSlice(needed),
    reports: state.reports,
    state: state.source,
    resources,
    cache: signature ? { ...plan.cache!, signature, index: fetchIndex(plan.cache!) } : undefined,
  });

  for (const [at, step] of steps.entries()) {
    if (at < first || step.muted) continue;
    const report = state.reports[at]!;
    const failedCells = trackFailures(step, at, report, timeZone, plan.isPreview);
    const context: StepContext = {
      scope: checked[at - first]!.scope,
      neededColumns: needed[at - first + 1],
      state: state.steps[at]!.state,
      resources,
      report,
      inputRows,
      rowCount: steps.slice(stepsDone, at).every(keepsEveryRow) ? tableRowCount(base) : undefined,
      lastRowCount: plan.lastRowCount,
      pivotValues: plan.pivotValues?.get(at),
      earlier: steps.slice(first, at).filter(({ muted }) => !muted),
      later: steps.slice(at + 1).filter(({ muted }) => !muted),
      table: (dataset) => tables.get(dataset)!,
      compile(...args) {
        const compiled = compile(...args);
        return (batch) => failedCells.evaluate(compiled, batch);
      },
      convert: failedCells.convert,
      timeZone,
    };
    try {
      rows = await (stepRunners[step.type] as Runner<RecipeStep>)(step, labelKernelErrors(rows, step, at), context);
    } catch (error) {
      throw withStepLabel(error, step, at);
    }
    if (!context.neededColumns) {
      first = at + 1;
      checked = checkStepsFrom(first, steps, rows.schema, scope);
      needed = columnsNeeded(rows.schema, checked);
    }
    const names = needed[at - first + 1]!.map(({ name }) => name);
    rows = wrapStepOutput(selectColumns(rows, names), state.steps[at]!, step, at);
  }
  return rows;
}
