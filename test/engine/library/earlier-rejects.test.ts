import { expect, test } from 'vitest';
import { batchToRows } from '../../../core/columns/cell.ts';
import { importFiles } from '../../../engine/library/import/import-files.ts';
import { writeJson } from '../../../engine/library/parts/storage.ts';
import { allRejects, rejectsSchema } from '../../../engine/library/versions/manifest.ts';
import { markReachable } from '../../../engine/library/versions/reachable.ts';
import { readBatches } from '../../../engine/library/versions/scan.ts';
import { memoryDataset } from '../../support/library.ts';
import { memorySource } from '../../support/memory-storage.ts';

const modified = { mode: 'add-new-and-replace-modified' };
const keep = { mode: 'keep' };
const onDay = (day) => ({ mode: 'replace-date-range', dateColumn: 'day', dateRange: { from: day, to: day } });
const good = (id, day = '2027-01-01') => `${id},${day}`;
const bad = (id) => `${id},2027-01-01,extra`;

/** Loads files, given as lines by name, and returns the file and id of each rejected row that the dataset lacks. */
async function load(dataset, contents, { dateRange, ...rules } = {}) {
  const files = Object.entries(contents).map(([id, lines]) => {
    const text = ['id,day', good(0), good(0), ...lines, ''].join('\n');
    return { id, fingerprint: text, open: () => memorySource(id, text) };
  });
  const { result } = await importFiles(
    dataset.context,
    { dataset: 'd', base: dataset.version, rules, dateRange, importer: { options: '' } },
    { files, options: {}, workBytes: 1e9 },
  );
  dataset.version = result.content;
  const listed = [];
  for await (const batch of readBatches(dataset.context.store, allRejects(await dataset.manifest()), rejectsSchema))
    listed.push(...batchToRows(batch).map(([source, , , text]) => `${source} ${text.split(',')[0]}`));
  expect(result.content.rejectCount ?? 0).toBe(listed.length);
  return listed;
}

test('rejected rows stay while other files load, and each goes when its own file is corrected', async () => {
  const dataset = memoryDataset();
  await load(dataset, { 'a.csv': [bad(1)], 'b.csv': [bad(2)] }, modified);
  expect(await load(dataset, { 'c.csv': [bad(3)] }, modified)).toEqual(['a.csv 1', 'b.csv 2', 'c.csv 3']);
  expect(await load(dataset, { 'a.csv': [good(1)] }, modified)).toEqual(['b.csv 2', 'c.csv 3']);
  expect(await load(dataset, { 'b.csv': [good(2), bad(4)] }, modified)).toEqual(['c.csv 3', 'b.csv 4']);
  expect(await load(dataset, { 'd.csv': [] })).toEqual([]);
});

test('another delivery under the same name does not settle them, and a row that is rejected again is listed once', async () => {
  const dataset = memoryDataset();
  await load(dataset, { 'a.csv': [bad(1)] }, keep);
  expect(await load(dataset, { 'a.csv': [bad(1)] }, keep)).toEqual(['a.csv 1']);
  expect(await load(dataset, { 'a.csv': [good(5), bad(2)] }, keep)).toEqual(['a.csv 1', 'a.csv 2']);
  expect(await load(dataset, { 'a.csv': [bad(2), good(6)] }, keep)).toEqual(['a.csv 1', 'a.csv 2']);
});

test('they go when the days that they were read for are replaced, from any file', async () => {
  const dataset = memoryDataset();
  await load(dataset, { 'a.csv': [bad(1)] }, onDay('2027-01-01'));
  expect(await load(dataset, { 'a.csv': [good(2, '2027-01-02')] }, onDay('2027-01-02'))).toEqual(['a.csv 1']);
  expect(await load(dataset, { 'b.csv': [good(1)] }, onDay('2027-01-01'))).toEqual([]);
});

test('the rejected rows of many loads share a few objects, which clean-up keeps', async () => {
  const dataset = memoryDataset();
  let listed;
  for (let id = 1; id <= 40; id++) listed = await load(dataset, { [`${id}.csv`]: [bad(id)] }, modified);
  expect(listed).toHaveLength(40);
  const parts = allRejects(await dataset.manifest());
  expect(parts.length).toBeLessThan(18);
  const kept = new Set();
  await markReachable(dataset.context.store, [dataset.version.manifestKey], kept);
  expect(parts.filter(({ key }) => !kept.has(key))).toEqual([]);
  expect(await load(dataset, { '3.csv': [good(3)] }, modified)).toEqual(listed.toSpliced(2, 1));
});

test('a load builds on a version whose rejected rows were stored without their source', async () => {
  const dataset = memoryDataset();
  await load(dataset, { 'a.csv': [bad(1)] });
  const manifest = await dataset.manifest();
  for (const { segments } of manifest.rejects) for (const segment of segments) segment.source = '';
  dataset.version.manifestKey = await writeJson(dataset.context.store, 1, manifest);
  expect(await load(dataset, { 'b.csv': [bad(2)] }, keep)).toEqual(['b.csv 2']);
});
