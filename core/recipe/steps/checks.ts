import { z } from 'zod';
import { columnNames, expressionText, onError, stepOf } from '../fields.ts';
import { stepRule } from '../step-rule.ts';
import type { StepScope } from '../step-scope.ts';

/** `block` if left out. */
const onFailure = z.enum(['block', 'warn']).optional();

const check = z.union([
  z.strictObject({ notNull: columnNames.min(1), onFailure }),
  z.strictObject({ unique: columnNames.min(1), onFailure }),
  z.strictObject({ expression: expressionText, onFailure }),
  /** A share of the last published version's row count: 0.1 allows 10% more or fewer. */
  z.strictObject({ rowCountWithin: z.number().min(0).max(1000), onFailure }),
]);
export type Check = z.infer<typeof check>;

/** Any step; this file cannot import the union that it is part of. */
interface Outline {
  type: string;
  muted?: boolean;
  checks?: Check[];
}

export const comparesRowCount = ({ muted, checks = [] }: Outline) =>
  !muted && checks.some((one) => 'rowCountWithin' in one);

/** The count is compared with what a lens published, so nothing may change the rows on their way there. */
export function placeRowCountCheck(later: Outline[], scope: StepScope) {
  const next = later.find(({ type, muted }) => !muted && type !== 'checks');
  if (next && next.type !== 'lens') scope.flaw(['checks'], 'A check of the row count must come right before a lens.');
}

export const checks = stepRule({
  definition: stepOf('checks', { checks: z.array(check).min(1).max(100), onError }),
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
});
