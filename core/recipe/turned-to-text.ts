import type { Flaw } from '../fault.ts';
import { checkSteps } from './check-recipe.ts';
import { stepLabel } from './step-rules.ts';
import { surroundingsOf } from './surroundings.ts';
import type { ProjectState } from './swapped-columns.ts';

const checked = ({ project, schemaOf }: ProjectState) =>
  checkSteps(project.steps, schemaOf(project.base), surroundingsOf(project, schemaOf));

/**
 * The appends and unpivots that gave numbers or dates with the earlier inputs, and would turn them into text with the
 * later ones. Sorting and `max` would go on working, by the alphabet. Both states have the same steps.
 */
export function turnedToText(before: ProjectState, after: ProjectState): Flaw[] {
  const earlier = checked(before);
  return checked(after).flatMap(({ scope }, at) =>
    [...scope.textSources].flatMap(([column, source]) => {
      const type = earlier[at]!.output?.find(({ name }) => name === column)?.type ?? 'text';
      if (type === 'text') return [];
      const message =
        `${stepLabel(after.project.steps[at]!, at)} would turn the ${type} values of "${column}" into text, because ` +
        `${source} holds values of another type. Give that column the type ${type} where it is loaded, or leave it out. ` +
        'If text is meant, say so in the step\'s "note".';
      return { path: ['steps', at], message };
    }),
  );
}
