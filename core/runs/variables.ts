import { didYouMean } from '../expression/suggest.ts';
import { valueFromJson } from '../expression/value.ts';
import { Fault, invalidDefinition, type ValidationIssue } from '../fault.ts';
import type { Json } from '../json.ts';
import type { Job } from '../model/job.ts';
import { checkVariableSize } from '../workflow/limits.ts';
import type { Variables } from '../workflow/state.ts';
import { toDeclaredType } from '../workflow/variables.ts';

export const variablesFromJson = (overrides: Record<string, Json> = {}): Variables =>
  Object.fromEntries(Object.entries(overrides).map(([name, json]) => [name, valueFromJson(json)]));

/** Returns the job's variables with `overrides` applied, in their declared types. Throws if a conversion fails. */
export function startingVariables(job: Job, overrides: Variables = {}): Variables {
  const unset = Object.fromEntries(Object.keys(job.variableTypes ?? {}).map((name) => [name, null]));
  const values = Object.entries({ ...variablesFromJson({ ...unset, ...job.variables }), ...overrides });
  return Object.fromEntries(
    values.map(([name, value]) => {
      try {
        checkVariableSize(name, value);
        return [name, toDeclaredType(job.variableTypes, name, value)];
      } catch (error) {
        throw error instanceof Fault
          ? invalidDefinition([{ path: ['variables', name], message: error.message }])
          : error;
      }
    }),
  );
}

export const declaredVariables = (job: Job) => Object.keys({ ...job.variableTypes, ...job.variables });

/**
 * Checks the names of the variables that are given to a job. Scripts may read undeclared names, so only a likely typo
 * of a variable that gets no other value is an issue.
 */
export function misspeltVariables(job: Job, given: string[], inherited: string[] = []): ValidationIssue[] {
  const declared = declaredVariables(job);
  const omitted = declared.filter((name) => !given.includes(name) && !inherited.includes(name));
  return given.flatMap((name) => {
    const hint = !declared.includes(name) && didYouMean(name, omitted);
    return hint ? { path: ['variables', name], message: `The job has no such variable.${hint}` } : [];
  });
}

/** Validates the variables of a request to run a job. */
export function launchVariables(job: Job, json: Record<string, Json> = {}): Variables {
  const issues = misspeltVariables(job, Object.keys(json));
  if (issues.length > 0) throw invalidDefinition(issues);
  const given = variablesFromJson(json);
  startingVariables(job, given);
  return given;
}
