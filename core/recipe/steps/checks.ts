import { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { columnNames, expressionText, onError, stepRule, stepSchema } from '../step-rule.ts';
import type { StepScope } from '../step-scope.ts';

/** Whether a failed check stops the publish (`block`, the default) or only warns. */
const onFailure = z.enum(['block', 'warn']).optional();

const check = z.union([
  z.strictObject({ notNull: columnNames.min(1), onFailure }),
  z.strictObject({ unique: columnNames.min(1), onFailure }),
  z.strictObject({ expression: expressionText, onFailure }),
  /** A share of the last published version's row count: 0.1 allows 10% more or fewer. */
  z.strictObject({ rowCountWithin: z.number().min(0).max(1000), onFailure }),
]);
export type Check = z.infer<typeof check>;

/** The shape of any step. This file cannot import `RecipeStep`, because that union includes this step. */
interface AnyStep {
  type: string;
  muted?: boolean;
  checks?: Check[];
}

export const comparesRowCount = ({ muted, checks = [] }: AnyStep) =>
  !muted && checks.some((one) => 'rowCountWithin' in one);

/** Whether a check is next to the lens (named output) being published. `later` are the unmuted steps after it. */
export const isBesideLastLens = (later: AnyStep[]) => later.filter(({ type }) => type !== 'checks').length <= 1;

/** The first of the steps that is neither muted nor a check. */
const firstNonCheck = (steps: AnyStep[]) => steps.find(({ type, muted }) => !muted && type !== 'checks');

/** Reports checks that no publish would run, and row count checks that are not next to a lens. */
export function checkPlacement(steps: AnyStep[], at: number, scope: StepScope) {
  const [earlier, later] = [steps.slice(0, at), steps.slice(at + 1)];
  if (firstNonCheck(earlier.toReversed())?.type === 'lens') return;
  const isLens = ({ type, muted }: AnyStep) => type === 'lens' && !muted;
  const next = firstNonCheck(later);
  if (earlier.some(isLens) && !later.some(isLens)) {
    scope.issue([], 'No publish would run these checks. Put them right after a lens, or add a lens after them.');
  } else if (comparesRowCount(steps[at]!) && next && !isLens(next)) {
    scope.issue(['checks'], 'A check of the row count must come right before a lens, or right after one.');
  }
}

export const checks = stepRule({
  definition: stepSchema('checks', { checks: z.array(check).min(1).max(100), onError }),
  rowWise: (step) => step.checks.every((one) => 'notNull' in one || 'expression' in one),
  output(step, scope) {
    for (const [at, one] of step.checks.entries()) {
      if ('notNull' in one) scope.columns(one.notNull, ['checks', at, 'notNull']);
      else if ('unique' in one) scope.columns(one.unique, ['checks', at, 'unique']);
      else if ('expression' in one)
        scope.expression(one.expression, ['checks', at, 'expression'], { isCondition: true });
    }
    return scope.input;
  },
  mapColumns: (step, { list, formula }) => ({
    ...step,
    checks: step.checks.map((one) => {
      if ('notNull' in one) return mapFields(one, { notNull: list });
      if ('unique' in one) return mapFields(one, { unique: list });
      return 'expression' in one ? mapFields(one, { expression: formula }) : one;
    }),
  }),
});
