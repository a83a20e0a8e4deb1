import { describe, expect, test } from 'vitest';
import { renameInExpression } from '../../../core/expression/rename.ts';
import { checkNameSwaps } from '../../../core/recipe/check-name-swaps.ts';
import { checkRecipe } from '../../../core/recipe/check-recipe.ts';
import { followRenames } from '../../../core/recipe/follow-renames.ts';
import { schemaOf as columns } from '../../support/library.ts';

const schemas = {
  orders: columns('id:integer region amount:integer'),
  customers: columns('id:integer region'),
};
const schemaOf = (dataset) => schemas[dataset];
const follow = (before, after) => followRenames({ base: 'orders' }, before, after, schemaOf);
const rename = (pairs) => ({ type: 'rename', columns: pairs });
const lookup = { type: 'lookup', dataset: 'customers', on: { id: 'id' } };
const group = (...by) => ({ type: 'group', by, aggregates: { amount: 'sum(amount)' } });

test.each([
  ["a + [a] /* a */ & 'a' & ab & x.a", "[b c] + [b c] /* a */ & 'a' & ab & x.a"],
  [
    'a between 1 and 2 or case a when 1 then a when 2 then 0 end',
    '[b c] between 1 and 2 or case [b c] when 1 then [b c] when 2 then 0 end',
  ],
  ['map(list(a), a -> a + 1)', 'map(list([b c]), a -> a + 1)'],
  ['filter(item, item > a)', 'filter(items, item > [b c])'],
  ['not[item]and true', 'not items and true'],
  ['a +', 'a +'],
  ['map(list(1), items -> items + map(item, x -> x))', 'map(list(1), item_ -> item_ + map(items, x -> x))'],
])('a formula keeps all but its names: %s', (source, renamed) => {
  expect(renameInExpression(source, (name) => ({ a: 'b c', item: 'items' })[name] ?? name)).toBe(renamed);
});

describe('later steps follow a rename', () => {
  const toArea = rename({ region: 'area' });
  const plain = [lookup, group('region', 'customers_region')];
  const renamed = [toArea, lookup, group('area', 'region')];

  test('that is added, edited, muted, moved or removed, past a lookup that brings the old name', () => {
    const rest = renamed.slice(1);
    expect(follow(plain, [toArea, ...plain])).toEqual(renamed);
    expect(follow(renamed, [rename({ region: 'zone' }), ...rest])[2]).toEqual(group('zone', 'region'));
    expect(follow(renamed, [rename({ region: '' }), ...rest]).slice(1)).toEqual(plain);
    expect(follow(renamed, [{ ...toArea, muted: true }, ...rest]).slice(1)).toEqual(plain);
    expect(follow(renamed, [...rest, toArea])).toEqual([...plain, toArea]);
    expect(follow(renamed, rest)).toEqual(plain);
  });

  test('in every field that names a column, also of a muted step', () => {
    // biome-ignore format: one step a line
    const stepsOver = (text, number) => [
      { type: 'change-case', columns: [text], to: 'upper' },
      { type: 'checks', checks: [{ notNull: [text] }, { unique: [text] }, { expression: `${number} > 0` }] },
      { type: 'cluster', column: text, merges: { region: 'amount' } },
      { type: 'compute', column: number, expression: `${number} * 2` },
      { type: 'deduplicate', by: [text] },
      { type: 'drop', columns: [text], muted: true },
      { type: 'duplicate', column: text, as: 'copy' },
      { type: 'fill', columns: [number], direction: 'down', by: [text] },
      { type: 'filter', keep: `${text} <> 'region'` },
      { type: 'join', dataset: 'customers', on: { [text]: 'region' }, match: 'fuzzy', fuzzyKey: text },
      { type: 'reorder', columns: [text], after: number },
      { type: 'replace', columns: [text], find: 'region', with: 'x' },
      { type: 'retype', columns: [number], to: 'number' },
      { type: 'select', columns: [text, number] },
      { type: 'sort', by: [text, { column: number, descending: true }] },
      { type: 'split', column: text, separator: ',', into: 'rows' },
      { type: 'trim', columns: [text] },
      { type: 'window', by: [text], order: [number], columns: { [number]: `sum(${number})`, n: 'rank()' } },
      { type: 'unpivot', keep: [text, number] },
      { type: 'group', by: [text, number], aggregates: { most: `max(${number})` } },
      { type: 'pivot', by: [text], column: number, aggregates: { x: `sum(${number})` } },
      { type: 'rename', columns: { [text]: 'last' } },
    ];
    const before = stepsOver('region', 'amount');
    const first = rename({ region: 'area', amount: 'total' });
    const steps = follow(before, [first, ...before]);
    expect(steps).toEqual([first, ...stepsOver('area', 'total')]);
    expect(checkRecipe({ base: 'orders', steps }, schemaOf).issues).toEqual([]);
    expect(follow(steps, steps.slice(1))).toEqual(before);
  });

  test('up to a step that makes a new column of the old name', () => {
    const before = [group('region'), { type: 'sort', by: ['amount'] }];
    expect(follow(before, [rename({ amount: 'net' }), ...before]).slice(1)).toEqual([
      { type: 'group', by: ['region'], aggregates: { amount: 'sum(net)' } },
      before[1],
    ]);
  });

  test('without letting a later step overwrite the column', () => {
    const before = [
      { type: 'compute', column: 'net', expression: '1' },
      { type: 'filter', keep: 'net < amount' },
    ];
    expect(follow(before, [rename({ amount: 'net' }), ...before]).slice(1)).toEqual([
      { type: 'compute', column: 'net_2', expression: '1' },
      { type: 'filter', keep: 'net_2 < net' },
    ]);
  });

  test('and an append goes on filling the same column', () => {
    const before = [{ type: 'append', dataset: 'customers' }];
    const steps = follow(before, [toArea, ...before]);
    expect(steps[1].columns).toEqual({ area: 'region' });
    expect(follow(steps, steps.slice(1))).toEqual(before);
  });

  test('of a column that appears only in the data', () => {
    const pivot = { type: 'pivot', by: ['id'], column: 'region', aggregates: { n: 'count()' } };
    const before = [pivot, { type: 'sort', by: ['north'] }];
    const steps = follow(before, before.toSpliced(1, 0, rename({ north: 'n' })));
    expect(steps[2].by).toEqual(['n']);
    expect(follow(steps, steps.toSpliced(1, 1))).toEqual(before);
  });

  test('but never pass on to another column when theirs is dropped', () => {
    const steps = renamed.toSpliced(2, 0, { type: 'drop', columns: ['area'] });
    expect(follow(renamed, steps)).toEqual(steps);
  });
});

describe('later steps follow a new name for a column that a step makes', () => {
  const compute = (column, expression = 'amount * 2') => ({ type: 'compute', column, expression });
  const sort = (...by) => ({ type: 'sort', by });
  const edit = (before, step) => follow(before, before.with(0, step)).slice(1);

  test('also if it replaced a column, or its formula is wrong', () => {
    expect(edit([compute('amount'), sort('amount')], compute('net'))).toEqual([sort('net')]);
    expect(edit([compute('net'), sort('net')], compute('amount'))).toEqual([sort('amount')]);
    expect(edit([compute('net', '1 +'), sort('net')], compute('gross', '1 +'))).toEqual([sort('gross')]);
  });

  test('up to a step that makes the old name again', () => {
    const again = [{ type: 'drop', columns: ['net'] }, compute('net'), sort('net')];
    expect(edit([compute('net'), ...again], compute('gross'))).toEqual(
      again.with(0, { type: 'drop', columns: ['gross'] }),
    );
  });

  test('also if they are unfinished, and whatever else they hold', () => {
    const odd = [{ type: 'sort', by: 5 }, { type: 'unknown' }, null];
    expect(edit([compute('net'), compute('', 'net + 1'), ...odd], compute('gross'))).toEqual([
      compute('', 'gross + 1'),
      ...odd,
    ]);
  });

  test("in the columns that a pivot's aggregate makes from the data", () => {
    const pivot = (aggregates) => ({ type: 'pivot', by: ['id'], column: 'region', aggregates });
    const [n, sum] = ['count()', 'sum(amount)'];
    expect(edit([pivot({ n, sum }), sort('id', 'north_n', 'north_sum')], pivot({ rows: n, sum }))).toEqual([
      sort('id', 'north_rows', 'north_sum'),
    ]);
    expect(edit([pivot({ n }), sort('id', 'north')], pivot({ n, sum }))).toEqual([sort('id', 'north_n')]);
  });
});

test('a column may not silently take the place of a variable', () => {
  const filter = { type: 'filter', keep: 'id > least' };
  const [before, after] = [[filter], [rename({ amount: 'least' }), filter]].map((steps) => ({
    project: { base: 'orders', variables: { least: 1 }, steps },
    schemaOf,
  }));
  expect(checkNameSwaps(before, after)).toMatchObject([{ path: ['steps', 1] }]);
});

describe('a project that is saved whole', () => {
  const invalid = (before, after) =>
    checkNameSwaps(...[before, after].map((steps) => ({ project: { base: 'orders', steps }, schemaOf }))).map(
      ({ path }) => path[1],
    );
  const toArea = rename({ region: 'area' });

  test('may not silently move a name to or from a lookup column', () => {
    expect(invalid([lookup, group('region')], [toArea, lookup, group('region')])).toEqual([2]);
    expect(invalid([lookup, group('region')], [toArea, lookup, group('id', 'region')])).toEqual([2]);
    expect(invalid([group('region')], [toArea, lookup, group('region')])).toEqual([2]);
    const append = { type: 'append', dataset: 'customers' };
    expect(invalid([append, group('region')], [toArea, append, group('region')])).toEqual([2]);
    expect(invalid([toArea, lookup, group('region')], [lookup, group('region')])).toEqual([1]);
  });

  test('may do so on purpose', () => {
    const before = [lookup, group('region')];
    const cleaned = { type: 'compute', column: 'region', expression: 'trim(area)' };
    for (const after of [
      [toArea, lookup, group('area', 'region')],
      [toArea, lookup, { ...group('region'), note: 'Theirs' }],
      [{ type: 'drop', columns: ['region'] }, ...before],
      [toArea, cleaned, ...before],
    ])
      expect(invalid(before, after)).toEqual([]);
  });
});
