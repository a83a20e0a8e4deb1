import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { zipOf } from '../support/archives.ts';
import { sheetData } from '../support/formats.ts';
import { serverForFile } from '../support/shared-server.ts';
import { laidOutWorkbook, sheetJsWorkbook, workbookFormats } from '../support/workbooks.ts';

const server = serverForFile();
const header = ['id', 'amount'];

test.each(workbookFormats)('%s keeps its sheet and its types in later loads', async (name, bookType) => {
  const tenant = await server.tenant();
  const upload = (sheets) => tenant.upload('sales', sheetJsWorkbook(bookType, sheets), `filename=${name}`);
  await upload({ Data: [header, [1, 900], [2, 'n/a'], [3, 1.1 * 3]] });
  expect(await tenant.rows('sales')).toEqual([
    [1, 900],
    [2, null],
    [3, 3.3],
  ]);

  await upload({
    Pivot: [['total'], [7]],
    Data: [
      ['ID', 'Amount'],
      [4, 7],
      [5, '1.10'],
    ],
  });
  const loaded = [
    [4, 7],
    [5, 1.1],
  ];
  expect(await tenant.rows('sales')).toEqual(loaded);

  await expect(upload({ Data: [header, [6, 1], [7, '5O']] })).rejects.toThrow(/rows-rejected.*5O/s);
  expect(await tenant.rows('sales')).toEqual(loaded);
});

test('an .xls that is an HTML table loads, and a sign-in page in its place changes nothing', async () => {
  const tenant = await server.tenant();
  await tenant.upload('sales', '<html><table><tr><th>id<th>amount<tr><td>1<td>2.50</table></html>', 'filename=a.xls');
  const page = '<html><table><tr><td>id<td><input name="id"><tr><td>Password<td><input type="password"></table></html>';
  await expect(tenant.upload('sales', page, 'filename=a.xls')).rejects.toThrow(/sign-in or error page/);
  expect(await tenant.rows('sales')).toEqual([[1, 2.5]]);
});

test('a report loads as it is shown: merged cells, codes and sections, with no totals or second table', async () => {
  const tenant = await server.tenant();
  const zip = (value) => ({ xml: ` s="1"><v>${value}</v>` });
  const rows = [
    ['Sales by office'],
    ['region', 'zip', 'section', 'amount'],
    ['North', zip(501), '1.1', 10],
    [null, zip(10001), '1.10', 20],
    ['Sum of all', null, null, 30],
    [],
    ['manager', 'target'],
    ['Al', 99],
  ];
  const tables = ['displayName="Sales" ref="A2:D5" totalsRowCount="1"'];
  await tenant.upload(
    'sales',
    laidOutWorkbook(rows, { merges: ['A1:D1', 'A3:A4'], tables, formats: ['00000'] }),
    'filename=a.xlsx',
  );
  expect(await tenant.rows('sales')).toEqual([
    ['North', '00501', '1.1', 10],
    ['North', '10001', '1.10', 20],
  ]);
});

test('a download that a person has changed is typed by its cells again', async () => {
  const tenant = await server.tenant();
  await tenant.upload('codes', 'code\n12\n', 'filename=a.csv&columnTypes=code:text');
  const file = Buffer.from(await (await tenant.raw('GET', '/datasets/codes/download?format=xlsx')).arrayBuffer());
  await tenant.upload('same', file, 'filename=a.xlsx');
  expect(await tenant.rows('same')).toEqual([['12']]);

  const parts = unzipSync(file);
  const sheet = `<worksheet><sheetData>${sheetData([
    ['price', 'code'],
    [1.5, 'A'],
  ])}</sheetData></worksheet>`;
  await tenant.upload('changed', zipOf({ ...parts, 'xl/worksheets/sheet1.xml': sheet }), 'filename=a.xlsx');
  expect(await tenant.rows('changed')).toEqual([[1.5, 'A']]);
});
