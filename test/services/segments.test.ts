import { beforeAll, describe, expect, test } from 'vitest';
import { serverForFile } from '../support/shared-server.ts';
import { expectingSuccess, runImport } from '../support/transfers.ts';
import { allowHosts, databases } from './services.ts';

const server = serverForFile({ allowHosts });
const dateRange = { from: '2027-01-01', to: '2027-01-04' };
const byDay = { step: { dateColumn: 'day' }, dateRange };

describe.each(['postgres', 'mysql'])('%s', (type) => {
  const { sql, connection } = databases[type];
  let t;

  beforeAll(async () => {
    const zones = ["'north'", "'North'", "'south'", "'o''hara'", 'NULL'];
    const rows = Array.from(
      { length: 30 },
      (_, at) => `(${at === 7 ? 'NULL' : at}, ${zones[at % 5]}, '2027-01-0${1 + (at % 6)} 23:30:00', ${at}.25)`,
    );
    await sql(`CREATE TABLE visits (id integer, zone varchar(20), day ${type === 'mysql' ? 'datetime' : 'timestamp'},
      amount decimal(10, 2)); INSERT INTO visits VALUES ${rows}`);
    t = await server.tenant();
    await t.put('/connections/db', connection);
    await t.upload('zones', 'zone\nsouth\nNorth\nsouth\nnorth\n');
  });

  let datasets = 0;
  async function load(options, from = { table: 'visits' }) {
    const dataset = `d${++datasets}`;
    const { log, steps } = await expectingSuccess(runImport)(t, dataset, { connection: 'db', ...from }, options);
    const { columns, rows } = await t.get(`/datasets/${dataset}/rows`);
    const segments = log.includes('runs as one task') ? 1 : Number(/Cut into (\d+)/.exec(log)?.[1] ?? 1);
    return { segments, read: steps.step.result.counts.read, columns, rows: rows.toSorted((a, b) => a[3] - b[3]) };
  }

  const values = ['north', 'North', "o'hara", 'north'];
  test.each([
    [{ by: 'values', column: 'zone', values }, 5],
    [{ by: 'values', column: 'zone', values: [...values, null], bucketSize: 2 }, 4],
    [{ by: 'reference', column: 'zone', dataset: 'zones' }, 4],
    [{ by: 'reference', column: 'zone', dataset: 'zones', bucketSize: 3 }, 2],
    [{ by: 'rows', column: 'id', bucketSize: 7 }, 5],
    [{ by: 'rows', column: 'id', bucketSize: 29 }, 1],
    [{ by: 'rows', column: 'day', bucketSize: 10 }, 3],
    [{ by: 'days' }, 4, byDay],
    [{ by: 'days', bucketSize: 3 }, 2, byDay],
    [{ by: 'auto' }, 4, byDay],
    [{ by: 'files' }, 1],
    [{ by: 'values', column: 'id', values: [1, 2] }, 1, { step: { write: 'upsert', identifiers: ['day'] } }],
  ])("segments give the plain run's rows: %j", async (segmentation, segments, options = {}) => {
    expect(await load({ ...options, preferences: { segmentation } })).toEqual({ ...(await load(options)), segments });
  });

  test('a query that orders its rows runs as one task', async () => {
    const preferences = { segmentation: { by: 'rows', column: 'id', bucketSize: 2 } };
    expect((await load({ preferences }, { query: 'SELECT * FROM visits ORDER BY amount DESC' })).segments).toBe(1);
    expect((await load({ preferences }, { query: 'SELECT * FROM visits WHERE id < 4 -- few' })).segments).toBe(2);
  });

  test.each([
    [{ column: 'zone', values: ["o'hara", null] }, 12],
    [{ column: 'zone', values: [] }, 0],
    [{ column: 'zone', dataset: 'zones' }, 18],
    [{ column: 'day', dateRange: true }, 20, { dateRange }],
  ])('a perimeter is pushed into the query: %j', async (perimeter, count, options) => {
    const { read, rows } = await load({ ...options, preferences: { perimeter, segmentation: { by: 'auto' } } });
    expect([read, rows.length]).toEqual([count, count]);
  });

  test("a perimeter's text is exact, also where the database ignores letter case", async () => {
    const { rows } = await load({ preferences: { perimeter: { column: 'zone', values: ['north'] } } });
    expect(rows.map(([, zone]) => zone)).toEqual(Array(6).fill('north'));
  });

  test('a test run reads no more than its record limit', async () => {
    const testWith = (from) => runImport(t, 'tested', { connection: 'db', ...from }, { kind: 'test', recordLimit: 3 });
    const { steps, cuts } = await testWith({ table: 'visits' });
    expect(steps.step.result.counts.read).toBe(3);
    expect(cuts).toMatchObject([{ input: 'db/visits', unit: 'row', read: 3 }]);
    expect((await testWith({ query: 'select * from visits limit 3' })).cuts).toBeUndefined();
  });
});
