import type { z } from 'zod';
import { type Flaw, invalidDefinition } from '../fault.ts';
import { plainWords } from './plain-words.ts';

/** How far a value's outline is from an alternative's: unknown fields count, and another type outweighs them all. */
function misfit(issues: z.core.$ZodIssue[]): number {
  let distance = 0;
  for (const issue of issues.filter(({ path }) => path.length === 0)) {
    if (issue.code === 'unrecognized_keys') distance += issue.keys.length;
    else if (issue.code === 'invalid_type' || issue.code === 'invalid_value') distance += 1e6;
    else if (issue.code === 'invalid_union' && issue.errors.length > 0)
      distance += Math.min(...issue.errors.map(misfit));
  }
  return distance;
}

function flawsOf(issue: z.core.$ZodIssue, prefix: Flaw['path']): Flaw[] {
  const path = [...prefix, ...(issue.path as Flaw['path'])];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...path, key], message: 'This field is not known here.' }));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => flawsOf(inner, path));
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The author meant the alternative whose shape fits best and, among equals, the one with the fewest complaints.
    const [meant] = issue.errors.toSorted((a, b) => misfit(a) - misfit(b) || a.length - b.length);
    return meant!.flatMap((inner) => flawsOf(inner, path));
  }
  return [{ path, message: issue.message }];
}

const deepestNesting = 64;

/** Schemas recurse, so depth is checked before they see the input. */
export function nestsTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= deepestNesting || Object.values(value).some((inner) => nestsTooDeep(inner, depth + 1));
}

/** Parses input from outside, or throws a fault that gives the path of everything wrong with it. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  if (nestsTooDeep(input))
    throw invalidDefinition([{ path: [], message: `The input nests more than ${deepestNesting} levels deep.` }]);
  const parsed = schema.safeParse(input, { error: plainWords });
  if (parsed.success) return parsed.data;
  throw invalidDefinition(parsed.error.issues.flatMap((issue) => flawsOf(issue, [])));
}

/** The first thing wrong with a single value, if anything is. */
export const refusalOf = (schema: z.ZodType, input: unknown) =>
  schema.safeParse(input, { error: plainWords }).error?.issues[0]?.message;
