import { z } from 'zod';
import { columnName } from './name.ts';

export const processModes = [
  'drop-and-replace',
  'replace-date-range',
  'add-new-and-replace-modified',
  'add-new-only',
  'keep',
] as const;
export type ProcessMode = (typeof processModes)[number];

export const writeStrategies = ['upsert', 'insert-when-not-matched', 'insert-all'] as const;
export type WriteStrategy = (typeof writeStrategies)[number];

/** The rules for merging new rows with the existing rows of a dataset or a database table. */
export const writeRules = z.strictObject({
  write: z.enum(writeStrategies).optional(),
  /** The key columns, which identify a row. */
  identifiers: z.array(columnName).min(1).max(100).optional(),
});
export type WriteRules = z.infer<typeof writeRules>;

/** The rules for loading a dataset. Spread `.shape` into a step, and refine the step with `checkWriteRules`. */
export const loadRules = z.strictObject({
  mode: z.enum(processModes).optional(),
  ...writeRules.shape,
  /** The date or timestamp column that determines the day of each row. */
  dateColumn: columnName.optional(),
  /** Lets a `drop-and-replace` leave the dataset without rows. */
  allowEmpty: z.boolean().optional(),
});
export type LoadRules = z.infer<typeof loadRules>;

const percentage = /^(100|\d\d?(\.\d+)?)%$/;
const countOrPercent = 'Give a number of rows, or a share such as 1%.';

/** The most rejected rows that a load tolerates, as a count or as a percentage of the rows read. */
export const maxRejected = z.union([z.int().min(0), z.string().regex(percentage, countOrPercent)], countOrPercent);
export type MaxRejected = z.infer<typeof maxRejected>;

/** The rules for a load that reads external rows, and so may reject some. */
export const importRules = loadRules.extend({ maxRejected: maxRejected.optional() });
export type ImportRules = z.infer<typeof importRules>;

/** What an import does with files whose rows a manual upload replaced. The upload may contain the same rows. */
export const afterUpload = z.enum(['replace', 'count-as-loaded', 'add']);
export type AfterUpload = z.infer<typeof afterUpload>;

export const effectiveMode = ({ mode, write }: LoadRules): ProcessMode => mode ?? (write ? 'keep' : 'drop-and-replace');

export const matchesByIdentifiers = (write?: WriteStrategy) =>
  write === 'upsert' || write === 'insert-when-not-matched';

export function checkWriteRules({ write, identifiers }: WriteRules, context: z.RefinementCtx): void {
  if (matchesByIdentifiers(write) && !identifiers) {
    const message = `The strategy ${write} needs identifiers: the columns that tell one row from another.`;
    context.addIssue({ code: 'custom', path: ['identifiers'], message });
  } else if (identifiers && !write) {
    const message =
      'Say what to do with rows that have the same identifiers: choose the strategy upsert or insert-when-not-matched.';
    context.addIssue({ code: 'custom', path: ['write'], message });
  }
}
