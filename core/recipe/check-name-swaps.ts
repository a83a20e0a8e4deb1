import type { ValidationIssue } from '../fault.ts';
import type { Project } from '../model/project.ts';
import { namesIn } from './step-columns.ts';
import { type RecipeStep, stepLabel } from './step-rules.ts';
import { projectContext, type SchemaLookup } from './step-scope.ts';
import { columnsBefore, TrackedColumns } from './tracked-columns.ts';

/** A project, and the columns of its inputs, at one time. */
export interface ProjectState {
  project: Project;
  schemaOf: SchemaLookup;
}

const isSameKind = (a: RecipeStep, b: RecipeStep) =>
  a.type === b.type && ('dataset' in a && a.dataset) === ('dataset' in b && b.dataset);

/** For each step of `after`: the index in `before` of an equal step or, failing that, of a step of the same kind. */
function matchSteps(before: RecipeStep[], after: RecipeStep[]) {
  const texts = before.map((step) => JSON.stringify(step));
  const free = new Set(before.keys());
  const take = (fits: (place: number) => boolean) => {
    const place = [...free].find(fits);
    free.delete(place!);
    return place;
  };
  const equal = after.map((step) => JSON.stringify(step)).map((text) => take((place) => texts[place] === text));
  return equal.map((place, at) => place ?? take((other) => isSameKind(before[other]!, after[at]!)));
}

const baseColumns = ({ project, schemaOf }: ProjectState) =>
  new TrackedColumns(schemaOf(project.base) ?? [], projectContext(project, schemaOf));

/**
 * A lookup, join or append names the columns that it adds by which names are free. So an edit to an earlier step can
 * move a name to another column without making any step invalid. A column may also take a variable's name. This reports
 * the steps that would then read the wrong thing.
 * A user confirms the change by editing the step's note, or by making the step read the new name too.
 */
export function checkNameSwaps(before: ProjectState, after: ProjectState): ValidationIssue[] {
  const [earlier, { steps }] = [before.project.steps, after.project];
  if (!after.project.variables && !steps.some((step) => 'dataset' in step)) return [];
  const places = matchSteps(earlier, steps);
  const reachedBefore = columnsBefore(earlier, baseColumns(before));
  const reached = columnsBefore(steps, baseColumns(after), (at) => places[at] ?? earlier.length + at);
  return steps.flatMap((step, at) => {
    const [old, was, now] = [earlier[places[at]!], reachedBefore[places[at]!]!, reached[at]!];
    if (!old || step.muted || old.muted || old.note !== step.note) return [];
    const [readBefore, read] = [new Set(namesIn(old, 'read')), new Set(namesIn(step, 'read'))];
    const wasRenamed = (id: string) => was.addedAs(id) !== now.addedAs(id);
    return [...read].flatMap((name) => {
      if (readBefore.has(name) && was.isVariable(name) && now.has(name)) {
        const message =
          `${stepLabel(step, at)} would read the column "${name}" in place of the variable of that name. Give the ` +
          "column another name. If the column is meant, say so in the step's note.";
        return { path: ['steps', at], message };
      }
      const newName = readBefore.has(name) && now.has(name) ? now.nameOf(was.idOf(name)) : undefined;
      if (newName === undefined || newName === name || (read.has(newName) && !readBefore.has(newName))) return [];
      if (![was.idOf(name), now.idOf(name)].some(wasRenamed)) return [];
      const message =
        `${stepLabel(step, at)} would read another column: the one that it read as "${name}" is called "${newName}" ` +
        `now, and a lookup, join or append leaves "${name}" to a different one. Write "${newName}" in this step to keep its ` +
        "column. If the other column is meant, say so in the step's note.";
      return { path: ['steps', at], message };
    });
  });
}
