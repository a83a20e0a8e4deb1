import { describe, expect, it } from 'vitest';
import { until } from '../support/api-client.ts';
import { seededRandom } from '../support/seeded-random.ts';
import { serverForFile } from '../support/shared-server.ts';
import { copyWorkspace, zipOfWorkspace } from '../support/workspace-zip.ts';
import { applyWriteStrategy } from '../support/write-model.ts';

const server = serverForFile();
const dayText = (day) => `2026-01-0${day}`;
const week = { from: dayText(1), to: dayText(7) };
const days = [1, 2, 3, 4, 5, 6, 7];
const csv = (...lines) => `${lines.join('\n')}\n`;
const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'f/{date}.csv' } };
const copy = { base: 'orders', steps: [{ type: 'lens', name: 'out' }] };
const publish = { type: 'publish', project: 'copy', lenses: [{ lens: 'out' }] };
const putDay = (t, day, content) => t.put(`/files/inbox/f/${dayText(day)}.csv`, content);

const finishedBackfill = (t, { id }) =>
  until(async () => {
    const backfill = await t.get(`/backfills/${id}`);
    return backfill.state !== 'running' && backfill;
  });

describe('a backfill', () => {
  async function withStep(step, project = copy) {
    const t = await server.tenant();
    await t.upload('orders', csv('id,day', ...days.map((day) => `${day},${dayText(day)}`)));
    await t.put('/projects/copy', project);
    await t.put('/jobs/job', { steps: { step } });
    return t;
  }
  const backfillError = async (t, request = week) => (await t.send('POST', '/jobs/job/backfills', request)).body.code;
  const script = (target) => ({
    type: 'script',
    code: 'export default () => {}',
    writes: [{ dataset: 'out', ...target }],
  });
  const inRange = { ...copy, steps: [{ type: 'filter', keep: 'day = dateRange.from' }, ...copy.steps] };

  it.each([
    ['a publish with a date column', { ...publish, dateColumn: 'day' }],
    ['a publish whose steps read the date range', publish, inRange],
    ['a script with a date column', script({ dateColumn: 'day' })],
  ])('is refused for %s and the default mode', async (_, step, project = copy) => {
    expect(await backfillError(await withStep(step, project))).toBe('would-drop-data');
  });

  it.each([
    ['a publish', { ...publish, mode: 'keep' }],
    ['a script', script({ write: 'insert-all' })],
    ['an import', { ...load, from: { connection: 'inbox', path: 'f.csv' }, mode: 'keep' }],
  ])('is refused for %s that keeps rows without days', async (_, step) => {
    expect(await backfillError(await withStep(step))).toBe('would-double-rows');
  });

  it('of a step that keeps rows loads the missing days, and rejects those that are already loaded', async () => {
    const t = await withStep({ ...publish, mode: 'keep', dateColumn: 'day' });
    await t.upload('out', csv('id,day', `3,${dayText(3)}`));
    expect(await backfillError(t, { ...week, only: 'all' })).toBe('would-double-rows');
    expect(await finishedBackfill(t, await t.post('/jobs/job/backfills', week))).toMatchObject({
      state: 'done',
      runs: 6,
    });
    expect((await t.rows('out')).map(([id]) => id).sort()).toEqual(days);
  });

  it('leaves the other days where the perimeter is the date range', async () => {
    const t = await withStep({ ...publish, preferences: { perimeter: { column: 'day', dateRange: true } } });
    await finishedBackfill(t, await t.post('/jobs/job/backfills', { ...week, daysPerRun: 3 }));
    expect((await t.rows('out')).map(([id]) => id)).toEqual(days);
  });

  it.each(['resumed', 'retried by hand and then resumed'])('loads no day twice when it is %s', async (how) => {
    const t = await server.tenant();
    for (const day of [1, 2]) await putDay(t, day, csv('id', day));
    const other = { ...load, dataset: 'other', from: { connection: 'inbox', path: 'g/{date}.csv' }, after: ['load'] };
    await t.put('/files/inbox/g/2026-01-01.csv', 'id\n"open\n');
    await t.put('/jobs/job', { steps: { load: { ...load, mode: 'keep' }, other: { ...other, mode: 'keep' } } });
    const stopped = await finishedBackfill(
      t,
      await t.post('/jobs/job/backfills', { from: dayText(1), to: dayText(2) }),
    );
    expect(stopped).toMatchObject({ state: 'stopped', done: 0 });
    await t.put('/files/inbox/g/2026-01-01.csv', 'id\n9\n');
    if (how !== 'resumed') await t.finished((await t.post(`/runs/${stopped.runId}/retry`)).id);
    expect(await finishedBackfill(t, await t.post(`/backfills/${stopped.id}/resume`))).toMatchObject({ state: 'done' });
    expect([await t.rows('orders'), await t.rows('other')]).toEqual([[[1], [2]], [[9]]]);
  });
});

describe("a workspace's zip", () => {
  it('carries which files are loaded, so that its job loads none of them again', async () => {
    const t = await server.tenant();
    for (const day of days) await putDay(t, day, csv('id', ...Array.from({ length: 80 }, (_, at) => 100 * day + at)));
    await t.put('/jobs/job', { steps: { load: { ...load, mode: 'add-new-only' } } });
    await t.run('job');
    const next = await copyWorkspace(t, server);
    expect((await next.run('job')).steps.load.result).toMatchObject({ fileCount: 0 });
    const { contentHash, firstDay } = await t.get('/datasets/orders');
    expect(await next.get('/datasets/orders')).toMatchObject({ rowCount: 560, version: 1, contentHash, firstDay });
  });

  it('carries how a dataset is read', async () => {
    const t = await server.tenant();
    await t.upload('orders', csv('id;amount', '1;2,5'), 'filename=a.csv&nullWords=none');
    const next = await copyWorkspace(t, server);
    await next.upload('orders', csv('id;amount', '1;1.300', '2;none'));
    expect(await next.rows('orders')).toEqual([
      [1, 1300],
      [2, null],
    ]);
  });

  it("keeps replaced rows out of a dataset's own file", async () => {
    const t = await server.tenant();
    const query = 'write=upsert&identifiers=id&mode=add-new-and-replace-modified';
    await t.upload('orders', csv('id,state', '1,open'), `filename=a.csv&${query}`);
    await t.upload('orders', csv('id,state', '1,closed'), `filename=b.csv&${query}`);
    const file = (await zipOfWorkspace(t))['datasets/orders.parquet'];
    await t.upload('seen', file, 'filename=orders.parquet&mode=keep');
    expect(await t.rows('seen')).toEqual([[1, 'closed']]);
  });
});

describe('no backfill, retry, restore, test run or move to another workspace loses or duplicates a row', () => {
  const strategies = ['upsert', 'insert-all', 'insert-when-not-matched'];
  const seeds = Array.from({ length: Number(process.env.PROPERTY_RUNS ?? 6) }, (_, seed) => seed);

  it.each(seeds)('with the seed %d', async (seed) => {
    const random = seededRandom(`rows survive ${seed}`);
    const write = strategies[seed % strategies.length];
    const mode = seed % 2 === 0 ? 'add-new-and-replace-modified' : 'add-new-only';
    const rules = { mode, write, identifiers: ['id'] };
    let t = await server.tenant();
    /** By day: the rows of each file that was delivered, and which files are still in the inbox. */
    const [delivered, present] = [new Map(), new Set()];

    async function deliver(day = random.pick(days)) {
      if (mode === 'add-new-only' && delivered.has(day)) return day;
      const record = () => ({ id: 1 + random.below(6), qty: random.below(1000) });
      delivered.set(day, Array.from({ length: 1 + random.below(4) }, record));
      present.add(day);
      await putDay(t, day, csv('id,qty', ...delivered.get(day).map(({ id, qty }) => `${id},${qty}`)));
      return day;
    }
    /** A step between the import and the publish reads this file, and fails while it is broken. */
    const setGate = (line = dayText(1)) => t.put('/files/inbox/gate.csv', csv('day', line));
    const run = async () => expect(await t.run('job')).toMatchObject({ state: 'success' });
    const versions = async () => [(await t.get('/datasets/orders')).version, (await t.get('/datasets/out')).version];

    const operations = {
      async backfill() {
        await deliver();
        const request = { ...week, only: 'all', daysPerRun: 3 + random.below(4) };
        expect(await finishedBackfill(t, await t.post('/jobs/job/backfills', request))).toMatchObject({
          state: 'done',
        });
      },
      async retry() {
        await deliver();
        await setGate('"broken');
        const failed = await t.run('job');
        expect(failed.state).toBe('error');
        await setGate();
        await t.finished((await t.post(`/runs/${failed.id}/retry`)).id);
        expect((await t.send('POST', `/runs/${failed.id}/retry`)).status).toBe(409);
      },
      async restore() {
        const [orders, out] = await versions();
        await deliver();
        await run();
        await t.post('/datasets/orders/restore', { version: orders });
        if (random.chance(0.5)) await t.post('/datasets/out/restore', { version: out });
        await run();
      },
      async test() {
        await deliver();
        const before = await versions();
        expect(await t.run('job', { kind: 'test' })).toMatchObject({ state: 'success' });
        expect(await versions()).toEqual(before);
        await run();
      },
      async move() {
        const [gone] = present;
        if (present.size > 1 && present.delete(gone)) await t.delete(`/files/inbox/f/${dayText(gone)}.csv`);
        t = await copyWorkspace(t, server);
        await deliver(random.pick([...delivered.keys()]));
        await deliver();
        await run();
      },
    };

    for (const day of [2, 4, 6]) await deliver(day);
    await setGate();
    await t.post('/datasets/orders/imports', { from: load.from, ...rules });
    await t.put('/projects/copy', copy);
    const gate = { type: 'import', dataset: 'gate', from: { connection: 'inbox', path: 'gate.csv' }, after: ['load'] };
    const daily = { mode: 'add-new-and-replace-modified', dateColumn: 'day' };
    const incremental = { ...publish, mode: 'add-new-and-replace-modified', after: ['gate'] };
    await t.put('/jobs/job', { steps: { load: { ...load, ...rules }, gate: { ...gate, ...daily }, incremental } });
    await run();

    const names = Object.keys(operations);
    while (names.length > 0) {
      const [name] = names.splice(random.below(names.length), 1);
      await operations[name]();
      const records = days.flatMap((day) => delivered.get(day) ?? []);
      const expected = applyWriteStrategy(records, write, ['id']).map(Object.values);
      expect([await t.rows('orders'), await t.rows('out')], `after the ${name}`).toEqual([expected, expected]);
    }
  });
});
