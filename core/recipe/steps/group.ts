import type { z } from 'zod';
import { mapFields } from '../column-mapper.ts';
import { findNode, formulaFields, matchAggregate, splitFormulas } from '../formulas.ts';
import { byColumn, columnNames, expressionText, onError, stepRule, stepSchema } from '../step-rule.ts';
import type { StepScope } from '../step-scope.ts';

const definition = stepSchema('group', {
  by: columnNames.optional(),
  aggregates: byColumn(expressionText).optional(),
  onError,
});

export function groupLayout({ by = [], aggregates = {} }: z.infer<typeof definition>, scope: StepScope) {
  const keys = scope.columns(by, ['by']);
  const formulas = splitFormulas(aggregates, 'aggregates', matchAggregate, scope);
  const isUngrouped = (name: string) => !by.includes(name) && !!scope.input?.some((field) => field.name === name);
  const issueCount = scope.issues.length;
  if (by.length + Object.keys(aggregates).length === 0) scope.issue([], 'Name columns to group by, or aggregates.');
  for (const { name, tree } of formulas.columns) {
    const path = ['aggregates', name];
    if (by.includes(name)) scope.issue(path, `"${name}" is already a column that the rows are grouped by.`);
    const ungrouped = findNode(tree, (node) => node.kind === 'name' && isUngrouped(node.name));
    if (ungrouped?.kind !== 'name') continue;
    scope.issue(
      path,
      `A group has many values of "${ungrouped.name}". Put it inside an aggregate such as sum() or first().`,
      ungrouped,
    );
  }
  const isValid = scope.input && scope.issues.length === issueCount;
  const fields = formulaFields(formulas, isValid ? keys : undefined, 'aggregates', scope);
  return keys && fields && { keys, formulas, schema: [...keys, ...fields] };
}

export const group = stepRule({
  definition,
  output: (step, scope) => groupLayout(step, scope)?.schema,
  mapColumns: (step, { list, aggregates }) => mapFields(step, { by: list, aggregates }),
});
