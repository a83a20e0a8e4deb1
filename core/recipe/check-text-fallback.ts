import type { ValidationIssue } from '../fault.ts';
import type { ProjectState } from './check-name-swaps.ts';
import { type CheckedStep, checkFromBase } from './check-recipe.ts';
import { isRowWise, stepLabel } from './step-rules.ts';

function newMixedColumns(before: CheckedStep, { scope }: CheckedStep): string[] {
  return [...scope.textSources].flatMap(([column, source]) => {
    const type = before.output?.find(({ name }) => name === column)?.type ?? 'text';
    if (type === 'text') return [];
    return (
      `would turn the ${type} values of "${column}" into text, because ${source} holds values of another type. ` +
      `Give that column the type ${type} where it is loaded, or leave it out.`
    );
  });
}

function newTextOrders(before: CheckedStep, { scope }: CheckedStep): string[] {
  return [...scope.ordered].flatMap(([name, now]) => {
    const type = before.scope.ordered.get(name)?.type ?? 'text';
    if (type === 'text' || now.type !== 'text') return [];
    return (
      `would order "${name}" as text, in which 9 comes after 10. Give it the type ${type} again where it is loaded, ` +
      'or convert it with a retype step.'
    );
  });
}

/**
 * Reports the steps whose results would silently change because an input column of numbers or dates has become text.
 * `before` and `after` have the same steps, and differ only in their inputs' columns.
 */
export function checkColumnsTurnedToText(before: ProjectState, after: ProjectState): ValidationIssue[] {
  const { steps } = after.project;
  const earlier = checkFromBase(before.project, before.schemaOf);
  return checkFromBase(after.project, after.schemaOf).flatMap((now, at) => {
    // A sort changes no value unless a later step reads several rows at once.
    const onlySorts = steps[at]!.type === 'sort' && steps.slice(at + 1).every(isRowWise);
    const changes = [...newMixedColumns(earlier[at]!, now), ...(onlySorts ? [] : newTextOrders(earlier[at]!, now))];
    return changes.map((change) => ({
      path: ['steps', at],
      message: `${stepLabel(steps[at]!, at)} ${change} If text is meant, say so in the step's note.`,
    }));
  });
}
