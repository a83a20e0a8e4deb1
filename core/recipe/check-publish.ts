import { didYouMean } from '../expression/suggest.ts';
import type { ValidationIssue } from '../fault.ts';
import { effectiveMode, type LoadRules } from '../model/load-rules.ts';
import type { Project } from '../model/project.ts';
import { type ActiveLens, activeLenses, type PublishStep } from '../workflow/steps/publish.ts';
import { type CheckedStep, checkFromBase } from './check-recipe.ts';
import { countStepsForLens, lensInputs, recipeInputs, recipeLenses } from './project-usage.ts';
import { isRowWise, type RecipeStep, stepLabel } from './step-rules.ts';
import type { SchemaLookup } from './step-scope.ts';
import { comparesRowCount, isBesideLastLens } from './steps/checks.ts';

/** Whether the steps run separately on each partition of the base dataset: a day if its rows have days, else a file. */
export function runsByPartition(rules: LoadRules): boolean {
  const mode = effectiveMode(rules);
  return mode.startsWith('add-new') || (mode === 'replace-date-range' && rules.dateColumn === undefined);
}

/** Whether a column of the base dataset reaches the end of the steps unchanged. */
export function passesThrough(name: string | undefined, checked: CheckedStep[]): boolean {
  const field = checked[0]!.scope.input?.find((candidate) => candidate.name === name);
  return field !== undefined && checked.at(-1)!.output?.includes(field) === true;
}

/** Returns an error message if running the steps per partition would produce different rows from one whole run. */
export function partitionError(rules: LoadRules, steps: RecipeStep[], checked: CheckedStep[]): string | undefined {
  const { dateColumn } = rules;
  const [base, output] = [checked[0]!.scope.input, checked.at(-1)!.output];
  const isDate = base?.some(({ name, type }) => name === dateColumn && type === 'date');
  const hasDays = dateColumn !== undefined && (!output || (isDate && passesThrough(dateColumn, checked)));
  const keepsDaysApart = (step: RecipeStep) =>
    (step.type === 'group' || step.type === 'deduplicate' || step.type === 'window') && step.by?.includes(dateColumn!);
  const at = steps.findIndex((step) => !isRowWise(step) && !(hasDays && keepsDaysApart(step)));
  if (at < 0) return undefined;
  return (
    `The mode ${effectiveMode(rules)} runs the project on each day or file by itself, but ` +
    `${stepLabel(steps[at]!, at).toLowerCase()} needs rows from several. Use drop-and-replace, which recomputes ` +
    'only what changed, or set dateColumn to a date column of the base that such steps group by.'
  );
}

/** Whether a publish keeps no earlier rows, so that the dataset's size is the row count of the last run. */
export const replacesAllRows = (rules: LoadRules) => effectiveMode(rules) === 'drop-and-replace' && !rules.write;

function rowCountError(rules: LoadRules, steps: RecipeStep[]): string | undefined {
  const active = steps.filter(({ muted }) => !muted);
  const checksLensRowCount = active.some(
    (step, at) => comparesRowCount(step) && isBesideLastLens(active.slice(at + 1)),
  );
  if (!checksLensRowCount || replacesAllRows(rules)) return undefined;
  return 'A check compares the row count with the last version, which works only where a publish replaces all rows.';
}

function lensIssues(
  { lens, at, rules, dataset }: ActiveLens,
  project: Project,
  schemaOf: SchemaLookup,
): ValidationIssue[] {
  const issue = (field: string, message: string): ValidationIssue[] => [{ path: ['lenses', at, field], message }];
  const steps = project.steps.slice(0, countStepsForLens(project, lens));
  if (steps.length === 0) return issue('lens', noSuchLens(project, lens));
  const checked = checkFromBase({ ...project, steps }, schemaOf);
  const schema = checked.at(-1)!.output;
  const modeError = rowCountError(rules, steps) || (runsByPartition(rules) && partitionError(rules, steps, checked));
  const missing = (field: 'dateColumn' | 'identifiers') =>
    [rules[field] ?? []]
      .flat()
      .filter((name) => schema?.every((column) => column.name !== name))
      .flatMap((name) => issue(field, `The lens "${lens}" has no column named "${name}", which "${dataset}" needs.`));
  return [...(modeError ? issue('mode', modeError) : []), ...missing('dateColumn'), ...missing('identifiers')];
}

export const noSuchLens = (project: Project, lens: string) =>
  `The project has no lens named "${lens}".${didYouMean(lens, recipeLenses(project))}`;

/** Rejects publishing a lens (a named output of a project) to one of its inputs, which the next run would then read. */
export function ownInputIssues(step: PublishStep, project: Project): ValidationIssue[] {
  const lenses = activeLenses(step);
  const inputs = new Set(lenses.flatMap(({ lens }) => lensInputs(project, lens)));
  return lenses
    .filter(({ dataset }) => inputs.has(dataset))
    .map(({ at, lens, dataset }) => ({
      path: ['lenses', at, 'dataset'],
      message:
        `The lens "${lens}" cannot be published as "${dataset}", which the project "${step.project}" reads: ` +
        'each run would apply the steps to the result of the last. Publish it under another name.',
    }));
}

/** Validates a publish step against its project. The issues' paths start at the step. */
export function checkPublish(step: PublishStep, project: Project, schemaOf: SchemaLookup): ValidationIssue[] {
  const inputs = recipeInputs(project);
  const unknownInputs = Object.keys(step.inputs ?? {}).filter((dataset) => !inputs.includes(dataset));
  return [
    ...unknownInputs.map((dataset) => ({
      path: ['inputs', dataset],
      message: `The project does not read "${dataset}".${didYouMean(dataset, inputs)}`,
    })),
    ...ownInputIssues(step, project),
    ...activeLenses(step).flatMap((lens) => lensIssues(lens, project, schemaOf)),
  ];
}
