import type { Batch, Column, Field, Schema } from '../../core/columns/column.ts';
import type { Node } from '../../core/expression/tree.ts';
import type { StepReport } from '../../core/recipe/step-report.ts';
import type { RecipeStep, StepOfType } from '../../core/recipe/step-rules.ts';
import type { StepScope } from '../../core/recipe/step-scope.ts';
import type { Rows } from '../rows/rows.ts';
import type { Table } from '../rows/table.ts';
import type { Resources } from '../spill/resources.ts';

export interface StepContext {
  /** The scope from checking the step. `scope.input` has every column, including those that the plan has pruned. */
  scope: StepScope;
  /** The output columns that later steps need. Undefined when the data decides the columns. */
  neededColumns: Schema | undefined;
  /** The step's state, which is kept across pauses. See `Resources`. */
  state: object;
  resources: Resources;
  /** A per-batch function may add only counts and examples. Add warnings at the end of `batches`. */
  report: StepReport;
  /** Compiles an expression. Failed cells become null and are reported, but a failed conversion may throw. */
  compile(source: string | Node, schema: Schema, options?: { isCondition: boolean }): (batch: Batch) => Column;
  /** Casts a column, and handles failed cells as `compile` does. */
  convert(column: Column, to: Field): Column;
  /** The workspace's time zone, in which dates and clock times are converted to instants. */
  timeZone: string;
  table(dataset: string): Table;
  /** The total row count of the datasets that the plan reads. */
  inputRows: number;
  /** How many rows will reach the step, if that is known before they are read. */
  rowCount?: number;
  /** The row count of the output dataset. Undefined in a preview, and before the dataset's first version. */
  lastRowCount?: number;
  /** Values that a pivot makes columns for, even if the rows that reach it lack them. */
  pivotValues?: Column;
  /** The steps of the plan before and after this one, without muted ones. */
  earlier: RecipeStep[];
  later: RecipeStep[];
}

/**
 * Executes one step. `input` has the columns that the step reads and those that pass through. The result must have the
 * needed columns, in any order, and may have others. A runner is called again after each pause.
 */
export type Runner<Step> = (step: Step, input: Rows, context: StepContext) => Rows | Promise<Rows>;

export type StepRunner<Type extends RecipeStep['type']> = Runner<StepOfType<Type>>;
