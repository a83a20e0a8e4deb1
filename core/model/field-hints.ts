import { z } from 'zod';

/** What a form cannot tell from a schema's type. */
export interface FieldHint {
  /** What the value is, such as `column` or `expression`. A form may have a control of its own for it. */
  widget?: string;
  /** For an object of pairs that is checked by hand. */
  pairs?: { key: z.ZodType; value: z.ZodType };
}

/** Apart from zod's own registry, whose entries are copied into JSON Schemas. */
export const fieldHints = z.registry<object>();

/** A hint stays through `.min()`, `.refine()` and `.optional()`. */
export function hinted<Schema extends z.ZodType>(schema: Schema, hint: FieldHint): Schema {
  const copy = schema.check();
  fieldHints.add(copy, hint);
  return copy;
}
