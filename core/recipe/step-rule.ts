import { z } from 'zod';
import type { Schema } from '../columns/column.ts';
import { maxSourceLength } from '../expression/limits.ts';
import { isObject } from '../json.ts';
import { withFieldHint } from '../model/field-hints.ts';
import { firstErrorMessage } from '../model/parse.ts';
import type { ColumnMapper } from './column-mapper.ts';
import type { StepScope } from './step-scope.ts';

/** One type of project step: its definition's schema, and its effect on columns. engine/steps processes the rows. */
export interface StepRule<Definition extends z.ZodType> {
  definition: Definition;
  /**
   * True when a row's output depends on that row alone (and on lookup datasets). Such steps run on each part (stored
   * file) of a dataset separately, so their results can be cached and published incrementally.
   */
  rowWise?(step: z.infer<Definition>): boolean;
  /** The schema after the step. Undefined if the input is unknown, the step is invalid, or columns depend on data. */
  output(step: z.infer<Definition>, scope: StepScope): Schema | undefined;
  /** Returns the step with every column name in it passed through `names`. Renames reach later steps through this. */
  mapColumns(step: z.infer<Definition>, names: ColumnMapper): z.infer<Definition>;
}

/** Declares a type of project step. It returns its argument, and only lets the compiler infer the type parameter. */
export const stepRule = <Definition extends z.ZodType>(rule: StepRule<Definition>) => rule;

// The schemas that step definitions are built from.
export const columnName = withFieldHint(z.string().min(1).max(1000), { widget: 'column' });
export const columnNames = withFieldHint(z.array(columnName).max(2000), { widget: 'columns' });
export const expressionText = withFieldHint(z.string().min(1).max(maxSourceLength), { widget: 'expression' });

/** A schema for a map from text to text. The object is passed through whole, as `z.record` drops a key `__proto__`. */
export const textMap = (key: z.ZodString, value: z.ZodString, max: number, keyNoun: string) =>
  withFieldHint(
    z
      .custom<Record<string, string>>(isObject, {
        error: `Write this as pairs of a ${keyNoun} and a text.`,
      })
      .superRefine((pairs, context) => {
        const entries = Object.entries(pairs);
        if (entries.length > max) {
          context.addIssue({ code: 'custom', message: `At most ${max.toLocaleString('en')} ${keyNoun}s fit here.` });
        }
        for (const [name, text] of entries) {
          const message = firstErrorMessage(key, name) ?? firstErrorMessage(value, text);
          if (message) context.addIssue({ code: 'custom', path: [name], message });
        }
      }),
    { pairs: { key, value } },
  );

export const byColumn = (value: z.ZodString) => textMap(columnName, value, 2000, 'column name');

/** A column's name alone sorts ascending. */
export const sortKeys = z
  .array(z.union([columnName, z.strictObject({ column: columnName, descending: z.boolean().optional() })]))
  .max(100);

export const normalizeSortKeys = (keys: z.infer<typeof sortKeys> = []) =>
  keys.map((key) => (typeof key === 'string' ? { column: key, descending: false } : { descending: false, ...key }));

/** The definition of one type of step, with the fields that every step has. */
export const stepSchema = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({
    type: z.literal(type),
    ...shape,
    /** A muted step stays in the project and does nothing. */
    muted: z.boolean().optional(),
    note: z.string().max(4000).optional(),
  });

/** What a value that cannot be converted does: `fail` (the default) stops the run, and `empty` makes it null. */
export const onError = z.enum(['fail', 'empty']).optional();

/** A cell as JSON shows it, but not null. */
export const cellValue = z.union([z.string().max(10_000), z.number(), z.boolean()]);
