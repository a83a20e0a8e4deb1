import type { Field, Schema } from '../columns/column.ts';
import type { Flaw } from '../fault.ts';

export type SchemaOf = (dataset: string) => Schema | undefined;

/**
 * What a step's rule may ask while it works out its output. Every question is recorded, and the plan reads only
 * the columns that were asked for. An answer of undefined means a flaw, or a schema that is not known yet.
 */
export class StepScope {
  readonly flaws: Flaw[] = [];
  readonly columnsRead = new Set<string>();
  readonly datasetsRead = new Set<string>();
  readonly variablesRead = new Set<string>();
  readsClock = false;

  constructor(
    /** The columns that reach the step. Passing them on does not count as reading them. */
    readonly input: Schema | undefined,
    private readonly schemaOf: SchemaOf,
  ) {}

  flaw(path: Flaw['path'], message: string): undefined {
    this.flaws.push({ path, message });
  }

  column(name: string, path: Flaw['path']): Field | undefined {
    this.columnsRead.add(name);
    return this.columnOf(this.input, name, path);
  }

  /** The named columns, each once; undefined unless all of them are there. */
  columns(names: string[], path: Flaw['path']): Field[] | undefined {
    const fields = names.map((name, at) =>
      names.indexOf(name) < at
        ? this.flaw([...path, at], `Column "${name}" is listed twice.`)
        : this.column(name, [...path, at]),
    );
    return fields.every((field) => field !== undefined) ? fields : undefined;
  }

  allColumns(): Schema | undefined {
    for (const { name } of this.input ?? []) this.columnsRead.add(name);
    return this.input;
  }

  dataset(name: string): Schema | undefined {
    this.datasetsRead.add(name);
    return this.schemaOf(name);
  }

  columnOf(schema: Schema | undefined, name: string, path: Flaw['path'], place = 'here'): Field | undefined {
    if (!schema) return undefined;
    const field = schema.find((candidate) => candidate.name === name);
    if (field) return field;
    const names = schema.map((candidate) => `"${candidate.name}"`);
    const listed = names.slice(0, 12).join(', ') + (names.length > 12 ? ', …' : '');
    return this.flaw(path, `There is no column "${name}" ${place}. The columns are ${listed}.`);
  }
}

/** The schema with `field` in place of the column of the same name, or else at the end. */
export function withField(schema: Schema, field: Field): Schema {
  const at = schema.findIndex(({ name }) => name === field.name);
  return at < 0 ? [...schema, field] : schema.with(at, field);
}
