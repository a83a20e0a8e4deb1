import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { addDays } from '../../core/calendar/day.ts';
import { until } from '../support/api-client.ts';
import { zipOf } from '../support/archives.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();
const inbox = (path) => ({ connection: 'inbox', path });
const forDays = (from, to = from) => ({ dateRange: { from, to } });

async function tenantWith(files, step, job = {}) {
  const t = await server.tenant();
  for (const [path, content] of Object.entries(files)) await t.put(`/files/inbox/${path}`, content);
  await t.put('/jobs/load', { steps: { load: { type: 'import', dataset: 'orders', ...step } }, ...job });
  return t;
}

describe('an import', () => {
  it('reads new and changed files only, and adds no version when there are none', async () => {
    const files = { 'o/a.csv': 'id,n\n1,1\n', 'o/b.zip': zipOf({ 'x.csv': 'id,n\n2,1\n', 'y.csv': 'id,n\n3,1\n' }) };
    const t = await tenantWith(files, { from: inbox('o/*'), mode: 'add-new-and-replace-modified' });
    await t.run('load');
    expect((await t.run('load')).steps.load).toMatchObject({ state: 'success', result: { fileCount: 0 } });
    await t.put('/files/inbox/o/a.csv', 'id,n\n1,9\n');
    const run = await t.run('load');
    expect(run.steps.load.result).toMatchObject({ version: 2, fileCount: 1, counts: { loaded: 1, removed: 1 } });
    expect(await t.get(`/runs/${run.id}/log`)).toMatch(/1 read, 1 loaded, 1 removed/);
    expect(await t.rows('orders')).toEqual([
      [1, 9],
      [2, 1],
      [3, 1],
    ]);
  });

  it('replaces the days of its range, by the dates in paths, with variables filled in', async () => {
    const files = { 'north/20270101.csv': 'id,n\n1,1\n', 'north/20270102.csv': 'id,n\n2,1\n' };
    const step = { from: inbox('${region}/{date:yyyyMMdd}.csv'), mode: 'replace-date-range' };
    const t = await tenantWith(files, step, { variables: { region: 'north' } });
    await t.run('load', forDays('2027-01-01', '2027-01-02'));
    await t.put('/files/inbox/north/20270102.csv', 'id,n\n2,5\n');
    await t.run('load', forDays('2027-01-02'));
    expect(await t.rows('orders')).toEqual([
      [1, 1],
      [2, 5],
    ]);
    expect(await t.get('/datasets/orders')).toMatchObject({ firstDay: '2027-01-01', lastDay: '2027-01-02' });
  });

  it.each([
    ['a named file', 'a.csv', 'add-new-only'],
    ['all that a drop-and-replace matches', '*.csv', undefined],
  ])('is an error that changes nothing when %s is missing', async (_, path, mode) => {
    const t = await tenantWith({ 'a.csv': 'id,n\n1,1\n' }, { from: inbox(path), mode });
    await t.run('load');
    await t.delete('/files/inbox/a.csv');
    expect(await t.run('load')).toMatchObject({ state: 'error', steps: { load: { reason: 'file-not-found' } } });
    expect(await t.get('/datasets/orders')).toMatchObject({ version: 1, rowCount: 1 });
  });

  it('skips an empty file among others, unless that could lose rows', async () => {
    const t = await tenantWith({ 'a.csv': '', 'b.csv': 'id,n\n2,1\n' }, { from: inbox('*.csv'), mode: 'add-new-only' });
    expect((await t.run('load')).steps.load.result.messages).toEqual(['"inbox/a.csv" is empty and was left out.']);
    expect((await t.send('POST', '/datasets/orders/imports', { from: inbox('*.csv') })).body.code).toBe('empty-file');
    await t.put('/files/inbox/a.csv', 'id,n\n1,1\n');
    await t.run('load');
    expect(await t.rows('orders')).toEqual([
      [1, 1],
      [2, 1],
    ]);
  });

  it('completes with errors when it rejects as many rows as it may, which can be downloaded', async () => {
    const t = await tenantWith(
      { 'a.csv': 'id,n\n1,1\n2,lots\n' },
      { from: inbox('a.csv'), parse: { columnTypes: { n: 'integer' } }, maxRejected: 1 },
    );
    expect(await t.run('load')).toMatchObject({
      state: 'completed-with-errors',
      steps: { load: { reason: 'rows-rejected' } },
    });
    expect(await t.get('/datasets/orders/rejects?format=json')).toEqual([
      { source: 'inbox/a.csv', line: 3, cause: expect.stringContaining('lots'), text: '2,lots' },
    ]);
  });

  it.each([
    ['truncated-file', 'id,n\n2,2\n3'],
    ['unclosed-quote', 'id,n\n2,"x\n'],
  ])('names the file that fails as %s, and changes nothing', async (reason, content) => {
    const t = await tenantWith({ 'o/a.csv': 'id,n\n1,1\n' }, { from: inbox('o/*') });
    await t.run('load');
    await t.put('/files/inbox/o/b.csv', content);
    const run = await t.run('load');
    expect(run).toMatchObject({ state: 'error', reason, message: expect.stringMatching(/o\/b\.csv: .* line \d/) });
    expect(await t.get('/datasets/orders/rows')).toMatchObject({ version: 1, rows: [[1, 1]] });
  });

  it('takes its source, options and description from the latest manual import', async () => {
    const t = await tenantWith({ 'a.csv': 'id,n\n1,-\n', 'b.csv': 'id,n\n2,-\n' }, {});
    expect((await t.run('load')).steps.load.reason).toBe('no-source');
    await t.post('/datasets/orders/imports', {
      from: inbox('a.csv'),
      parse: { nullWords: ['-'] },
      description: 'From the shop',
    });
    await t.put('/files/inbox/a.csv', 'id,n\n7,-\n');
    await t.put('/jobs/copy', {
      steps: { load: { type: 'import', dataset: 'copy', sourceOf: 'orders', parse: { columnTypes: { id: 'text' } } } },
    });
    await Promise.all([t.run('load'), t.run('copy')]);
    expect([await t.rows('orders'), await t.rows('copy')]).toEqual([[[7, null]], [['7', null]]]);
    expect((await t.get('/datasets/copy')).description).toBe('From the shop');
    await t.post('/datasets/orders/imports', { from: inbox('b.csv') });
    await t.run('load');
    expect(await t.get('/datasets/orders/rows')).toMatchObject({ version: 4, rows: [[2, null]] });
  });
});

it('shows the approver what changed in the data', async () => {
  const t = await server.tenant();
  await t.upload('orders', 'id,n\n1,1\n');
  await t.put('/jobs/ask', { steps: { check: { type: 'wait', approval: { dataset: 'orders' } } } });
  await t.post(`/runs/${(await t.launch('ask')).id}/approve`, { step: 'check' });
  await t.upload('orders', 'id,n\n1,2\n');
  const { id } = await t.launch('ask');
  await until(async () => (await t.get(`/runs/${id}`)).steps.check?.state === 'waiting');
  expect((await t.get(`/runs/${id}/diff?step=check&identifiers=id`)).examples.changed).toEqual([
    { before: [1, 1], after: [1, 2] },
  ]);
});

describe('the last available date', () => {
  const today = new Date().toISOString().slice(0, 10);
  const [older, newest, future] = [-9, -4, 30].map((days) => addDays(today, days));
  const job = { dateRange: { days: 1, endingOn: 'last-available-date' } };

  it.each([
    [
      'paths',
      Object.fromEntries([older, newest, future].map((day) => [`${day}.csv`, `day,n\n${day},1\n`])),
      { from: inbox('{date}.csv') },
    ],
    [
      'a column',
      { 'a.csv': `day,n\n${older},1\n${future},1\n${newest},1\n` },
      { from: inbox('a.csv'), dateColumn: 'day' },
    ],
  ])('is the newest day up to today in %s', async (_, files, step) => {
    const t = await tenantWith(files, step, job);
    expect(await t.run('load')).toMatchObject({ state: 'success', ...forDays(newest) });
    expect(await t.rows('orders')).toEqual([[newest, 1]]);
  });

  it('is the earliest over the datasets of a job that imports nothing', async () => {
    const t = await server.tenant();
    await t.upload('a', `day,n\n${older},1\n${future},1\n`, 'dateColumn=day');
    await t.upload('b', `day,n\n${newest},1\n`, 'dateColumn=day');
    await t.put('/projects/both', {
      base: 'a',
      steps: [
        { type: 'append', dataset: 'b' },
        { type: 'lens', name: 'all' },
      ],
    });
    await t.put('/jobs/both', {
      ...job,
      steps: { out: { type: 'publish', project: 'both', lenses: [{ lens: 'all', dataset: 'both' }] } },
    });
    expect(await t.run('both')).toMatchObject(forDays(older));
  });

  it('is an error when the source has no day', async () => {
    const t = await tenantWith({}, { from: inbox('{date}.csv') }, job);
    expect((await t.run('load')).state).toBe('error');
  });
});

describe('a backfill', () => {
  const range = { from: '2026-01-01', to: '2026-01-05' };
  const files = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`2026-01-0${n}.csv`, `id,n\n${n},1\n`]));
  const step = { from: inbox('{date}.csv'), mode: 'replace-date-range' };
  const ended = (t, id) =>
    until(async () => {
      const backfill = await t.get(`/backfills/${id}`);
      return backfill.state !== 'running' && backfill;
    });

  it('shows the missing days and their cost, then loads them in order', async () => {
    const t = await tenantWith(files, step);
    await t.run('load', forDays('2026-01-02'));
    await server.operator.patch(`/tenants/${t.id}`, { guardrails: { daily: 4 } });
    expect(await t.post('/jobs/load/backfills/preview', range)).toMatchObject({
      missing: ['2026-01-01', '2026-01-03', '2026-01-04', '2026-01-05'],
      cost: 4,
      remaining: { daily: 3 },
      fits: false,
    });
    expect(await t.post('/jobs/load/backfills/preview', { ...range, only: 'all', daysPerRun: 3 })).toMatchObject({
      runs: 2,
      fits: true,
    });
    const { id } = await t.post('/jobs/load/backfills', { ...range, daysPerRun: 2 });
    expect(await ended(t, id)).toMatchObject({ state: 'done', done: 3 });
    expect((await t.rows('orders')).map(([n]) => n)).toEqual([1, 2, 3, 4, 5]);
  });

  it('shows the days that have no file, and spends no run on them', async () => {
    const { '2026-01-02.csv': _second, '2026-01-03.csv': _third, ...others } = files;
    const t = await tenantWith(others, step);
    const noFile = [{ from: '2026-01-02', to: '2026-01-03' }];
    expect(await t.post('/jobs/load/backfills/preview', range)).toMatchObject({ noFile, runs: 3, cost: 3 });
    const { id } = await t.post('/jobs/load/backfills', range);
    expect(await ended(t, id)).toMatchObject({ state: 'done', done: 3, noFile });
    expect((await t.get('/usage')).monthly.used).toBe(3);
  });

  it('no longer lists a day with no file as missing once another run has loaded it', async () => {
    const { '2026-01-02.csv': late, ...others } = files;
    const t = await tenantWith(others, step);
    const noFile = [{ from: '2026-01-02', to: '2026-01-02' }];
    await ended(t, (await t.post('/jobs/load/backfills', range)).id);
    await t.put('/files/inbox/2026-01-02.csv', late);
    expect((await t.get('/jobs/load/backfills')).items).toMatchObject([{ noFile, stillMissing: noFile }]);
    await t.run('load', forDays('2026-01-02'));
    expect((await t.get('/jobs/load/backfills')).items).toMatchObject([{ noFile, stillMissing: [] }]);
  });

  it('runs every day if an earlier step may bring the files, and then says which days had none', async () => {
    const steps = {
      pause: { type: 'wait', delay: '1ms' },
      load: { type: 'import', dataset: 'orders', ...step, after: ['pause'] },
    };
    const t = await tenantWith({ '2026-01-02.csv': files['2026-01-02.csv'] }, step, { steps });
    const started = await t.post('/jobs/load/backfills', { ...range, daysPerRun: 3 });
    expect(started).toMatchObject({ runs: 2, noFile: [] });
    expect((await ended(t, started.id)).noFile).toEqual([
      { from: '2026-01-01', to: '2026-01-01' },
      { from: '2026-01-03', to: '2026-01-05' },
    ]);
  });

  it('leaves out the days after today', async () => {
    const t = await tenantWith({}, { from: inbox('a.csv'), mode: 'replace-date-range', dateColumn: 'day' });
    const today = () => new Date().toISOString().slice(0, 10);
    const first = today();
    const plan = await t.post('/jobs/load/backfills/preview', { from: addDays(first, -1), to: addDays(first, 5) });
    expect([first, today()]).toContain(plan.missing.at(-1));
    expect(plan).toMatchObject({ runs: plan.missing.length, futureDays: 7 - plan.missing.length });
  });

  it('stops at a day that fails, and can be cancelled and resumed', async () => {
    const t = await tenantWith({ ...files, '2026-01-03.csv': 'id,n\n3,"open\n' }, step);
    const { id } = await t.post('/jobs/load/backfills', range);
    expect(await ended(t, id)).toMatchObject({ state: 'stopped', done: 2 });
    expect((await t.post(`/backfills/${id}/cancel`)).state).toBe('cancelled');
    await t.put('/files/inbox/2026-01-03.csv', files['2026-01-03.csv']);
    await t.post(`/backfills/${id}/resume`);
    await ended(t, id);
    expect((await t.get('/jobs/load/backfills')).items).toMatchObject([{ id, state: 'done' }]);
    expect((await t.rows('orders')).map(([n]) => n)).toEqual([1, 2, 3, 4, 5]);
  });

  it('finds the days that a date column lacks', async () => {
    const t = await tenantWith({}, { from: inbox('a.csv'), mode: 'replace-date-range', dateColumn: 'day' });
    await t.upload('orders', 'day,n\n2026-01-05,1\n2026-01-01,1\n2026-01-03,1\n', 'dateColumn=day');
    expect((await t.post('/jobs/load/backfills/preview', range)).missing).toEqual(['2026-01-02', '2026-01-04']);
  });
});

const exportJob = (target) => ({
  type: 'publish',
  project: 'copy',
  lenses: [{ lens: 'all', dataset: 'copied', export: { connection: 'exports', ...target } }],
});
const copy = { base: 'orders', steps: [{ type: 'lens', name: 'all' }] };
const bytesOf = async (t, path) => Buffer.from(await (await t.raw('GET', path)).arrayBuffer());

it('exports under a unique name for each run, in the format and with the options asked for', async () => {
  const t = await server.tenant();
  await t.upload('orders', 'id,note\n1,=1+1\n');
  await t.put('/projects/copy', copy);
  await t.put('/jobs/out', {
    steps: { out: exportJob({ path: 'out/orders.csv.gz', uniqueName: true, separator: ';', lineEnd: 'lf' }) },
  });
  const runs = [await t.run('out'), await t.run('out')];
  const { items } = await t.get('/files/exports?prefix=out/');
  expect(items.map(({ path }) => path.replace(/\D/g, ''))).toEqual(
    runs.map(({ startedAt }) => startedAt.replace(/\D/g, '')),
  );
  expect(gunzipSync(await bytesOf(t, `/files/exports/${items[0].path}`)).toString()).toBe("id;note\n1;'=1+1\n");
  expect(await t.get(`/runs/${runs[0].id}/log`)).toMatch(/1 cell/);
});

it('loses and duplicates nothing when the server is killed in mid-import, and exports it all from checkpoints', {
  timeout: 240_000,
}, async () => {
  // A one-digit cell takes four times as much memory as text, so this file needs two invocations.
  const header = ['id', ...Array.from({ length: 99 }, (_, column) => `c${column}`)].join();
  const rest = ',1'.repeat(99);
  const text = `${header}\n${Array.from({ length: 480_000 }, (_, row) => `${row}${rest}\n`).join('')}`;
  const t = await tenantWith({}, { from: inbox('big.csv'), mode: 'keep' });
  // On a busy machine the runtime can close a connection just after a long request, as it is being reused.
  await t.put('/files/inbox/big.csv', text, { connection: 'close' });
  const { id } = await t.launch('load');
  await until(async () => /rows read so far/.test(await t.get(`/runs/${id}/log`)));
  await server.kill();
  const killedAt = Date.now();
  await server.restart();
  const { state, finishedAt } = await t.finished(id);
  expect([state, Date.parse(finishedAt) > killedAt]).toEqual(['success', true]);
  expect(await t.get('/datasets/orders')).toMatchObject({ version: 1, rowCount: 480_000 });

  await t.put('/projects/copy', copy);
  await t.put('/jobs/out', { steps: { out: exportJob({ path: 'big.csv', lineEnd: 'lf' }) } });
  const run = await t.run('out');
  expect(await t.get(`/runs/${run.id}/log`)).toMatch(/rows exported so far/);
  const digest = (content) => createHash('sha256').update(content).digest('hex');
  expect(digest(await bytesOf(t, '/files/exports/big.csv'))).toBe(digest(text));
});

it('a manual import that is not remembered leaves the source of the jobs that repeat one', async () => {
  const t = await server.tenant();
  await t.put('/files/inbox/all.csv', 'id\n1\n2\n');
  await t.put('/files/inbox/one.csv', 'id\n1\n');
  const from = (path) => ({ connection: 'inbox', path });
  await t.post('/datasets/ids/imports', { from: from('all.csv') });
  await t.put('/jobs/repeats', { steps: { load: { type: 'import', dataset: 'ids' } } });
  await t.put('/jobs/copies', { steps: { load: { type: 'import', dataset: 'copy', sourceOf: 'ids' } } });
  await t.put('/jobs/own', { steps: { load: { type: 'import', dataset: 'ids', from: from('one.csv') } } });
  expect((await t.get('/datasets/ids/lineage')).repeatedBy.sort()).toEqual(['copies', 'repeats']);
  await t.post('/datasets/ids/imports', { from: from('one.csv'), remember: false });
  expect(await t.rows('ids')).toEqual([[1]]);
  await t.run('repeats');
  expect(await t.rows('ids')).toEqual([[1], [2]]);
});
