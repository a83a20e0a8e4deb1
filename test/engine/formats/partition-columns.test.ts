import { expect, test } from 'vitest';
import { zipOf } from '../../support/archives.ts';
import { readEveryWay, writeTable } from '../../support/formats.ts';

const parquet = async (columns) => {
  const schema = Object.keys(columns).map((name) => ({ name, type: 'integer' }));
  return (await writeTable('a.parquet', schema, [[Object.values(columns)]])).bytes;
};

async function readFolders(folders, options = {}) {
  const files = {};
  for (const [n, folder] of folders.entries()) files[`sales/${folder}/part-0.parquet`] = await parquet({ n });
  return readEveryWay('by=hand.zip', zipOf(files), options);
}

test('folders named name=value give columns, typed over all the files', async () => {
  const { names, types, rows } = await readFolders([
    'region=NA/year=__HIVE_DEFAULT_PARTITION__/day=2027-01-02/month=10',
    'region=Z%C3%BCrich%2FS%3D1/year=2027/day=2027-01-03/month=01',
    'region=100%/year=2028/day=__HIVE_DEFAULT_PARTITION__/month=12',
  ]);
  expect([names, types]).toEqual([
    ['n', 'region', 'year', 'day', 'month'],
    ['integer', 'text', 'integer', 'date', 'text'],
  ]);
  expect(rows).toEqual([
    [0, 'NA', null, '2027-01-02', '10'],
    [1, 'Zürich/S=1', 2027, '2027-01-03', '01'],
    [2, '100%', 2028, null, '12'],
  ]);
});

test('a file that has the column keeps its own values', async () => {
  const { names, rows } = await readEveryWay('year=02027/a.parquet', await parquet({ Year: 2026 }));
  expect([names, rows]).toEqual([['Year'], [[2026]]]);
});

test('text files get the columns too, whatever their decimal mark', async () => {
  const { rows } = await readEveryWay('rate=1.250/a=b.csv', 'n;price\n1;2,5\n2;3,5\n', { decimalMark: ',' });
  expect(rows).toEqual([
    [1, 2.5, 1.25],
    [2, 3.5, 1.25],
  ]);
});

test('a declared type applies to a folder, and one that does not fit it stops the load', async () => {
  const options = { columnTypes: { month: 'integer' } };
  expect(await readFolders(['month=01'], options)).toMatchObject({ rows: [[0, 1]], messages: [] });
  await expect(readFolders(['month=May'], options)).rejects.toThrow(/month=May\/part-0.parquet.*"May"/);
});
