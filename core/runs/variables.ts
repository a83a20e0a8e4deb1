import { convertValue, valueFromJson } from '../expression/value.ts';
import { Fault, invalidDefinition } from '../fault.ts';
import type { Json } from '../json.ts';
import type { Job } from '../model/job.ts';
import type { Variables } from '../workflow/state.ts';
import { checkVariableSize } from '../workflow/variables.ts';

export const variablesFromJson = (given: Record<string, Json> = {}): Variables =>
  Object.fromEntries(Object.entries(given).map(([name, json]) => [name, valueFromJson(json)]));

/** The job's own variables with `given` over them, each of its declared type. Throws for one that does not fit. */
export function startingVariables(job: Job, given: Variables = {}): Variables {
  const types = new Map(Object.entries(job.variableTypes ?? {}));
  const unset = Object.fromEntries([...types.keys()].map((name) => [name, null]));
  const values = Object.entries({ ...variablesFromJson({ ...unset, ...job.variables }), ...given });
  return Object.fromEntries(
    values.map(([name, value]) => {
      try {
        checkVariableSize(name, value);
        const type = types.get(name);
        return [name, type ? convertValue(value, type) : value];
      } catch (error) {
        throw error instanceof Fault
          ? invalidDefinition([{ path: ['variables', name], message: error.message }])
          : error;
      }
    }),
  );
}
