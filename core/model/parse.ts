import type { z } from 'zod';
import { type Flaw, invalidDefinition } from '../fault.ts';

function flawsOf(issue: z.core.$ZodIssue, prefix: Flaw['path']): Flaw[] {
  const path = [...prefix, ...(issue.path as Flaw['path'])];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...path, key], message: 'This field is not known here.' }));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => flawsOf(inner, path));
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The alternative with the fewest complaints is the one that the author meant.
    const alternatives = issue.errors.map((issues) => issues.flatMap((inner) => flawsOf(inner, path)));
    return alternatives.reduce((best, next) => (next.length < best.length ? next : best));
  }
  return [{ path, message: issue.message }];
}

/** Parses input from outside, or throws a fault that gives the path of everything wrong with it. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, {
    error: (issue) =>
      issue.code === 'invalid_type' && issue.input === undefined ? 'This field is required.' : undefined,
  });
  if (parsed.success) return parsed.data;
  throw invalidDefinition(parsed.error.issues.flatMap((issue) => flawsOf(issue, [])));
}
