import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as XLSX from 'xlsx';
import { openDuckDb } from '../support/duckdb.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const folder = fileURLToPath(new URL('../../../shared/data/chinook/', import.meta.url));
const lookups = ['Invoice', 'Customer', 'Track', 'Genre'];

const project = {
  base: 'InvoiceLine',
  steps: [
    { type: 'compute', column: 'amount', expression: 'UnitPrice * Quantity' },
    { type: 'select', columns: ['InvoiceId', 'TrackId', 'amount'] },
    { type: 'join', kind: 'inner', dataset: 'Invoice', on: { InvoiceId: 'InvoiceId' } },
    { type: 'lookup', dataset: 'Customer', on: { CustomerId: 'CustomerId' } },
    { type: 'lookup', dataset: 'Track', on: { TrackId: 'TrackId' } },
    { type: 'select', columns: ['Country', 'GenreId', 'InvoiceDate', 'amount'] },
    { type: 'lookup', dataset: 'Genre', on: { GenreId: 'GenreId' } },
    { type: 'compute', column: 'year', expression: 'year(InvoiceDate)' },
    { type: 'group', by: ['Country', 'Name', 'year'], aggregates: { lines: 'count()', sales: 'sum(amount)' } },
    { type: 'sort', by: ['Country', 'Name', 'year'] },
    { type: 'lens', name: 'sales' },
  ],
};

const query = `
  SELECT Country, Genre.Name, year(InvoiceDate)::INTEGER, count(*)::INTEGER,
    sum(InvoiceLine.UnitPrice::DECIMAL(9, 2) * Quantity)::DOUBLE
  FROM InvoiceLine JOIN Invoice USING (InvoiceId) JOIN Customer USING (CustomerId)
  JOIN Track USING (TrackId) JOIN Genre USING (GenreId)
  WHERE InvoiceLineId <= $last GROUP BY ALL`;

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** A table as a spreadsheet holds it: numbers and dates in cells of their own types. */
async function sheetRows(duckDb, table, where = 'true') {
  const columns = await duckDb.rows(`SELECT column_name, column_type FROM (DESCRIBE ${table})`);
  const cellOf = (value, [, type]) => {
    if (value === null || type === 'VARCHAR') return value;
    if (type !== 'TIMESTAMP') return Number(value);
    return { t: 'n', v: Date.parse(`${value}Z`) / 86_400_000 + 25_569, z: 'yyyy-mm-dd hh:mm' };
  };
  const rows = await duckDb.rows(`FROM ${table} WHERE ${where}`);
  return [columns.map(([name]) => name), ...rows.map((row) => row.map((value, at) => cellOf(value, columns[at])))];
}

function workbook(rows) {
  const book = XLSX.utils.book_new();
  XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet(rows), 'Sheet1');
  return XLSX.write(book, { type: 'buffer', bookType: 'xlsx', bookSST: true, compression: true });
}

describe.skipIf(!existsSync(folder))('the Chinook tables arrive as workbooks, night after night', () => {
  test.each([
    ['all of them are read each night', undefined],
    ['only new and changed files are read', 'add-new-and-replace-modified'],
  ])('%s', async (_, mode) => {
    const t = await server.tenant();
    const duckDb = await openDuckDb();
    onTestFinished(() => duckDb.close());
    for (const table of ['InvoiceLine', ...lookups])
      await duckDb.run(`CREATE TABLE ${table} AS FROM read_csv('${folder}${table}.csv', sample_size = -1)`);

    const steps = {};
    for (const dataset of lookups) {
      await t.put(`/files/inbox/${dataset}.xlsx`, workbook(await sheetRows(duckDb, dataset)));
      steps[dataset] = { type: 'import', dataset, from: { connection: 'inbox', path: `${dataset}.xlsx` } };
    }
    const from = { connection: 'inbox', path: 'lines/{date}.xlsx' };
    steps.lines = { type: 'import', dataset: 'InvoiceLine', from, mode };
    const lenses = [{ lens: 'sales', export: { connection: 'exports', path: 'sales.json' } }];
    steps.publish = { type: 'publish', after: Object.keys(steps), project: 'sales', lenses };
    await t.put('/projects/sales', project);
    await t.put('/jobs/nightly', { steps });

    const linesPerNight = 560;
    async function deliver(night, edit = (_rows) => {}) {
      const rows = await sheetRows(duckDb, 'InvoiceLine', `ceil(InvoiceLineId / ${linesPerNight}) = ${night}`);
      edit(rows);
      await t.put(`/files/inbox/lines/2027-01-0${night}.xlsx`, workbook(rows));
      return t.run('nightly');
    }
    async function expectTotalsOf(nights) {
      const expected = sorted(await duckDb.rows(query.replace('$last', String(nights * linesPerNight))));
      expect(expected.length).toBeGreaterThan(50);
      expect(sorted(await t.rows('sales'))).toEqual(expected);
      expect(sorted((await t.get('/files/exports/sales.json')).map(Object.values))).toEqual(expected);
    }
    const success = { state: 'success' };

    expect(await deliver(1)).toMatchObject(success);
    await expectTotalsOf(1);

    expect(await deliver(2, ([header]) => header.splice(3, 2, 'unitprice', 'QUANTITY '))).toMatchObject(success);
    await expectTotalsOf(2);

    await duckDb.run('UPDATE InvoiceLine SET UnitPrice = NULL WHERE InvoiceLineId = 1130');
    expect(await deliver(3, (rows) => rows[10].splice(3, 1, 'n/a'))).toMatchObject(success);
    await expectTotalsOf(3);

    await duckDb.run('UPDATE InvoiceLine SET Quantity = 7 WHERE InvoiceLineId = 5');
    await duckDb.run('DELETE FROM InvoiceLine WHERE InvoiceLineId = 6');
    expect(await deliver(1)).toMatchObject(success);
    await expectTotalsOf(3);

    const mistyped = await deliver(4, (rows) => rows[20].splice(3, 1, 'O.99'));
    expect(mistyped).toMatchObject({ state: 'error', reason: 'rows-rejected' });
    expect(mistyped.message).toMatch(/line 21 of ".*2027-01-04\.xlsx".*O\.99/);
    await expectTotalsOf(3);

    expect(await deliver(4)).toMatchObject(success);
    await expectTotalsOf(4);
  });
});
