import { describe, expect, test } from 'vitest';
import { commandFor } from '../support/command.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const importOf = (path, more = {}) => ({
  type: 'import',
  dataset: 'd',
  from: { connection: 'inbox', path },
  mode: 'add-new-and-replace-modified',
  ...more,
});
const remedyLabels = (run) => run.steps.load.remedies.map(({ label }) => label);

/** A workspace whose job has loaded `files` into the dataset "d". */
async function loadedWorkspace(files, more = {}, path = 'in/*.csv') {
  const t = await server.tenant();
  const save = (path, changes) => t.put('/jobs/job', { steps: { load: importOf(path, { ...more, ...changes }) } });
  async function run(files = {}, launch = undefined) {
    for (const [name, content] of Object.entries(files)) await t.put(`/files/inbox/${name}`, content);
    return t.run('job', launch);
  }
  const take = async (failed, remedy) => t.finished((await t.post(`/runs/${failed.id}/remedy`, { remedy })).id);
  await save(path);
  expect(await run(files)).toMatchObject({ state: 'success' });
  return { t, save, run, take, values: async () => (await t.rows('d')).flat() };
}

const twoFiles = { 'in/a.csv': 'n\n1\n', 'in/b.csv': 'n\n2\n' };
const bySegments = { preferences: { segmentation: { by: 'files', bucketSize: 1 } } };

test('a word that is read as missing in one column stays in the others, and the dataset remembers it', async () => {
  const { t, run, take } = await loadedWorkspace({ 'in/a.csv': 'id,status,amount\n1,paid,10.50\n' });
  await take(await run({ 'in/b.csv': 'id,status,amount\n3,pending,pending\n4,pending,7.25\n' }), 2);
  await t.upload('d', 'id,status,Amount\n5,pending,pending\n', 'filename=c.csv&mode=keep');
  await t.upload('d', 'id,status,amount\n6,tbd,tbd\n', 'filename=e.csv&mode=keep&columnNullWords=AMOUNT:tbd');
  expect((await t.rows('d')).slice(1)).toEqual([
    [3, 'pending', null],
    [4, 'pending', 7.25],
    [5, 'pending', null],
    [6, 'tbd', null],
  ]);
});

test.each([[{}], [bySegments]])(
  'a new decimal mark does not change another file of its run unseen: %j',
  async (more) => {
    const { run, take, values } = await loadedWorkspace({ 'in/a.csv': 'k;n\nx;0.5\n' }, more);
    const stopped = await run({ 'in/b.csv': 'k;n\nx;1.300\n', 'in/c.csv': 'k;n\nx;2,5\n' });
    expect([stopped.reason, stopped.message]).toEqual([
      'decimal-mark-changed',
      expect.stringContaining('"1.300" in the column "n" of "inbox/in/b.csv"'),
    ]);
    await take(stopped, 1);
    expect(await values()).toEqual(['x', 0.5, 'x', 1300, 'x', 2.5]);
  },
);

describe('after an upload has replaced the rows of files', () => {
  async function corrected(more = {}) {
    const job = await loadedWorkspace(twoFiles, more);
    await job.t.upload('d', 'n\n1\n2\n', 'filename=draft.csv');
    await job.t.upload('d', 'n\n10\n2\n', 'filename=fix.csv');
    return job;
  }

  test.each([
    [1, [1, 2, 3], {}],
    [1, [1, 2, 3], bySegments],
    [2, [10, 2, 3], {}],
    [2, [10, 2, 3], { mode: 'add-new-only' }],
    [3, [10, 2, 1, 2, 3], {}],
  ])('the job stops, and remedy %i gives %j permanently (%j)', async (way, expected, more) => {
    const { run, take, values } = await corrected(more);
    const failed = await run({ 'in/c.csv': 'n\n3\n' });
    expect([failed.reason, await values()]).toEqual(['would-double-rows', [10, 2]]);
    await take(failed, way);
    expect(await run({ 'in/d.csv': 'n\n4\n' })).toMatchObject({ state: 'success' });
    expect(await values()).toEqual([...expected, 4]);
  });

  test('the files can replace it although one of them needs a second remedy', async () => {
    const { run, take, values } = await corrected();
    await take(await take(await run({ 'in/c.csv': 'n\n3\n5O\n' }), 1), 1);
    expect(await values()).toEqual([1, 2, 3]);
  });

  test('a file that only counts as loaded stops the job again when it changes', async () => {
    const { run, take, values } = await corrected();
    await take(await run(), 2);
    const failed = await run({ 'in/b.csv': 'n\n20\n' });
    expect(remedyLabels(failed)).toHaveLength(2);
    await take(failed, 1);
    expect(await values()).toEqual([1, 20]);
  });

  test('the files of every day replace the upload, whatever the date range', async () => {
    const files = { 'in/2027-01-01.csv': 'n\n1\n', 'in/2027-01-02.csv': 'n\n2\n' };
    const { t, run, take, values } = await loadedWorkspace(files, {}, 'in/{date}.csv');
    await t.upload('d', 'n\n10\n2\n');
    await take(await run({}, { dateRange: { from: '2027-01-02', to: '2027-01-02' } }), 1);
    expect(await values()).toEqual([1, 2]);
  });

  test.each([
    [{ write: 'upsert', identifiers: ['n'] }, [10, 1, 2]],
    [{ mode: 'drop-and-replace' }, [1, 2]],
  ])('a job with %j still runs', async (more, expected) => {
    const { run, values } = await corrected(more);
    expect([(await run()).state, await values()]).toEqual(['success', expected]);
  });

  test('files that the dataset never held are added', async () => {
    const { save, run, values } = await corrected();
    await save('other/*.csv');
    await run({ 'other/c.csv': 'n\n3\n' });
    expect(await values()).toEqual([10, 2, 3]);
  });
});

test.each([
  ['in/*.csv', 'in/a.csv', {}, 'success', [10, 2]],
  ['in/*.csv', 'in/a.csv', bySegments, 'success', [10, 2]],
  ['{date:yyyy/MM/dd}/a.csv', '2027/01/02/a.csv', {}, 'error', [1, 2]],
])('a changed file with the name of an upload does not double its rows: %s', async (path, file, more, state, rows) => {
  const t = await server.tenant();
  await t.upload('d', 'n\n1\n2\n', 'filename=a.csv');
  await t.put(`/files/inbox/${file}`, 'n\n10\n2\n');
  await t.put('/jobs/job', { steps: { load: importOf(path, more) } });
  expect([(await t.run('job')).state, (await t.rows('d')).flat()]).toEqual([state, rows]);
  await t.run('job');
  expect((await t.rows('d')).flat()).toEqual(rows);
});

describe('files in another folder', () => {
  const moved = { 'new/a.csv': 'n\n1\n', 'new/b.csv': 'n\n2\n' };

  test.each([{}, bySegments])(
    'count as the loaded files after a move, and can be corrected there (%j)',
    async (more) => {
      const { save, run, values } = await loadedWorkspace(twoFiles, more);
      await save('new/*.csv');
      await run({ ...moved, 'new/c.csv': 'n\n2\n' });
      expect(await values()).toEqual([1, 2, 2]);
      await run({ 'new/a.csv': 'n\n10\n' });
      expect(await values()).toEqual([10, 2, 2]);
    },
  );

  test('are not published again by add-new-only', async () => {
    const { t, save, run } = await loadedWorkspace(twoFiles);
    await t.put('/projects/copy', { base: 'd', steps: [{ type: 'lens', name: 'all' }] });
    const step = { type: 'publish', project: 'copy', mode: 'add-new-only', lenses: [{ lens: 'all' }] };
    await t.put('/jobs/publish', { steps: { step } });
    await t.run('publish');
    await save('new/*.csv');
    await run({ ...moved, 'new/c.csv': 'n\n3\n' });
    await t.run('publish');
    expect((await t.rows('all')).flat()).toEqual([1, 2, 3]);
  });

  test('count as separate files if the path matches both folders, or another step still reads the first', async () => {
    const { t, run, values } = await loadedWorkspace({ 'in/x/a.csv': 'n\n1\n' }, {}, 'in/*/a.csv');
    await run({ 'in/y/a.csv': 'n\n1\n', 'south/a.csv': 'n\n1\n' });
    await t.put('/jobs/south', { steps: { load: importOf('south/*.csv') } });
    await t.run('south');
    expect(await values()).toEqual([1, 1, 1]);
  });
});

test('changing the parse options makes the files be read again, once', async () => {
  const { t, save, run, values } = await loadedWorkspace({ 'in/a.csv': 't,mass\ns,kg\n1,2\n' });
  await save('in/*.csv', { parse: { headerRows: 1, columnTypes: { t: 'text', mass: 'text' } } });
  await run();
  await run();
  expect([await values(), (await t.get('/datasets/d')).version]).toEqual([['s', 'kg', '1', '2'], 2]);
});

test('a file that lacks the records of the new options keeps its rows', async () => {
  const { save, run, values } = await loadedWorkspace({ 'in/a.json': '{"old":[{"n":1}]}' }, {}, 'in/*.json');
  await save('in/*.json', { parse: { recordPath: 'new' } });
  await run({ 'in/b.json': '{"new":[{"n":2}]}' });
  expect(await values()).toEqual([1, 2]);
});

test('export --data includes how a dataset is read, and which files it has loaded', async () => {
  const { t, run } = await loadedWorkspace({ 'in/a.csv': 'id,amt\n1,"1.200,50"\n' }, { parse: { decimalMark: ',' } });
  await t.put('/jobs/job', { steps: { load: importOf('in/*.csv') } });
  await run();
  const cli = commandFor(t);
  await cli.run('export', '-o', 'moved/millrace.yaml', '--data');
  const other = await server.tenant();
  cli.env.MILLRACE_KEY = other.key;
  await cli.run('apply', 'moved');
  await other.put('/files/inbox/in/b.csv', 'id,amt\n2,1.200\n');
  await other.run('job');
  await other.put('/files/inbox/in/a.csv', 'id,amt\n1,"1.200,50"\n');
  await other.run('job');
  expect((await other.rows('d')).flat()).toEqual([1, 1200.5, 2, 1200]);
});
