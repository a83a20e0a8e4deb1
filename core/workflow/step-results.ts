import { z } from 'zod';
import type { Json, JsonObject } from '../json.ts';
import type { Step } from '../model/step.ts';
import { stepWrites } from '../runs/references.ts';
import { type DatasetSize, datasetTotals, statusFields, writtenFields } from './result-fields.ts';
import { ruleForStep } from './step-rules.ts';

/** The schema of each field of an object, by name. */
export type Fields = Record<string, z.ZodType>;

/** Returns the fields that later steps can read as `steps.NAME.FIELD`. */
export function resultFields(step: Step): Fields {
  const rule = ruleForStep(step);
  const { shape } = rule.result;
  const own = (rule.resultNames?.(step) ?? Object.keys(shape)).map((name) => [name, shape[name]]);
  return { ...(stepWrites(step).length > 0 && writtenFields.shape), ...Object.fromEntries(own), ...statusFields.shape };
}

function emptyValues(fields: Fields): JsonObject {
  const empty: JsonObject = {};
  for (const [name, schema] of Object.entries(fields)) {
    if (schema instanceof z.ZodNumber) empty[name] = 0;
    else if (schema instanceof z.ZodDefault) empty[name] = schema.parse(undefined) as Json;
    else if ((schema instanceof z.ZodOptional ? schema.unwrap() : schema) instanceof z.ZodArray) empty[name] = [];
    else if (schema instanceof z.ZodObject) empty[name] = emptyValues(schema.shape);
  }
  return empty;
}

const blanks = new WeakMap<Step, { empty: JsonObject; datasets: string[] }>();

/**
 * Fills in what a step did not report, because it was skipped, failed or had nothing to do. A count is then 0 and a
 * list is empty. Null would be neither equal to 0 nor greater, and would send a branch down its last case.
 */
export function completeResult(
  step: Step,
  result: JsonObject = {},
  latest: (dataset: string) => DatasetSize | undefined,
): JsonObject {
  if (!blanks.has(step))
    blanks.set(step, { empty: emptyValues(resultFields(step)), datasets: stepWrites(step).map(({ name }) => name) });
  const { empty, datasets } = blanks.get(step)!;
  const lacksTotals = datasets.length > 0 && result.rowCount === undefined;
  return { ...empty, ...(lacksTotals && datasetTotals(datasets, latest)), ...result };
}
