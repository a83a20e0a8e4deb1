import type { z } from 'zod';
import type { Schema } from '../columns/column.ts';
import { Fault, type IssuePath, type ValidationIssue } from '../fault.ts';
import { parse } from '../model/parse.ts';
import { maxSteps, project } from '../model/project.ts';
import { checkRecipe } from './check-recipe.ts';
import { recipeInputs } from './project-usage.ts';
import { type RecipeStep, storedStep } from './step-rules.ts';
import type { SchemaLookup } from './step-scope.ts';

export interface DraftCheck {
  issues: ValidationIssue[];
  /** The columns of the base (starting) dataset, then the columns after each step. Null where they cannot be known. */
  schemas: (Schema | null)[];
  /** Input datasets that do not exist yet. This is allowed, but steps that read them are checked only at run time. */
  missingDatasets: string[];
}

function parseInto<Shape extends z.ZodType>(issues: ValidationIssue[], schema: Shape, input: unknown, base: IssuePath) {
  try {
    return parse(schema, input);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    issues.push(...error.details.issues!.map((issue) => ({ ...issue, path: [...base, ...issue.path] })));
    return undefined;
  }
}

const maxIssues = 200;
/** Keeps the response for a very wide project with very many steps within a request's memory. */
const maxFields = 100_000;

/** Checks a project that may be half written. The steps after a malformed step get no check of their columns. */
export function checkDraft(draft: Record<string, unknown>, schemaOf: SchemaLookup): DraftCheck {
  const issues: ValidationIssue[] = [];
  const rawSteps = Array.isArray(draft.steps) && draft.steps.length <= maxSteps ? draft.steps : [];
  const header = parseInto(issues, project, rawSteps.length > 0 ? { ...draft, steps: [] } : draft, []);
  const parsed = rawSteps.map((step, at) => parseInto(issues, storedStep, step, ['steps', at]));
  const schemas = new Array<Schema | null>(rawSteps.length + 1).fill(null);
  if (!header) return { issues: issues.slice(0, maxIssues), schemas, missingDatasets: [] };

  const malformed = parsed.indexOf(undefined);
  const validPart = { ...header, steps: parsed.slice(0, malformed < 0 ? undefined : malformed) as RecipeStep[] };
  const checked = checkRecipe(validPart, schemaOf);
  let fields = 0;
  for (const [at, schema] of [...[schemaOf(validPart.base), ...checked.schemas].entries()].reverse()) {
    fields += schema?.length ?? 0;
    if (schema && fields <= maxFields) schemas[at] = schema;
  }
  const missingDatasets = recipeInputs(validPart).filter((dataset) => !schemaOf(dataset));
  return { issues: [...checked.issues, ...issues].slice(0, maxIssues), schemas, missingDatasets };
}
