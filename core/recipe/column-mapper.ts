import { renameInExpression } from '../expression/rename.ts';

type Rename = (name: string) => string;

/** New names for the columns that a step names, by what the step does with each. */
export interface Renames {
  /** An input column that the step reads, or changes in place. */
  read: Rename;
  /** A column that the step computes, which replaces an input column of that name if there is one. */
  write: Rename;
  /** A column that the step makes, which is never the same column as an input of that name. */
  add: Rename;
}

type Pairs = Record<string, string>;

export const same: Rename = (name) => name;

export const mapPairs = (pairs: Pairs, key: Rename, value: Rename) =>
  Object.fromEntries(Object.entries(pairs).map(([name, text]) => [key(name), value(text)]));

/** Returns a copy of the step with each function in `changes` applied to its field, if the field is set. */
export function mapFields<Step extends object>(
  step: Step,
  changes: { [Key in keyof Step]?: (value: NonNullable<Step[Key]>) => Step[Key] },
): Step {
  const copy = { ...step };
  for (const key of Object.keys(changes) as (keyof Step)[]) {
    if (step[key] !== undefined) copy[key] = changes[key]!(step[key]!);
  }
  return copy;
}

/** Extends `Renames` to the kinds of field that steps have. */
export function columnMapper({ read = same, write = same, add = same }: Partial<Renames>) {
  const formula = (source: string) => renameInExpression(source, read);
  return {
    ...{ read, write, add, formula },
    list: (names: string[]) => names.map((name) => read(name)),
    /** A map whose keys are input columns. */
    keys: (pairs: Pairs) => mapPairs(pairs, read, same),
    aggregates: (pairs: Pairs) => mapPairs(pairs, add, formula),
    order: <Key extends { column: string }>(sortKeys: (string | Key)[]) =>
      sortKeys.map((key) => (typeof key === 'string' ? read(key) : { ...key, column: read(key.column) })),
  };
}

export type ColumnMapper = ReturnType<typeof columnMapper>;

/** `mapColumns` for a step that names columns only in a list, `columns`. */
export const mapColumnList = <Step extends { columns?: string[] }>(step: Step, { list }: ColumnMapper): Step =>
  step.columns ? { ...step, columns: list(step.columns) } : step;
