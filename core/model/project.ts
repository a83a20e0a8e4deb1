import { z } from 'zod';
import { storedStep } from '../recipe/step-rules.ts';
import { description, name } from './name.ts';

export const maxSteps = 500;

export const project = z.strictObject({
  description: description.optional(),
  base: name,
  /** The variables that expressions may use, with default values that a run can override. */
  variables: z.record(z.string().min(1).max(120), z.json()).optional(),
  steps: z.array(storedStep).max(maxSteps),
});
export type Project = z.infer<typeof project>;
