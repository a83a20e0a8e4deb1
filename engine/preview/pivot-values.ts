import { LRUCache } from 'lru-cache';
import { type Batch, batchBytes, type Column, type TextColumn } from '../../core/columns/column.ts';
import { concatBatches } from '../../core/columns/concat.ts';
import { Fault } from '../../core/fault.ts';
import { checkSteps, maxColumns } from '../../core/recipe/check-recipe.ts';
import type { RecipeStep } from '../../core/recipe/step-rules.ts';
import { sha256 } from '../library/parts/digest.ts';
import { openPlan } from '../plan/open-plan.ts';
import { type Plan, planContext } from '../plan/plan.ts';
import { cacheSignature } from '../plan/signature.ts';
import { gatherText } from '../spill/gather.ts';
import { type ResourceOptions, resumable } from '../spill/resources.ts';

/** Spares the edits of later steps a scan of all rows. An entry without `values` is a scan that gave no answer. */
const recentValues = new LRUCache<string, { values?: Column }>({
  maxSize: 2 << 20,
  sizeCalculation: ({ values }) => 1000 + (values ? 3 * batchBytes({ rowCount: 0, columns: [values] }) : 0),
});

/** The one column of a plan's result. Undefined if it is empty, or if the plan fails or is too much work. */
async function readColumn(plan: Plan, options: ResourceOptions): Promise<Column | undefined> {
  const batches: Batch[] = [];
  try {
    await resumable(
      options,
      undefined,
      async (_, resources) => {
        for await (const batch of (await openPlan(plan, {}, resources)).batches()) batches.push(batch);
      },
      () => {
        throw new Fault('preview-too-large', 'There are too many rows to find the values of a pivot.');
      },
    );
  } catch (error) {
    // The preview goes on with the sample's values, and itself reports a fault that the sample shows too.
    if (error instanceof Fault && !error.details.transient) return undefined;
    throw error;
  }
  if (batches.length === 0) return undefined;
  const [column] = concatBatches(batches).columns;
  // Text is copied, or the cache would hold on to the bytes of whole parts.
  return column!.type === 'text' ? gatherText([column as TextColumn]) : column;
}

/**
 * Finds in all of a plan's rows the values that each pivot turns into columns, by the step's index. A preview on a
 * sample then has the columns that a publish has, even those of rare values.
 */
export async function findPivotValues(plan: Plan, owner: string, options: ResourceOptions) {
  const found = new Map<number, Column>();
  const { table } = plan.start!;
  for (const [at, step] of plan.project.steps.entries()) {
    if (step.type !== 'pivot' || step.muted || step.values) continue;
    const steps: RecipeStep[] = [
      ...plan.project.steps.slice(0, at),
      { type: 'group', by: [step.column] },
      { type: 'sample', first: maxColumns + 1 },
    ];
    const stepsHash = cacheSignature(plan, steps, checkSteps(steps, table.schema, planContext(plan)), steps.length);
    const key = stepsHash && sha256(JSON.stringify([owner, stepsHash, table.parts.map(({ id }) => id)]));
    const known = key ? recentValues.get(key) : undefined;
    const { values } = known ?? { values: await readColumn({ ...plan, project: { ...plan.project, steps } }, options) };
    if (key) recentValues.set(key, { values });
    if (values) found.set(at, values);
  }
  return found;
}
