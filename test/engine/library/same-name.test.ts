import { describe, expect, it } from 'vitest';
import { dayNumber } from '../../../core/calendar/day.ts';
import { compareNames } from '../../../core/name-order.ts';
import { importFiles } from '../../../engine/library/import/import-files.ts';
import { sha256 } from '../../../engine/library/parts/digest.ts';
import { memoryDataset } from '../../support/library.ts';
import { memorySource } from '../../support/memory-storage.ts';

const replacing = { mode: 'add-new-and-replace-modified' };
const newOnly = { mode: 'add-new-only' };
const series = { includes: (id) => id.startsWith('inbox/'), compare: (one, other) => compareNames(one.id, other.id) };
const stops = { code: 'would-double-rows' };

/** A dataset of one column. A file is given as its values, and has a day if its path has one. */
function newDataset() {
  const dataset = memoryDataset('');
  const fileOf = (id, values, fingerprint) => {
    const day = /\d{4}-\d\d-\d\d/.exec(id.includes('/') ? id : '')?.[0];
    return { id, fingerprint, day: day && dayNumber(day), open: () => memorySource(id, `n\n${values.join('\n')}\n`) };
  };
  async function load(settings, request) {
    const { result } = await importFiles(
      dataset.context,
      { dataset: 'orders', base: dataset.version, ...settings },
      { options: {}, workBytes: 1e9, ...request },
    );
    if (!result.idle) dataset.version = result.content;
    return { ...result, values: (await dataset.rows()).flat() };
  }
  return {
    upload: (name, values, rules = {}) =>
      load({ rules, importer: { options: 'none' } }, { files: [fileOf(name, values, sha256(values.join()))] }),
    run: (files, { afterUpload, sharesName, dateRange, options = 'none', ...rules } = {}) =>
      load(
        { rules: { ...replacing, ...rules }, dateRange, series, importer: { step: 'job load', options, sharesName } },
        {
          files: Object.entries(files).map(([path, values]) => fileOf(`inbox/${path}`, values, values.join())),
          place: { afterUpload, isGone: async () => false },
        },
      ),
  };
}

async function uploaded(name = 'a.csv') {
  const dataset = newDataset();
  await dataset.upload(name, [1, 2]);
  return dataset;
}

describe("a job's file with the name of an upload", () => {
  it.each([{}, { write: 'upsert', identifiers: ['n'] }])('replaces its rows, on later runs too: %j', async (rules) => {
    const { run } = await uploaded();
    expect(await run({ 'a.csv': [10, 2], 'b.csv': [3] }, rules)).toMatchObject({
      values: [10, 2, 3],
      messages: ['"inbox/a.csv" counts as the same file as the upload "a.csv", which was loaded earlier.'],
    });
    expect(await run({ 'a.csv': [10, 2], 'b.csv': [3] }, rules)).toMatchObject({ idle: true, messages: [] });
    expect((await run({ 'a.csv': [11] }, rules)).values.sort()).toEqual([11, 3]);
  });

  it('is skipped by add-new-only, which reports only a change', async () => {
    const changed = await (await uploaded()).run({ 'a.csv': [10, 2] }, newOnly);
    expect([changed.values, changed.messages[0]]).toEqual([[1, 2], expect.stringContaining('has changed since')]);
    const same = await (await uploaded()).run({ 'a.csv': [1, 2] }, newOnly);
    expect([same.values, same.messages.length]).toEqual([[1, 2], 1]);
  });

  it('replaces its rows in the mode replace-date-range, although they had no day', async () => {
    const { run } = await uploaded('2027-01-02.csv');
    const rules = { mode: 'replace-date-range', dateRange: { from: '2027-01-02', to: '2027-01-02' } };
    expect((await run({ '2027-01-02.csv': [10, 2] }, rules)).values).toEqual([10, 2]);
  });

  it('is added by the mode keep', async () => {
    expect((await (await uploaded()).run({ 'a.csv': [3] }, { mode: 'keep' })).values).toEqual([1, 2, 3]);
  });

  it.each([
    ['replace', [10, 2]],
    ['add', [1, 2, 10, 2]],
  ])('stops if each day has one, and the answer %s lasts', async (afterUpload, values) => {
    const { run } = await uploaded();
    const files = { '2027-01-02/a.csv': [10, 2] };
    await expect(run(files, { sharesName: true })).rejects.toMatchObject(stops);
    expect((await run(files, { sharesName: true, afterUpload })).values).toEqual(values);
    expect((await run({ ...files, '2027-01-03/a.csv': [3] }, { sharesName: true })).values).toEqual([...values, 3]);
  });

  it('is told from the other days by its content', async () => {
    const files = { '2027-01-01/a.csv': [3], '2027-01-02/a.csv': [1, 2] };
    expect((await (await uploaded()).run(files, { sharesName: true })).values.sort()).toEqual([1, 2, 3]);
  });

  it("stops if the upload may hold the rows of the job's other files", async () => {
    const { run, upload } = newDataset();
    await run({ 'b.csv': [1] });
    await upload('a.csv', [10]);
    await run({ 'b.csv': [1] }, { afterUpload: 'count-as-loaded' });
    const files = { 'a.csv': [5], 'b.csv': [1] };
    await expect(run(files)).rejects.toMatchObject(stops);
    expect((await run(files, { afterUpload: 'replace' })).values).toEqual([5, 1]);
  });
});

describe("an upload with the name of a job's file", () => {
  const files = { 'a.csv': [1, 2], 'b.csv': [3] };

  it('replaces its rows until the file changes', async () => {
    const { run, upload } = newDataset();
    const job = { options: 'others' };
    await run(files, job);
    expect((await upload('a.csv', [9, 2], replacing)).values).toEqual([3, 9, 2]);
    expect((await upload('a.csv', [10, 2], replacing)).values).toEqual([3, 10, 2]);
    expect((await run(files, job)).values).toEqual([3, 10, 2]);
    expect((await run(files, job)).idle).toBe(true);
    expect((await run({ ...files, 'a.csv': [7] }, job)).values).toEqual([7, 3]);
  });

  it('adds no version if it is unchanged, or if add-new-only skips it', async () => {
    const { run, upload } = newDataset();
    await run(files);
    expect((await upload('a.csv', [1, 2], replacing)).idle).toBe(true);
    expect(await upload('a.csv', [10, 2], newOnly)).toMatchObject({ idle: true, values: [1, 2, 3] });
  });

  it('stops if each day has such a file, and can be added with the mode keep', async () => {
    const { run, upload } = newDataset();
    await run({ '2027-01-02/a.csv': [1] }, { sharesName: true });
    await expect(upload('a.csv', [2], replacing)).rejects.toMatchObject(stops);
    expect((await upload('a.csv', [2], { mode: 'keep' })).values).toEqual([1, 2]);
  });

  it('stops the job if it replaced all rows', async () => {
    const { run, upload } = newDataset();
    await run(files);
    await upload('a.csv', [10, 2, 3]);
    await expect(run(files)).rejects.toMatchObject(stops);
  });
});
