import { sameJson } from '../json.ts';
import type { Project } from '../model/project.ts';
import { namesIn, renameInStep } from './step-columns.ts';
import { type RecipeStep, recipeStep, type StepOfType } from './step-rules.ts';
import { projectContext, type SchemaLookup } from './step-scope.ts';
import { appendTargets } from './steps/append.ts';
import { columnsBefore, TrackedColumns } from './tracked-columns.ts';

/** For each step of `after`, its index in `before` (none for a new step), and whether it is the same object. */
function matchSteps(before: unknown[], after: unknown[]) {
  const free = new Set(before.keys());
  const take = (place: number | undefined) => (free.delete(place!) ? place : undefined);
  const same = after.map((step) => take([...free].find((place) => before[place] === step)));
  return same.map((place, at) =>
    place === undefined ? { place: before.length === after.length ? take(at) : undefined } : { place, isSame: true },
  );
}

/** An append pairs columns by name, so a renamed column needs an explicit pair to still receive the same values. */
function keepAppendPairs(
  step: StepOfType<'append'>,
  was: TrackedColumns,
  now: TrackedColumns,
  schemaOf: SchemaLookup,
): StepOfType<'append'> {
  const theirs = schemaOf(step.dataset) ?? [];
  const pairs = new Map(Object.entries(step.columns ?? {}));
  for (const [source, target] of appendTargets(was.schema, theirs, step.columns)) {
    const name = was.has(target) ? now.nameOf(was.idOf(target)) : undefined;
    if (name === undefined || name === target) continue;
    if (pairs.get(target) === source) pairs.delete(target);
    if (name !== source) pairs.set(name, source);
  }
  const { columns: _, ...rest } = step;
  return pairs.size > 0 ? { ...rest, columns: Object.fromEntries(pairs) } : rest;
}

/** Rewrites a step that read the columns `was` so that it does the same with the columns `now`. */
function follow(step: RecipeStep, was: TrackedColumns, now: TrackedColumns, schemaOf: SchemaLookup) {
  if (step.type === 'append') return keepAppendPairs(step, was, now, schemaOf);
  const read = (name: string) => now.nameOf(was.idOf(name)) ?? was.undeclaredName(name) ?? name;
  const ownNames = namesIn(step, 'write', 'add');
  /** A column that the step makes gets another name if an input column has been renamed to its name. */
  const giveWay = (name: string) => {
    if (!now.has(name) || (was.nameOf(now.idOf(name)) ?? name) === name) return name;
    let copy = 2;
    while (now.has(`${name}_${copy}`) || ownNames.includes(`${name}_${copy}`)) copy++;
    return `${name}_${copy}`;
  };
  const write = (name: string) => (was.has(name) ? read(name) : giveWay(name));
  const followed = renameInStep(step, { read, write });
  // An added column may share its name with an input that the step consumes, so it gives way only where it must.
  return now.accepts(followed) || !was.accepts(step) ? followed : renameInStep(step, { read, write, add: giveWay });
}

/** The steps of a draft may hold anything. One whose fields have the wrong shape stays as it is. */
function followUnfinished(step: unknown, was: TrackedColumns, now: TrackedColumns) {
  try {
    return renameInStep(step as RecipeStep, { read: (name) => name && (now.nameOf(was.idOf(name)) ?? name) });
  } catch {
    return step;
  }
}

/** The names of the columns that a step makes. Undefined for a step that is unfinished. */
export function namesMadeBy(step: unknown): string[] | undefined {
  const parsed = recipeStep.safeParse(step).data;
  return parsed && namesIn(parsed, 'write', 'add');
}

/** Pairs the names that a step makes, new with old. In a step that the user edited, names may also move, come or go. */
function pairMadeNames(old: RecipeStep, step: RecipeStep, isRewritten = false): Map<string, string> {
  const [earlier, names] = [namesIn(old, 'write', 'add'), namesIn(step, 'write', 'add')];
  if (old.type !== step.type || earlier.length !== names.length) return new Map();
  const isRenamed = (name: string, was: string) =>
    isRewritten ? name !== was : !earlier.includes(name) && !names.includes(was);
  return new Map(names.flatMap((name, at) => (isRenamed(name, earlier[at]!) ? [[name, earlier[at]!]] : [])));
}

/**
 * Updates later steps after an edit that changes a column's name: a rename step that was added, changed, moved, muted
 * or removed, or a new name for a column that a step makes. Each step that the edit left alone (the same object) keeps
 * reading the same columns, by their new names. Steps may be half written.
 */
export function followRenames<Step>(
  project: Pick<Project, 'base' | 'variables'>,
  before: Step[],
  after: Step[],
  schemaOf: SchemaLookup,
): Step[] {
  const parse = (step: unknown) => recipeStep.safeParse(step).data;
  const base = new TrackedColumns(schemaOf(project.base) ?? [], projectContext(project, schemaOf));
  const earlierSteps = before.map(parse);
  const reached = columnsBefore(earlierSteps, base);
  let columns = base;
  return matchSteps(before, after).map(({ place, isSame }, at) => {
    const [old, was] = [earlierSteps[place!], reached[place!]!];
    const step = isSame ? old : parse(after[at]);
    if (!step) {
      const followed = isSame ? followUnfinished(after[at], was, columns) : after[at];
      return sameJson(followed, after[at]) ? after[at]! : (followed as Step);
    }
    const followed = isSame ? follow(step, was, columns, schemaOf) : step;
    const made = old && { earlier: pairMadeNames(old, followed, isSame), were: reached[place! + 1]! };
    columns = columns.after(followed, place ?? before.length + at, made);
    return JSON.stringify(parse(followed)) === JSON.stringify(step) ? after[at]! : (followed as Step);
  });
}
