import { expect, test } from 'vitest';
import { runScript, saveScript, script, variablesAfter } from '../support/scripts.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const copy = script('for await (const rows of data.batches("in")) await data.write("out", rows);', {
  reads: ['in'],
  writes: ['out'],
});
const writeScript = (rows, target = {}) =>
  script(`await data.write('out', ${rows});`, { writes: [{ dataset: 'out', ...target }] });

async function withInput(csv = 'id,name\n1,a\n2,b\n3,c\n') {
  const t = await server.tenant();
  await t.upload('in', csv);
  return t;
}

test('a copy keeps the rows, the types and odd column names', async () => {
  const t = await withInput(
    'id,zip,amount,day,at,ok,__proto__,a.b\n1,00123,10.55,2027-01-02,2027-01-02T03:04:05Z,true,é😀,x\n2,,,,,,,\n',
  );
  await variablesAfter(t, copy);
  const [from, to] = await Promise.all([t.get('/datasets/in'), t.get('/datasets/out')]);
  expect(to.columns).toEqual(from.columns);
  expect(await t.rows('out')).toEqual(await t.rows('in'));
});

test('many rows pass in batches, in order, and late rows may change a type', async () => {
  const t = await server.tenant();
  const make = `for (let id = 0; id < 120_000; id++) data.write('in', [{ id, code: id < 119_999 ? id : 'x', pad: 'é'.repeat(20) }]);`;
  await variablesAfter(t, script(make, { writes: ['in'] }));
  expect((await t.get('/datasets/in')).columns.map(({ type }) => type)).toEqual(['integer', 'text', 'text']);
  const check = `let next = 0, largest = 0;
    for await (const rows of data.batches('in', { columns: ['id'], batchSize: 7000 })) {
      largest = Math.max(largest, rows.length);
      for (const row of rows) if (row.id !== next++ || 'code' in row) throw new Error('Wrong at ' + next);
    }
    return { next, largest };`;
  expect(await variablesAfter(t, script(check, { reads: ['in'] }))).toEqual({ next: 120_000, largest: 7000 });
});

test('reads may interleave', async () => {
  const body = `const scans = [['id'], ['name'], undefined].map((columns) => data.batches('in', { columns, batchSize: 1 }));
    const seen = [];
    for (let n = 0; n < 3; n++) for (const scan of scans) seen.push(Object.values((await scan.next()).value[0]).join(''));
    return { seen: seen.join() };`;
  expect(await variablesAfter(await withInput(), script(body, { reads: ['in'] }))).toEqual({
    seen: '1,a,1a,2,b,2b,3,c,3c',
  });
});

test('dates and big integers are written as such, and columnTypes rejects what does not fit', async () => {
  const t = await server.tenant();
  const rows = '[{ at: new Date(1000), big: 2n ** 60n + 1n, n: "7" }, { n: "seven" }]';
  const run = await runScript(t, writeScript(rows, { columnTypes: { n: 'integer' }, maxRejected: 1 }));
  expect(run.state).toBe('completed-with-errors');
  expect((await t.get('/datasets/out')).columns.map(({ type }) => type)).toEqual(['timestamp', 'integer', 'integer']);
  expect(await t.rows('out')).toEqual([[expect.stringMatching(/^1970-01-01T00:00:01/), '1152921504606846977', 7]]);
});

test('writes follow the process mode and the write strategy', async () => {
  const t = await server.tenant();
  await t.upload('out', 'id,day\n1,2027-01-01\n2,2027-01-02\n');
  await variablesAfter(t, writeScript('[{ id: 2, day: "2027-01-03" }]', { write: 'upsert', identifiers: ['id'] }));
  await variablesAfter(t, writeScript('[{ id: 3, day: "2027-01-04" }]', { mode: 'keep' }));
  const ranged = writeScript('[{ id: 4, day: "2027-01-01" }]', { mode: 'replace-date-range', dateColumn: 'day' });
  await variablesAfter(t, ranged, {}, { dateRange: { from: '2027-01-01', to: '2027-01-02' } });
  expect((await t.rows('out')).map(String).sort()).toEqual(['2,2027-01-03', '3,2027-01-04', '4,2027-01-01']);
});

test('nothing outside the perimeter is loaded or removed', async () => {
  const t = await server.tenant();
  await t.upload('out', 'shop,n\na,1\nb,1\n');
  const preferences = { perimeter: { column: 'shop', values: ['a'] } };
  await variablesAfter(t, writeScript('[{ shop: "a", n: 2 }, { shop: "c", n: 2 }]'), { preferences });
  expect((await t.rows('out')).map(String).sort()).toEqual(['a,2', 'b,1']);
});

test('a dataset is emptied only with allowEmpty, and one that is never written keeps its version', async () => {
  const t = await server.tenant();
  await t.upload('out', 'id\n1\n');
  await variablesAfter(t, script('', { writes: ['out'] }));
  expect((await runScript(t, writeScript('[]'))).reason).toBe('would-empty-dataset');
  expect(await t.get('/datasets/out')).toMatchObject({ version: 1 });
  await variablesAfter(t, writeScript('[]', { allowEmpty: true }));
  expect(await t.get('/datasets/out')).toMatchObject({ version: 2, rowCount: 0, columns: [{ name: 'id' }] });
});

test('writes commit together with the step, or not at all', async () => {
  const t = await server.tenant();
  await t.upload('b', 'n\n1\n');
  const both = (end) => script(`await data.write('a', [{ n: 1 }]); ${end}`, { writes: ['a', 'b'] });
  for (const end of ['throw new Error("no");', 'data.write("b", []);', 'return { run: 1 };'])
    expect((await runScript(t, both(end))).state).toBe('error');
  expect((await t.send('GET', '/datasets/a')).status).toBe(404);
  const run = await runScript(t, both('data.write("b", [{ n: 2 }]); return { ok: true };'));
  expect(run.variables).toEqual({ ok: true });
  expect(run.steps.script.result.versions).toMatchObject([{ dataset: 'a' }, { dataset: 'b', version: 2 }]);
});

test('scripts that write one dataset run one at a time, so none loses an update', async () => {
  const t = await server.tenant();
  const body = `const [{ n }] = (await data.describe('count')) ? await data.read('count') : [{ n: 0 }];
    await data.write('count', [{ n: n + 1 }]);`;
  const step = script(body, { reads: ['count'], writes: ['count'] });
  await Promise.all([1, 2, 3, 4].map(() => variablesAfter(t, step)));
  expect(await t.rows('count')).toEqual([[4]]);
});

test.each([
  ['data.read("in")', {}, `Line 2: Error: To read "in", add it to the datasets that the step reads.`],
  [
    'data.write("in", [])',
    { reads: ['in'] },
    `Line 2: Error: To write "in", add it to the datasets that the step writes.`,
  ],
  ['data.read("none")', { reads: ['none'] }, 'There is no dataset named "none".'],
  ['data.read("in", { columns: ["nmae"] })', { reads: ['in'] }, 'no column "nmae"'],
  ['data.read("in", { colums: [] })', { reads: ['in'] }, 'colums: This field is not known here.'],
  ['data.write("out", { id: 1 })', { writes: ['out'] }, 'a list of rows'],
  ['data.write("out", [[1]])', { writes: ['out'] }, 'A row must be an object'],
])('%s fails with a specific error', async (call, fields, message) => {
  expect((await runScript(await withInput(), script(`await ${call};`, fields))).message).toContain(message);
});

test("another tenant's datasets do not exist for it", async () => {
  await withInput();
  expect((await runScript(await server.tenant(), copy)).message).toContain('There is no dataset named "in".');
});

test("a viewer's service account reads, and does not write", async () => {
  const t = await withInput();
  await t.put('/service-accounts/robot', { role: 'viewer' });
  const job = { preferences: { serviceAccount: 'robot' } };
  const counts = script('return { n: (await data.read("in")).length };', { reads: ['in'] });
  expect(await variablesAfter(t, counts, job)).toEqual({ n: 3 });
  expect((await runScript(t, copy, job)).reason).toBe('forbidden');
});

test('lineage, the deletion guard and the check for cycles know its datasets', async () => {
  const t = await withInput();
  const job = await saveScript(t, copy);
  await t.run(job);
  expect(await t.get('/datasets/out/lineage')).toMatchObject({
    trace: [{ dataset: 'out' }, { dataset: 'in', version: 1 }],
    upstream: [{ job, step: 'script', inputs: ['in'] }],
  });
  expect((await t.get('/datasets/in/lineage')).downstream).toMatchObject([{ to: 'out' }]);
  expect((await t.send('DELETE', '/datasets/in')).status).toBe(409);
  const { body } = await t.send('PUT', '/jobs/again', { triggers: [{ dataset: 'out' }], steps: { copy } });
  expect(body.detail).toContain('cycle');
});

test('a test run reads up to its record limit and writes only previews', async () => {
  const t = await withInput();
  const run = await runScript(t, copy, {}, { kind: 'test', recordLimit: 2 });
  expect((await t.get(`/runs/${run.id}/previews/out`)).rows).toHaveLength(2);
  expect(run.cuts).toMatchObject([{ input: 'in', unit: 'row', read: 2 }]);
  expect((await t.send('GET', '/datasets/out')).status).toBe(404);
});
