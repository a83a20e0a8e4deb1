import { z } from 'zod';
import { recipeStep } from '../recipe/step-rules.ts';
import { description, name } from './name.ts';

export const project = z.strictObject({
  description: description.optional(),
  base: name,
  steps: z.array(recipeStep).max(500),
});
export type Project = z.infer<typeof project>;
