import type { Schema } from '../columns/column.ts';
import { joinLayout } from './join-layout.ts';
import { namesIn } from './step-columns.ts';
import { type RecipeStep, ruleOf, type StepOfType } from './step-rules.ts';
import { type ProjectContext, StepScope } from './step-scope.ts';

// No column's name holds a control character, so an id that is built with one cannot collide with an original name.
const separator = '\u0000';
const madeId = (...parts: (string | number)[]) => parts.join(separator);

const asText = (name: string) => ({ name, type: 'text' as const });

/** The columns that a pivot makes from the data for one aggregate: any value, followed by `suffix`. */
interface PivotedColumns {
  idStart: string;
  suffix: string;
}

interface Tracking {
  /** Ids by name. The id of a base column is its original name. */
  ids: Map<string, string>;
  /** By id, the name that a lookup, join or append gave each column that it added. */
  addedAs: Map<string, string>;
  /** By id, the original names of columns that are known only because a rename step names them. */
  undeclared: Map<string, string>;
  pivoted: PivotedColumns[];
}

/** How an edit changed the names that a step makes. */
export interface MadeNames {
  /** By new name, the name before the edit. */
  earlier: Map<string, string>;
  /** The columns after the step, before the edit. */
  were: TrackedColumns;
}

/** The columns at one point of a project. Each has an id that stays the same when the column is renamed. */
export class TrackedColumns {
  constructor(
    readonly schema: Schema,
    private readonly context: ProjectContext,
    private readonly tracking: Tracking = {
      ids: new Map(schema.map(({ name }) => [name, name])),
      addedAs: new Map(),
      undeclared: new Map(),
      pivoted: [],
    },
  ) {}

  has = (name: string) => this.tracking.ids.has(name);
  addedAs = (id: string) => this.tracking.addedAs.get(id);
  isVariable = (name: string) => !this.has(name) && this.context.variable(name) !== undefined;
  /** The original name of a column that is known only from a rename. Undefined for other columns. */
  undeclaredName = (name: string) => this.tracking.undeclared.get(this.idOf(name));

  idOf(name: string): string {
    const { ids, pivoted } = this.tracking;
    if (ids.has(name) || this.isVariable(name)) return ids.get(name) ?? name;
    const group = pivoted.find(({ suffix }) => name.endsWith(suffix));
    return group ? group.idStart + name.slice(0, name.length - group.suffix.length) : name;
  }

  nameOf(id: string): string | undefined {
    const { ids, pivoted } = this.tracking;
    for (const [name, known] of ids) if (known === id) return name;
    const group = pivoted.find(({ idStart }) => id.startsWith(idStart));
    return group && id.slice(group.idStart.length) + group.suffix;
  }

  /** Whether a step that is given these columns has no validation issue. */
  accepts(step: RecipeStep): boolean {
    const scope = new StepScope(this.schema, this.context);
    ruleOf(step).output(step, scope);
    return scope.issues.length === 0;
  }

  /**
   * The columns after a step, which `key` identifies within the project. An invalid step only adds the columns that it
   * names, so that later steps can still be followed.
   */
  after(step: RecipeStep | undefined, key: number, made?: MadeNames): TrackedColumns {
    if (!step || step.muted) return this;
    const unknown = step.type === 'rename' ? Object.keys(step.columns).filter((name) => !this.has(name)) : [];
    const scope = new StepScope([...this.schema, ...unknown.map(asText)], this.context);
    const output = ruleOf(step).output(step, scope);
    if (step.type === 'pivot') return this.afterPivot(step, output, key, made);
    if (step.type === 'rename' && !output) return this;
    const newNames = new Set(namesIn(step, 'write', 'add').filter((name) => !this.has(name)));
    const schema = output ?? [...this.schema, ...[...newNames].map(asText)];

    const added = new Set(output && namesIn(step, 'add'));
    const idAfter = (name: string) => (this.has(name) && !added.has(name) ? this.idOf(name) : madeId(key, name));
    const ids = new Map(schema.map(({ name }) => [name, idAfter(name)]));
    const addedAs = new Map(this.tracking.addedAs);
    if (step.type === 'rename') for (const [old, name] of Object.entries(step.columns)) ids.set(name, this.idOf(old));
    else if (made) keepIds(ids, made, key);
    if (step.type === 'append') for (const [name, id] of ids) if (!this.has(name)) addedAs.set(id, name);
    if (output && (step.type === 'lookup' || step.type === 'join')) {
      for (const { from, field } of joinLayout(step, scope)!.brought) {
        ids.set(field.name, madeId(key, from));
        addedAs.set(madeId(key, from), field.name);
      }
    }
    const undeclared = new Map(this.tracking.undeclared);
    for (const name of unknown) undeclared.set(this.idOf(name), name);
    return new TrackedColumns(schema, this.context, { ...this.tracking, ids, addedAs, undeclared });
  }

  /** A pivot's columns are known by their value and aggregate, since their names depend on both. */
  private afterPivot(step: StepOfType<'pivot'>, output: Schema | undefined, key: number, made?: MadeNames) {
    const keys = this.schema.filter(({ name }) => step.by?.includes(name));
    const aggregates = Object.keys(step.aggregates);
    const groups = aggregates.map((name) => ({
      idStart: madeId(key, made?.earlier.get(name) ?? name, ''),
      suffix: aggregates.length > 1 ? `_${name}` : '',
    }));
    const ids = new Map(keys.map(({ name }) => [name, this.idOf(name)]));
    for (const [at, { name }] of (output ?? []).slice(keys.length).entries())
      ids.set(name, groups[at % groups.length]!.idStart + step.values![Math.floor(at / groups.length)]);
    const pivoted = output ? [] : groups.toSorted((a, b) => b.suffix.length - a.suffix.length);
    return new TrackedColumns(output ?? keys, this.context, { ...this.tracking, ids, pivoted });
  }
}

/** Gives each column that a step makes under a new name the id that it had under its earlier name. */
function keepIds(ids: Map<string, string>, { earlier, were }: MadeNames, key: number) {
  for (const [name, old] of earlier) {
    if (!ids.has(name) || !were.has(old)) continue;
    // An input column that the step used to replace is there again, but is not the one that later steps read.
    for (const [other, id] of ids) if (id === were.idOf(old)) ids.set(other, madeId(key, other, 'uncovered'));
    ids.set(name, were.idOf(old));
  }
}

/** The columns that reach each step. */
export function columnsBefore(steps: (RecipeStep | undefined)[], base: TrackedColumns, keyOf = (at: number) => at) {
  const reached = [base];
  for (const [at, step] of steps.entries()) reached.push(reached[at]!.after(step, keyOf(at)));
  return reached;
}
