import { expect, test } from 'vitest';
import { quoteName as q } from '../../../core/expression/tree.ts';
import { checkRecipe } from '../../../core/recipe/check-recipe.ts';
import { followRenames } from '../../../core/recipe/follow-renames.ts';
import { namesIn, renameInStep } from '../../../core/recipe/step-columns.ts';
import { recipeStep } from '../../../core/recipe/step-rules.ts';
import { runSteps, tableOf } from '../../support/recipes.ts';
import { seededRandom } from '../../support/seeded-random.ts';

// A project whose later steps have followed a rename must give the rows that it gave before. Names come from a small
// pool, so that renamed columns often meet steps that make, bring or rename to the same name.

const seeds = Number(process.env.RENAME_SEEDS ?? 100);
const pool = ['x', 'y', 'z', 'x_2', 'item', 'p', 'a b', 'or', 'value'];

function randomTable(seed, columns, rowCount) {
  const { pick, below, chance } = seededRandom(seed);
  const cell = (column) => (column.endsWith(':integer') ? below(4) : pick(['p', 'q', ' P,q']));
  const row = () => columns.split(' ').map((column) => (chance(0.1) ? null : cell(column)));
  return tableOf(columns, Array.from({ length: rowCount }, row));
}
const tables = {
  base: randomTable(1, 'a b c i:integer j:integer k:integer', 14),
  other: randomTable(2, 'key a x i:integer', 4),
  more: randomTable(3, 'a i:integer extra', 3),
};
const schemaOf = (dataset) => tables[dataset].schema;
const check = (steps) => checkRecipe({ base: 'base', steps }, schemaOf);
const columnsAfter = (steps) => check(steps).schemas.at(-1) ?? tables.base.schema;

/** For each type of step, its fields. `t` picks a text column, `n` a number, `any` any column, and `made` a name. */
// biome-ignore format: one step a line
const makers = {
  append: ({ t, maybe }) => ({ dataset: 'more', columns: maybe({ [t()]: 'extra' }) }),
  'change-case': ({ t }) => ({ columns: [t()], to: 'upper' }),
  checks: ({ any, n }) => ({ checks: [{ notNull: [any()] }, { unique: [any()] }, { expression: `${q(n())} > 1` }].map((one) => ({ ...one, onFailure: 'warn' })) }),
  cluster: ({ t }) => ({ column: t(), merges: { p: 'x' } }),
  compute: ({ n, any, made, maybe }) => ({ column: maybe(any()) ?? made(), expression: maybe(`${q(n())} * 2 + ${q(n())}`) ?? `count(filter(list(1, 2, 3), ${maybe('x -> x') ?? '(item)'} > ${q(n())}))` }),
  deduplicate: ({ any }) => ({ by: [any(), any()] }),
  drop: ({ any }) => ({ columns: [any()] }),
  duplicate: ({ any, made }) => ({ column: any(), as: made() }),
  fill: ({ any }) => ({ columns: [any()], direction: 'down', by: [any()] }),
  filter: ({ n, t }) => ({ keep: `${q(n())} between 1 and 3 or ${q(t())} <> 'x'` }),
  group: ({ t, n, any, made }) => ({ by: [t(), any()], aggregates: { [any()]: `sum(${q(n())})`, [made()]: `max(${q(t())})` } }),
  join: ({ t, maybe }, key = t()) => ({ dataset: 'other', kind: maybe('full'), on: { [key]: 'key' }, ...maybe({ match: 'fuzzy', fuzzyKey: key }) }),
  lens: ({ unique }) => ({ name: unique() }),
  lookup: ({ t, maybe }, key = t()) => ({ dataset: 'other', on: { [key]: 'key' }, ...maybe({ match: 'fuzzy', fuzzyKey: key }) }),
  pivot: ({ t, n, any, made, maybe }) => ({ by: [t(), any()], column: t(), values: ['p', 'q'], aggregates: { [made()]: `sum(${q(n())})`, ...maybe({ rows: 'count()' }) } }),
  rename: ({ any, made, maybe }, one = any(), two = any()) => ({ columns: maybe({ [one]: two, [two]: one }) ?? { [one]: made() } }),
  reorder: ({ any }) => ({ columns: [any()], after: any() }),
  replace: ({ t }) => ({ columns: [t()], find: 'p', with: 'x' }),
  retype: ({ n }) => ({ columns: [n()], to: 'text' }),
  'row-number': ({ made }) => ({ column: made() }),
  sample: () => ({ first: 12 }),
  select: ({ t, n, any }) => ({ columns: [t(), n(), any(), any()] }),
  sort: ({ any }) => ({ by: [any(), { column: any(), descending: true }] }),
  split: ({ t, made, maybe }, column = t()) => ({ column, separator: ',', into: [maybe(column) ?? made(), made()], keepOriginal: maybe(true) }),
  trim: ({ t }) => ({ columns: [t()] }),
  unpivot: ({ t, n, made, maybe, unique }) => ({ ...(maybe({ keep: [t(), n()] }) ?? { columns: [n(), n()] }), nameColumn: unique(), valueColumn: maybe(made()) }),
  window: ({ n, any, made }) => ({ by: [any()], order: [any()], columns: { [n()]: `sum(${q(n())})`, [made()]: `lag(${q(any())})` } }),
};

function randomSteps({ pick, chance }) {
  const steps = [];
  while (steps.length < 7) {
    const columns = columnsAfter(steps);
    const ofType = (wanted) => () => pick(columns.filter(({ type }) => !wanted || type === wanted))?.name ?? 'none';
    const type = pick(Object.keys(makers));
    const fields = makers[type]({
      ...{ t: ofType('text'), n: ofType('integer'), any: ofType() },
      made: () => pick(pool),
      unique: () => `step${steps.length}`,
      maybe: (value) => (chance(0.5) ? value : undefined),
    });
    // An unpivot turns the names of columns into values, which a rename rightly changes.
    const drop = type === 'unpivot' ? [{ type: 'drop', columns: [fields.nameColumn] }] : [];
    const next = [JSON.parse(JSON.stringify({ type, ...fields })), ...drop];
    if (check([...steps, ...next]).issues.length === 0) steps.push(...next);
  }
  return steps;
}

/** Applies an edit to the steps, and expects the same rows from the steps that have followed it. */
async function followAndCompare(before, edited, rows) {
  const steps = followRenames({ base: 'base' }, before, edited, schemaOf);
  const story = [before, edited, steps].map((each) => each.map((step) => JSON.stringify(step)).join('\n')).join('\n\n');
  expect(check(steps).issues, story).toEqual([]);
  const result = await runSteps(steps, tables);
  expect(result.rows, story).toEqual(rows);
  return { steps, names: result.names };
}

test('there is a maker for every type of step', () => {
  expect(Object.keys(makers).sort()).toEqual(recipeStep.options.map(({ shape }) => shape.type.value).sort());
});

test('adding, editing, muting and removing a rename step leaves the rows as they were', async () => {
  for (let seed = 0; seed < seeds; seed++) {
    const random = seededRandom(`rename ${seed}`);
    const original = randomSteps(random);
    const { rows, names } = await runSteps(original, tables);
    const at = random.below(4);
    if (original[at - 1]?.type === 'unpivot') continue;
    const taken = columnsAfter(original.slice(0, at)).map(({ name }) => name);
    const [old, other] = [random.pick(taken), random.pick(taken)];
    const rename = (columns) => ({ type: 'rename', columns });

    const first = await followAndCompare(original, original.toSpliced(at, 0, rename({ [old]: 'New' })), rows);
    // Only the column changes its name, and with it those that a lookup had to name differently because of it.
    const changed = names.filter((name, index) => first.names[index] !== name);
    expect(changed.filter((name) => name !== old && !name.startsWith('other_') && !name.startsWith(`${old}_`))).toEqual(
      [],
    );

    const free = random.pick(pool.filter((name) => !taken.includes(name))) ?? 'Newer';
    const pairs = random.chance(0.3) ? { [old]: other, [other]: old } : { [old]: free };
    const { steps } = await followAndCompare(first.steps, first.steps.with(at, rename(pairs)), rows);
    await followAndCompare(steps, steps.with(at, { ...steps[at], muted: true }), rows);
    await followAndCompare(steps, steps.toSpliced(at, 1), rows);
  }
}, 120_000);

test('a new name for a column that a step makes leaves the rows as they were', async () => {
  for (let seed = 0; seed < seeds; seed++) {
    const random = seededRandom(`made ${seed}`);
    const original = randomSteps(random);
    const { rows } = await runSteps(original, tables);
    for (const [at, step] of original.entries()) {
      const inputs = columnsAfter(original.slice(0, at)).map(({ name }) => name);
      // A step that stops replacing a column adds one, which gives other rows.
      const old = random.pick([
        ...namesIn(step, 'add'),
        ...namesIn(step, 'write').filter((name) => !inputs.includes(name)),
      ]);
      const name = random.pick(pool.filter((each) => ![...inputs, ...namesIn(step, 'write', 'add')].includes(each)));
      if (!old || !name) continue;
      const change = (each) => (each === old ? name : each);
      const edited = original.with(at, renameInStep(step, { write: change, add: change }));
      if (check(edited.slice(0, at + 1)).issues.length === 0) await followAndCompare(original, edited, rows);
    }
  }
}, 120_000);
