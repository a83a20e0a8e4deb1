import { columnMapper, type Renames } from './column-mapper.ts';
import { type RecipeStep, ruleOf } from './step-rules.ts';

/** Renames the columns that a step names. */
export const renameInStep = (step: RecipeStep, renames: Partial<Renames>) =>
  ruleOf(step).mapColumns(step, columnMapper(renames));

/** The names that a step uses in the given ways, in order. The names that it reads include variables. */
export function namesIn(step: RecipeStep, ...uses: (keyof Renames)[]): string[] {
  const names: string[] = [];
  const collect = (name: string) => {
    names.push(name);
    return name;
  };
  renameInStep(step, Object.fromEntries(uses.map((use) => [use, collect])));
  return names;
}
