import { z } from 'zod';
import { type FormatOptions, formatOptions } from './format-options.ts';
import { checkWriteRules, writeRules } from './load-rules.ts';
import { name } from './name.ts';
import { tableName } from './source.ts';

/** A file, or a database table whose rows are replaced unless `write` says how to merge with them. */
export const exportTarget = z
  .strictObject({
    connection: name,
    path: z
      .string()
      .min(1)
      .max(1000)
      .refine((path) => !/(^|\/)\.\.?(\/|$)/.test(path), 'A path cannot have "." or ".." as a folder.')
      .optional(),
    table: tableName.optional(),
    /** Adds the run's start time to the name, so that no run overwrites another's export. */
    uniqueName: z.boolean().optional(),
    ...formatOptions.shape,
    ...writeRules.shape,
  })
  .superRefine((target, context) => {
    if ((target.path === undefined) === (target.table === undefined)) {
      context.addIssue({ code: 'custom', path: ['path'], message: 'Give either the path of a file or a table.' });
      return;
    }
    const [inapplicable, other] = target.table ? [formatOptions, 'a file'] : [writeRules, 'a table'];
    for (const field of Object.keys(inapplicable.shape).filter((key) => key in target)) {
      context.addIssue({ code: 'custom', path: [field], message: `This field applies only to an export to ${other}.` });
    }
    if (target.table) checkWriteRules(target, context);
  });
export type ExportTarget = z.infer<typeof exportTarget>;

/** What a run records of one export. Earlier releases recorded only the place, `rowCount`, `size` and `messages`. */
export interface ExportResult extends Pick<ExportTarget, 'connection' | 'path' | 'table'> {
  rowCount?: number;
  size?: number;
  etag?: string;
  dataset?: string;
  version?: number;
  options?: FormatOptions;
  messages?: string[];
  /** Nothing was written, because a newer version was already there. */
  superseded?: boolean;
}

/** Returns the path or table to write. A unique name has the run's start, as in `sales_20270103_070000_000.csv`. */
export function exportName({ path, table, uniqueName }: ExportTarget, startedAt: number): string {
  if (!uniqueName) return path ?? table!;
  const stamp = `_${new Date(startedAt).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '_')}`;
  return path ? path.replace(/(?<=[^/])(\.[^./]+)?(\.gz)?$/i, `${stamp}$&`) : table!.replace(/"?$/, `${stamp}$&`);
}
