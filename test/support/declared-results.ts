import { z } from 'zod';
import { resultFields } from '../../core/workflow/step-results.ts';

/** Returns how the result of a step in a run differs from what its rule declares. */
export function undeclaredResults(step, { state, result = {} }) {
  const { state: _, error: __, ...fields } = resultFields(step);
  const declared = z.strictObject(fields);
  // A step that did not succeed may lack any field, and a list of new versions is left out if there are none.
  const schema =
    state === 'success' ? declared.partial('versions' in fields ? { versions: true } : {}) : declared.partial();
  const { data, error } = schema.safeParse(result);
  if (error) return error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  // Parsing drops the nested fields that are not declared.
  return JSON.stringify(data).length === JSON.stringify(result).length ? [] : [`Not all of ${JSON.stringify(result)}`];
}
