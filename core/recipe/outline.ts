import type { Project } from '../model/project.ts';
import { checkSteps } from './check-recipe.ts';
import { surroundingsOf } from './surroundings.ts';

// What can be said of a project from its text alone. Muted steps count for nothing.

const scopesOf = (project: Project) =>
  checkSteps(
    project.steps,
    undefined,
    surroundingsOf(project, () => undefined),
  ).map(({ scope }) => scope);

/** Every dataset that the project reads, each once, the base first. */
export const recipeInputs = (project: Project): string[] => [
  ...new Set([project.base, ...scopesOf(project).flatMap((scope) => [...scope.datasetsRead])]),
];

/** The names of the lenses, earliest first. */
export const recipeLenses = ({ steps }: Project): string[] =>
  steps.flatMap((step) => (step.type === 'lens' && !step.muted ? [step.name] : []));

/** What besides its inputs can change the project's output. */
export function recipeReads(project: Project): { variables: string[]; readsClock: boolean } {
  const scopes = scopesOf(project);
  return {
    variables: [...new Set(scopes.flatMap((scope) => [...scope.variablesRead]))],
    readsClock: scopes.some((scope) => scope.readsClock),
  };
}
