import { z } from 'zod';
import { checkWriteRules, loadRules } from './load-rules.ts';
import { description, name } from './name.ts';
import { parseOptions } from './parse-options.ts';

/** Files by name or pattern, or a database's table or query. */
export const importSource = z
  .strictObject({
    connection: name,
    path: z.string().min(1).max(2000).optional(),
    table: z.string().min(1).max(300).optional(),
    query: z.string().min(1).max(100_000).optional(),
  })
  .refine(
    ({ path, table, query }) => [path, table, query].filter((field) => field !== undefined).length <= 1,
    'Give only one of "path", "table" and "query".',
  );
export type ImportSource = z.infer<typeof importSource>;

export const importStep = z
  .strictObject({
    type: z.literal('import'),
    dataset: name,
    /** By default the source, with its parse options, of the latest manual import of `sourceOf`. */
    from: importSource.optional(),
    /** By default `dataset`. */
    sourceOf: name.optional(),
    parse: parseOptions.optional(),
    description: description.optional(),
    ...loadRules.shape,
  })
  .superRefine(checkWriteRules)
  .refine(({ from, sourceOf }) => !from || !sourceOf, {
    path: ['sourceOf'],
    error: 'Give "from" or "sourceOf", not both.',
  });
export type ImportStep = z.infer<typeof importStep>;
