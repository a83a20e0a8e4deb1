import { useState } from 'react';
import type { Project } from '../../../../core/model/project.ts';
import { followRenames, namesMadeBy } from '../../../../core/recipe/follow-renames.ts';
import type { Recipe, Step } from './definition.ts';
import { type Datasets, datasetSchema } from './definition.ts';

/** A column that is removed and one that is then added are two columns, and must not be taken for one rename. */
function addsOrRemovesNames(before: Step | undefined, after: Step | undefined) {
  const [earlier, names] = [namesMadeBy(before), namesMadeBy(after)];
  return earlier && names && earlier.length !== names.length;
}

/**
 * Returns a function that updates the other steps when an edit renames a column. Consecutive edits of one step are each
 * applied to the steps as they were before the first edit, so that a half-typed name leaves no trace.
 */
export function useRenamePropagation(datasets: Datasets) {
  const [stepsBeforeEdit] = useState(() => new WeakMap<Step[], { editedAt: number; steps: Step[] }>());
  return (recipe: Recipe, edited: Step[], editedAt?: number): Step[] => {
    const start = stepsBeforeEdit.get(recipe.steps);
    const isContinued =
      start && start.editedAt === editedAt && !addsOrRemovesNames(start.steps[editedAt], recipe.steps[editedAt]);
    const before = isContinued ? start.steps : recipe.steps;
    const after = editedAt === undefined ? edited : before.with(editedAt, edited[editedAt]!);
    const steps = followRenames(recipe as Project, before, after, (name) => datasetSchema(datasets, name));
    if (editedAt !== undefined) stepsBeforeEdit.set(steps, { editedAt, steps: before });
    return steps;
  };
}
