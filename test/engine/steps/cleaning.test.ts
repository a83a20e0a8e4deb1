import { describe, expect, test } from 'vitest';
import { describeReport } from '../../../core/recipe/step-report.ts';
import { memoryStore } from '../../support/memory-storage.ts';
import { runSteps, tableOf, tinyBudgets } from '../../support/recipes.ts';

const run = (step, columns, rows, options) => runSteps([step].flat(), { base: tableOf(columns, rows, 3) }, options);
const texts = async (step, cells) =>
  (
    await run(
      step,
      'a',
      cells.map((cell) => [cell]),
    )
  ).rows.map((row) => (row.length === 1 ? row[0] : row));
const numbered = (count, partRows) =>
  tableOf(
    'n:integer',
    Array.from({ length: count }, (_, n) => [n]),
    partRows,
  );

describe('columns', () => {
  test('names of Object properties are ordinary column names', async () => {
    const columns = JSON.parse('{"__proto__": "toString", "a": "__proto__"}');
    const { names, rows } = await run({ type: 'rename', columns }, '__proto__ constructor a', [['x', 'y', 'z']]);
    expect([names, rows]).toEqual([['toString', 'constructor', '__proto__'], [['x', 'y', 'z']]]);
  });

  test('a dropped or moved column is not read unless a later step needs it', async () => {
    const base = tableOf('a b c', [['1', '2', '3']]);
    const steps = [
      { type: 'drop', columns: ['a'] },
      { type: 'reorder', columns: ['c'] },
      { type: 'select', columns: ['b'] },
    ];
    expect((await runSteps(steps, { base })).rows).toEqual([['2']]);
    expect(base.fetched).toEqual([['b']]);
  });
});

describe('retype', () => {
  test('a word for a missing value becomes null and is reported', async () => {
    const { rows, reports } = await run({ type: 'retype', columns: ['a'], to: 'integer' }, 'a', [
      [' 7 '],
      ['n/a'],
      [''],
      [null],
    ]);
    expect(rows.flat()).toEqual([7, null, null, null]);
    expect(describeReport(reports[0]).warnings[0]).toMatch(/^1 cell became null.*n\/a/);
  });

  test('dates are read in the first format that fits, and written in a format', async () => {
    const read = { type: 'retype', columns: ['a'], to: 'date', format: ['dd/MM/yyyy', 'd MMM yy'] };
    expect(await texts(read, ['03/01/2027', '4 Feb 27'])).toEqual(['2027-01-03', '2027-02-04']);
    expect(await texts([read, { ...read, to: 'text', format: 'yyyy.MM' }], ['03/01/2027'])).toEqual(['2027.01']);
  });

  test('written numbers keep every digit', async () => {
    const step = { type: 'retype', columns: ['a'], to: 'decimal', scale: 2, decimalMark: ',', onError: 'empty' };
    const cells = ['1.234,50 €', '(12,5)', '15%', '-12.345.678.901.234.567,89 €', '1.5', '1.2345678901234567', null];
    expect(await texts(step, cells)).toEqual([1234.5, -12.5, 0.15, '-12345678901234567.89', null, null, null]);
  });
});

describe('text', () => {
  test('title case, and single spaces between words', async () => {
    const steps = [
      { type: 'trim', where: 'all' },
      { type: 'change-case', to: 'title' },
    ];
    expect(await texts(steps, ['\u00a0 éCOLE \t du  NORD '])).toEqual(['École Du Nord']);
  });

  test('plain text to find is never a pattern', async () => {
    expect(await texts({ type: 'replace', find: 'A.(', with: '$0\\', ignoreCase: true }, ['a.(ab('])).toEqual([
      '$0\\ab(',
    ]);
  });

  test('the last column of a split takes the rest, and a missing part is null', async () => {
    const step = { type: 'split', column: 'a', pattern: '[,;]\\s*', into: ['a', 'b', 'c'] };
    expect(await texts(step, ['1, 2;3, 4', '1', ',2', null])).toEqual([
      ['1', '2', '3, 4'],
      ['1', null, null],
      [null, '2', null],
      [null, null, null],
    ]);
  });

  test('a pattern that can match nothing cuts between whole characters', async () => {
    expect(await texts({ type: 'split', column: 'a', pattern: ',?', into: 'rows' }, ['a😀,b'])).toEqual([
      'a',
      '😀',
      'b',
    ]);
  });

  test('merges touch only the approved values, and follow one another', async () => {
    const merges = JSON.parse('{"nyc": "NYC", "NYC": "New York", "__proto__": "x", "Rome": "Rome"}');
    const cells = ['nyc', 'NYC', 'Nyc', '__proto__', 'constructor', 'Rome', null];
    expect(await texts({ type: 'cluster', column: 'a', merges }, cells)).toEqual([
      'New York',
      'New York',
      'Nyc',
      'x',
      'constructor',
      'Rome',
      null,
    ]);
  });
});

describe('pivot', () => {
  const pivot = { type: 'pivot', by: ['k'], column: 'c', aggregates: { total: 'sum(v)' } };
  const sales = [
    ['b', 'Q2', 1],
    ['a', 'Q1', 2],
    ['b', 'Q2', 3],
    ['a', null, 4],
    ['a', 'k', 5],
    ['a', '', 6],
  ];

  test('columns are named for the values, in order and never twice', async () => {
    const { names, rows } = await run(pivot, 'k c v:integer', sales);
    expect(names).toEqual(['k', '(empty)', 'Q1', 'Q2', 'k_2', '(null)']);
    expect(rows).toEqual([
      ['a', 6, 2, null, 5, 4],
      ['b', null, null, 4, null, null],
    ]);
  });

  test('later steps see the columns that the data made, and one that is missing names its step', async () => {
    const sum = { type: 'compute', column: 'both', expression: 'coalesce(Q1, 0) + coalesce(Q2, 0)' };
    const steps = [pivot, sum, { type: 'select', columns: ['both'] }];
    expect((await run(steps, 'k c v:integer', sales, tinyBudgets)).rows).toEqual([[2], [4]]);
    await expect(run(steps, 'k c v:integer', sales.slice(1, 2))).rejects.toThrow(/Step 2 \(compute\).*Q2/);
  });

  test('listed values fix the columns, and are not rounded to fit', async () => {
    const step = { ...pivot, values: [1.5, 2, 9], aggregates: { n: 'count()', total: 'sum(v)' } };
    const { names, rows } = await run(step, 'k c:integer v:integer', [
      ['a', 2, 5],
      ['b', 3, 1],
    ]);
    expect(names).toEqual(['k', '1.5_n', '1.5_total', '2_n', '2_total', '9_n', '9_total']);
    expect(rows).toEqual([
      ['a', 0, null, 1, 5, 0, null],
      ['b', 0, null, 0, null, 0, null],
    ]);
  });

  test('too many values are rejected', async () => {
    const steps = [{ type: 'pivot', column: 'n', aggregates: { rows: 'count()' } }];
    await expect(runSteps(steps, { base: numbered(2001) })).rejects.toThrow(/Step 1 \(pivot\).*limit of 2000 columns/);
  });
});

describe('sample', () => {
  const sampled = async (step, base) => (await runSteps([{ type: 'sample', ...step }], { base })).rows.flat();

  test('a count is exact, in order, even, and different for another seed', async () => {
    const base = numbered(40_000, 7000);
    const rows = await sampled({ rows: 4000 }, base);
    expect(new Set(rows).size).toBe(4000);
    expect(rows).toEqual(rows.toSorted((a, b) => a - b));
    for (let tenth = 0; tenth < 10; tenth++) {
      expect(Math.abs(rows.filter((n) => Math.floor(n / 4000) === tenth).length - 400)).toBeLessThan(80);
      expect(Math.abs(rows.filter((n) => n % 10 === tenth).length - 400)).toBeLessThan(80);
    }
    const other = new Set(await sampled({ rows: 4000, seed: 1 }, base));
    expect(rows.filter((n) => other.has(n)).length).toBeLessThan(500);
    for (const count of [1, 2, 39_999]) expect(await sampled({ rows: count }, base)).toHaveLength(count);
    expect(await sampled({ rows: 50_000 }, base)).toHaveLength(40_000);
    expect(Math.abs((await sampled({ share: 0.25 }, base)).length - 10_000)).toBeLessThan(350);
  });

  test('a count picks the same rows when their number is not known beforehand', async () => {
    const base = numbered(9000, 700);
    const steps = [
      { type: 'filter', keep: 'true' },
      { type: 'sample', rows: 500 },
    ];
    expect((await runSteps(steps, { base })).rows.flat()).toEqual(await sampled({ rows: 500 }, base));
  });

  test('the first rows need only the first parts', async () => {
    const base = numbered(1000, 10);
    expect(await sampled({ first: 3 }, base)).toEqual([0, 1, 2]);
    expect(base.fetched.length).toBeLessThan(5);
  });
});

describe('checks', () => {
  const checked = (checks, rows, options, ...later) =>
    run(
      [{ type: 'checks', checks }, ...later],
      'id:integer',
      rows.map((id) => [id]),
      options,
    );

  test.each([
    [{ notNull: ['id'] }, 'At least 1 row failed the check that "id" is never null.'],
    [{ unique: ['id'] }, '1 row failed the check that "id" is unique (id = 2).'],
    [{ expression: 'id < 5' }, 'At least 1 row failed the check that id < 5 (id = 7).'],
  ])('%j blocks, also when a later step wants only the first row', async (check, words) => {
    await expect(checked([check], [1, 2, 3, 4, 2, null, 7], {}, { type: 'sample', first: 1 })).rejects.toMatchObject({
      code: 'check-failed',
      message: `Step 1 (checks): ${words}`,
    });
  });

  test('a blocking check of uniqueness counts all the rows that fail', async () => {
    await expect(checked([{ unique: ['id'] }], [1, 1, 1, 2, 2])).rejects.toThrow(': 3 rows failed the check');
  });

  test('null passes an expression, and is never a duplicate', async () => {
    const { rows } = await checked([{ unique: ['id'] }, { expression: 'id > 0' }], [1, null, null]);
    expect(rows).toHaveLength(3);
  });

  test('a warning keeps its count when the parts come from the cache', async () => {
    const cache = { store: memoryStore(), prefix: 'cache/' };
    const steps = [
      { type: 'checks', checks: [{ expression: 'n % 100 > 0', onFailure: 'warn' }] },
      { type: 'group', aggregates: { rows: 'count()' } },
    ];
    await runSteps(steps, { base: numbered(1000, 250) }, { cache });
    const { reports, partsReused } = await runSteps(steps, { base: numbered(1000, 250) }, { cache });
    expect(partsReused).toBe(4);
    expect(describeReport(reports[0]).warnings[0]).toMatch(
      /^10 rows failed the check that n % 100 > 0\. For example: n = 0/,
    );
  });

  test('the row count is compared with the last version of the next lens, if there is one', async () => {
    const within = (lastRowCount, onFailure, ...later) =>
      checked(
        [{ rowCountWithin: 0.25, onFailure }],
        [1, 2, 3],
        { lastRowCount },
        { type: 'lens', name: 'a' },
        ...later,
      );
    const message = "The row count of 3 is not within 25% of the last version's 5.";
    await expect(within(5)).rejects.toThrow(message);
    await expect(within(2)).rejects.toThrow('not within');
    expect((await within(5, 'warn')).reports[0].warnings).toEqual([message]);
    for (const passed of [within(4), within(undefined), within(5, 'block', { type: 'lens', name: 'b' })]) {
      expect((await passed).reports[0].warnings).toEqual([]);
    }
  });
});

describe('fuzzy matching', () => {
  const base = tableOf('name', [
    ['ACME Corp.'],
    ['Acme Corpp'],
    ['Societe Generale'],
    ['Initech'],
    [null],
    ['Globexx'],
  ]);
  const other = tableOf('firm id:integer', [
    ['Acme Corp', 1],
    ['Société Générale', 2],
    ['acme corp', 3],
    ['Globex', 4],
    ['Hooli', 5],
  ]);
  const fuzzy = { dataset: 'other', on: { name: 'firm' }, match: 'fuzzy' };

  test('a lookup keeps the left key unchanged, and reports the matches that are only similar', async () => {
    const { rows, reports } = await runSteps([{ type: 'lookup', ...fuzzy }], { base, other });
    expect(rows).toEqual([
      ['ACME Corp.', 1],
      ['Acme Corpp', 1],
      ['Societe Generale', 2],
      ['Initech', null],
      [null, null],
      ['Globexx', 4],
    ]);
    expect(reports[0].counts).toMatchObject({ matched: 4, unmatched: 2, nearMatches: 2 });
  });

  test.each([{}, tinyBudgets])('a join takes all rows of the nearest key (%j)', async (budgets) => {
    const { rows } = await runSteps(
      [{ type: 'join', kind: 'right', ...fuzzy, similarity: 0.88 }],
      { base, other },
      budgets,
    );
    expect(rows).toEqual([
      ['ACME Corp.', 1],
      ['ACME Corp.', 3],
      ['Acme Corpp', 1],
      ['Acme Corpp', 3],
      ['Societe Generale', 2],
      ['Globex', 4],
      ['Hooli', 5],
    ]);
  });

  test('too many keys are rejected', async () => {
    const many = tableOf(
      'firm',
      Array.from({ length: 100_001 }, (_, at) => [`k${at}`]),
    );
    await expect(runSteps([{ type: 'lookup', ...fuzzy }], { base, other: many })).rejects.toThrow('at most 100,000');
  });
});
