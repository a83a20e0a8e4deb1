import { describe, expect, test } from 'vitest';
import { describeIssue } from '../../../core/fault.ts';
import { parse } from '../../../core/model/parse.ts';
import { project } from '../../../core/model/project.ts';
import { checkPublish } from '../../../core/recipe/check-publish.ts';
import { checkRecipe } from '../../../core/recipe/check-recipe.ts';
import { recipeInputs, recipeLenses, recipeReads } from '../../../core/recipe/project-usage.ts';
import { schemaDifference } from '../../../core/recipe/schema-difference.ts';
import { publishStep } from '../../../core/workflow/steps/publish.ts';
import { schemaOf } from '../../support/library.ts';

const schemas = new Map([
  ['orders', schemaOf('day:date shop:integer status price:decimal:2')],
  ['shops', schemaOf('id:integer town opened:date')],
]);
const parseProject = (steps, more) => parse(project, { base: 'orders', steps, ...more });
const check = (steps, more) => checkRecipe(parseProject(steps, more), (dataset) => schemas.get(dataset));
const issueTexts = (steps, more) => check(steps, more).issues.map(describeIssue);
const lens = (name) => ({ type: 'lens', name });
const grouped = (aggregates, by = ['shop']) => ({ type: 'group', by, aggregates });

describe('on save', () => {
  test.each([
    [
      { type: 'filter', keep: 'price > 1 and statsu = 1' },
      'keep at character 15: There is no column named "statsu". Did you mean status?',
    ],
    [{ type: 'filter', keep: 'price' }, 'keep at character 1: A condition must be true or false'],
    [{ type: 'compute', column: 'x', expression: 'price * status' }, 'expression at character'],
    [{ type: 'select', columns: ['day', 'day'] }, 'columns[1]: Column "day" is listed twice.'],
    [{ type: 'sort', by: ['Price'] }, 'by[0]: There is no column named "Price". Did you mean "price"?'],
    [{ type: 'lookup', dataset: 'shops', on: { shop: 'key' } }, 'on.shop: There is no column named "key" in "shops".'],
    [
      { type: 'join', dataset: 'shops', on: { shop: 'opened' } },
      'on.shop: "shop" is integer, but "opened" in "shops" is date.',
    ],
    [{ type: 'join', dataset: 'shops' }, 'on: Name at least one pair of key columns.'],
    [{ type: 'join', kind: 'cross', dataset: 'shops', on: { shop: 'id' } }, 'on: A cross join has no keys.'],
    [
      { type: 'append', dataset: 'shops', columns: { shop: 'id', price: 'id' } },
      'columns.price: "id" is already paired',
    ],
    [grouped({ x: '1 + sum(status)' }), 'aggregates.x at character 9: sum() needs numbers, and this is of type text.'],
    [grouped({ x: 'count() * price' }), 'aggregates.x at character 11: A group has many values of "price".'],
    [grouped({ x: 'sum(max(price))' }), 'aggregates.x at character 5: This cannot go inside sum().'],
    [grouped({ x: 'summ(1)' }), 'aggregates.x at character 1: There is no function named "summ".'],
    [grouped({ shop: 'count()' }), 'aggregates.shop: "shop" is already a column'],
    [{ type: 'window', columns: { x: 'rank()' } }, 'columns.x at character 1: rank() needs an order'],
    [{ type: 'window', columns: { x: 'lag(price, shop)' } }, 'columns.x at character 1: Write lag(column) or'],
    [
      { type: 'window', order: ['day'], columns: { x: 'median(price)' } },
      'columns.x at character 1: median() works only over the whole group (`over: all`).',
    ],
    [lens('first'), 'name: Another lens is already named "first".'],
  ])('%j is reported once, with its step and position', (step, issue) => {
    expect(issueTexts([lens('first'), step])).toEqual([expect.stringContaining(`steps[1].${issue}`)]);
  });

  test('each step and lens has its schema', () => {
    const steps = [
      { type: 'lookup', dataset: 'shops', on: { shop: 'id' } },
      grouped({ total: 'sum(price)', mean: 'avg(price)' }, ['town']),
      lens('out'),
    ];
    const { issues, schemas: after, lenses } = check(steps);
    expect([issues, after[0].length]).toEqual([[], 6]);
    expect(lenses.get('out')).toEqual(schemaOf('town total:decimal:2 mean:number'));
  });

  test('a dataset that does not exist yet is allowed, and what can be checked still is', () => {
    const steps = [
      { type: 'lookup', dataset: 'later', on: { shop: 'id' } },
      grouped({ x: 'round(sum(a * b) / count(), 2)' }),
      lens('out'),
    ];
    expect(check(steps)).toMatchObject({ issues: [], lenses: new Map([['out', undefined]]) });
    expect(
      issueTexts(
        [
          { type: 'filter', keep: 'uper(a) = (' },
          { type: 'compute', column: 'b', expression: 'uper(a)' },
        ],
        { base: 'later' },
      ),
    ).toHaveLength(2);
  });

  test('a variable must be declared', () => {
    const steps = [{ type: 'filter', keep: 'status = wanted and day >= dateRange.from' }];
    expect(issueTexts(steps)).toHaveLength(1);
    expect(issueTexts(steps, { variables: { wanted: 'open' } })).toEqual([]);
  });
});

test('a project says which datasets, lenses and variables it uses, leaving out muted steps', () => {
  const steps = [
    { type: 'append', dataset: 'old', muted: true },
    { type: 'join', dataset: 'shops', on: { shop: 'id' } },
    { type: 'append', dataset: 'orders' },
    { ...lens('off'), muted: true },
    grouped({ x: 'sum(price * rate)' }),
    lens('out'),
  ];
  const saved = parseProject(steps, { variables: { rate: 2, unused: 1 } });
  expect([recipeInputs(saved), recipeLenses(saved)]).toEqual([['orders', 'shops'], ['out']]);
  expect(recipeReads(saved)).toEqual({ variables: ['rate'], readsClock: false });
  expect(recipeReads(parseProject([grouped({ x: 'max(day) < today()' })])).readsClock).toBe(true);
});

test('a schema difference names added, removed, retyped and reordered columns, but not a decimal that gained a place', () => {
  expect(schemaDifference(schemaOf('a b:integer c d'), schemaOf('c a b:decimal:1 e'))).toEqual([
    'Column "d" was removed.',
    'Column "b" changed from integer to decimal with 1 place.',
    'Column "e" (text) was added.',
    'Columns were reordered: "c" now comes before "a".',
  ]);
  expect(schemaDifference(schemaOf('a:decimal:1'), schemaOf('a:decimal:2'))).toEqual([]);
});

describe('a publish step', () => {
  const issues = (steps, step) =>
    checkPublish(
      parse(publishStep, { type: 'publish', project: 'p', lenses: [{ lens: 'out' }], ...step }),
      parseProject([...steps, lens('out')]),
      (dataset) => schemas.get(dataset),
    ).map(describeIssue);

  test('must name lenses, inputs and columns of its project', () => {
    expect(issues([], { lenses: [] })).toEqual([]);
    expect(issues([], { lenses: [{ lens: 'Out' }], inputs: { shops: 'current' } })).toEqual([
      'inputs.shops: The project does not read "shops".',
      'lenses[0].lens: The project has no lens named "Out". Did you mean "out"?',
    ]);
    expect(issues([], { write: 'upsert', identifiers: ['id'] })).toEqual([
      expect.stringContaining('no column named "id"'),
    ]);
  });

  test('cannot use an incremental mode whose rows would differ from those of a full run', () => {
    const mode = 'add-new-and-replace-modified';
    const refused = [
      expect.stringContaining('lenses[0].mode: The mode add-new-and-replace-modified runs the project on each day'),
    ];
    const daily = grouped({ n: 'count()' }, ['day']);
    expect(issues([{ type: 'filter', keep: 'shop = 1' }], { mode })).toEqual([]);
    expect(issues([daily], { mode, dateColumn: 'day' })).toEqual([]);
    expect(issues([daily], { mode })).toEqual(refused);
    expect(
      issues([{ type: 'compute', column: 'day', expression: "date('2027-01-01')" }, daily], {
        mode,
        dateColumn: 'day',
      }),
    ).toEqual(refused);
  });

  test('cannot publish two lenses to one dataset', () => {
    expect(() => issues([], { lenses: [{ lens: 'out' }, { lens: 'other', dataset: 'out' }] })).toThrow(
      'already published as "out"',
    );
  });
});
