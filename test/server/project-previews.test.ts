import { beforeAll, expect, test } from 'vitest';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
let tenant;
const csvOf = (header, count, line) => `${header}\n${Array.from({ length: count }, (_, at) => line(at)).join('\n')}\n`;
const preview = (base, steps, more) => tenant.post('/previews/project', { project: { base, steps }, ...more });
const lookup = { type: 'lookup', dataset: 'shops', on: { shop: 'id' } };

beforeAll(async () => {
  tenant = await server.tenant();
  await tenant.upload('orders', 'shop,amount\n1,0.10\n1,0.20\n2,5.00\n1,\n');
  await tenant.upload('shops', 'id,town\n1,Oslo\n');
  await tenant.upload(
    'big',
    csvOf('n,a,b,c,d,e,f,g', 300_000, (n) => `${n},1,2,3,4,5,6,${n % 3}`),
  );
});

test('a preview has rows, value counts, histograms and match rates', async () => {
  const result = await preview('orders', [lookup], { offset: 1, limit: 2 });
  expect(result).toMatchObject({
    rows: [
      [1, 0.2, 'Oslo'],
      [2, 5, null],
    ],
    rowCount: 4,
    sampled: false,
    profiledRows: 4,
  });
  expect(result.reports).toMatchObject([{ step: 0, matchRate: 0.75, notes: ['3 rows matched and 1 did not.'] }]);
  const [, amount, town] = result.profiles;
  expect(town).toMatchObject({ nulls: 1, top: [{ value: 'Oslo', count: 3 }] });
  expect([amount.min, amount.max, amount.histogram[0], amount.histogram.at(-1)]).toEqual([0.1, 5, 2, 1]);
});

test('only the steps up to the point have to be valid', async () => {
  const steps = [lookup, { type: 'lens', name: 'wide' }, { type: 'filter', keep: 'twon is null' }, { type: '?' }];
  expect((await preview('orders', steps, { step: 0 })).columns).toHaveLength(2);
  expect((await preview('orders', steps, { lens: 'wide' })).columns).toHaveLength(3);
  const sendPreview = (more) =>
    tenant.send('POST', '/previews/project', { project: { base: 'orders', steps }, ...more });
  expect((await sendPreview({ step: 3 })).body).toMatchObject({
    status: 422,
    errors: [{ path: 'steps[2].keep', start: 0 }],
  });
  expect((await sendPreview({})).body.path).toBe('steps[3].type');
  expect((await sendPreview({ step: 5 })).body.path).toBe('step');
  expect((await sendPreview({ lens: 'x' })).body.path).toBe('lens');
});

test('a saved project, its draft and its earlier versions preview, with other variables and inputs', async () => {
  await tenant.upload('twice', 'n\n1\n2\n');
  await tenant.upload('twice', 'n\n3\n4\n');
  const keeping = (keep) => ({ base: 'twice', variables: { least: 4 }, steps: [{ type: 'filter', keep }] });
  await tenant.put('/projects/p', keeping('n = 3'));
  await tenant.put('/projects/p', keeping('n >= least'));
  await tenant.put('/projects/p/draft', keeping('n > 0'));
  const rowsOf = async (more) => (await tenant.post('/previews/project', { project: 'p', ...more })).rows.flat();
  expect(await rowsOf({})).toEqual([4]);
  expect(await rowsOf({ version: 1 })).toEqual([3]);
  expect(await rowsOf({ version: 'draft' })).toEqual([3, 4]);
  expect(await rowsOf({ inputs: { twice: 1 }, variables: { least: 2 } })).toEqual([2]);
  expect((await (await server.tenant()).send('POST', '/previews/project', { project: 'p' })).status).toBe(404);
});

test('a large base is sampled from start to end, and the preview says so', async () => {
  const result = await preview('big', []);
  expect(result).toMatchObject({
    sampled: true,
    inputs: [{ dataset: 'big', rowCount: 300_000, rowsUsed: result.rowCount }],
  });
  expect(result.rowCount).toBeLessThanOrEqual(45_000);
  expect([result.profiles[0].min, result.profiles[0].max > 240_000]).toEqual([0, true]);
  const count = { type: 'group', aggregates: { rows: 'count()' } };
  expect(await preview('big', [count], { sampleRows: 300_000 })).toMatchObject({ sampled: false, rows: [[300_000]] });
  expect(await preview('shops', [{ type: 'append', dataset: 'big' }, count], { sampleRows: 9 })).toMatchObject({
    sampled: true,
    rows: [[10]],
  });
});

test('a filter at the start finds its rows wherever they are', async () => {
  for (const n of [61_000, 140_000, 299_999]) {
    expect((await preview('big', [{ type: 'filter', keep: `n = ${n}` }])).rows.map(([first]) => first)).toEqual([n]);
  }
});

test('the other side of a lookup is never sampled', async () => {
  const { reports } = await preview('big', [{ type: 'lookup', dataset: 'big', on: { n: 'n' }, columns: ['g'] }]);
  expect(reports[0].matchRate).toBe(1);
});

test.each(['lookup', 'join'])('a %s finds its matches anywhere in a large dataset', async (type) => {
  await tenant.upload('wanted', 'key\n299999\n-1\n7\n150000\n7\n');
  const { rows } = await preview('wanted', [{ type, dataset: 'big', on: { key: 'n' }, columns: ['g'] }]);
  const all = [
    [299_999, 2],
    [-1, null],
    [7, 1],
    [150_000, 0],
    [7, 1],
  ];
  expect(rows).toEqual(type === 'lookup' ? all : all.toSpliced(1, 1));
  const none = [
    { type: 'filter', keep: 'key = 0' },
    { type, dataset: 'big', on: { key: 'n' } },
  ];
  expect((await preview('wanted', none)).rows).toEqual([]);
});

test('a lookup that skips parts of a large dataset by their keys misses no match', async () => {
  const shifted = [
    { type: 'compute', column: 'key', expression: '299999 - n' },
    { type: 'lookup', dataset: 'big', on: { key: 'n' }, columns: ['g'] },
  ];
  expect((await preview('big', shifted)).reports).toMatchObject([{ matchRate: 1 }]);
  for (const key of ['0', '299999', '150000.00']) {
    await tenant.upload('one', `key\n${key}\n`);
    expect((await preview('one', shifted.slice(1))).reports).toMatchObject([{ matchRate: 1 }]);
  }
});

test('the matches of an earlier preview serve no other keys, variables, columns or version', async () => {
  const found = async (expression, least, column = 'g') => {
    const steps = [
      { type: 'compute', column: 'key', expression },
      { type: 'lookup', dataset: 'big', on: { key: 'n' }, columns: [column] },
    ];
    return (await tenant.post('/previews/project', { project: { base: 'seed', variables: { least }, steps } }))
      .rows[0][1];
  };
  await tenant.upload('seed', 'key\n3\n');
  expect([await found('key + least', 0), await found('key + least', 0), await found('key + least', 1)]).toEqual([
    0, 0, 1,
  ]);
  expect([await found('key + least + 2', 0), await found('key + least', 0, 'f')]).toEqual([2, 6]);
  await tenant.upload('seed', 'key\n4\n');
  expect(await found('key + least', 0)).toBe(1);
});

test('a join that multiplies its rows is truncated in the preview', async () => {
  const join = { type: 'join', dataset: 'big', on: { g: 'g' }, columns: [] };
  const result = await preview('big', [{ type: 'select', columns: ['g'] }, join], { sampleRows: 40 });
  expect(result).toMatchObject({ rowCountIsExact: false, sampled: true });
  expect(result.profiledRows).toBeLessThan(result.rowCount);
});

test('a check that would block shows as a warning beside the rows', async () => {
  const { rows, reports } = await preview('orders', [{ type: 'checks', checks: [{ unique: ['shop'] }] }]);
  expect(rows).toHaveLength(4);
  expect(reports[0].warnings).toEqual(['2 rows failed the check that "shop" is unique. For example: shop = 1']);
});

test('clusters are proposed at a step, and approved ones stop being proposed', async () => {
  await tenant.upload('firms', 'firm,n\nAcme Ltd,1\nAcme Ltd,2\n"LTD, ACME",3\nAcmee Ltd,4\nGlobex,5\n,6\n');
  const ask = (steps, more) =>
    tenant.send('POST', '/previews/clusters', { project: { base: 'firms', steps }, column: 'firm', ...more });
  const values = [
    { value: 'Acme Ltd', count: 2 },
    { value: 'LTD, ACME', count: 1 },
  ];
  expect((await ask([])).body).toMatchObject({
    clusters: [{ value: 'Acme Ltd', rowCount: 3, values }],
    valueCount: 4,
    sampled: false,
  });
  const merged = [{ type: 'cluster', column: 'firm', merges: { 'LTD, ACME': 'Acme Ltd' } }];
  expect((await ask(merged)).body.clusters).toEqual([]);
  for (const method of ['phonetic', 'edit-distance'])
    expect((await ask(merged, { method })).body.clusters).toMatchObject([{ rowCount: 4 }]);
  for (const column of ['n', 'frim'])
    expect((await ask([], { column })).body).toMatchObject({ status: 422, path: 'column' });
});

test("a sampled preview has a pivot's columns from all rows, also after the data changes", async () => {
  const tenant = await server.tenant();
  const visits = (town) => `n,town,day\n${'1,Oslo,2027-01-02\n'.repeat(50)}1,${town},2027-01-01\n`;
  const preview = (column, ...more) => {
    const steps = [{ type: 'pivot', by: ['n'], column, aggregates: { rows: 'count()' } }, ...more];
    return tenant.post('/previews/project', { project: { base: 'visits', steps }, sampleRows: 10 });
  };
  for (const town of ['Lima', 'Rome']) {
    await tenant.upload('visits', visits(town));
    const select = { type: 'select', columns: [town, 'Oslo'] };
    expect(await preview('town', select)).toMatchObject({ sampled: true, rows: [[0, 10]] });
  }
  expect((await preview('day')).columns.map(({ name }) => name)).toEqual(['n', '2027-01-01', '2027-01-02']);
});
