import { expect, test } from 'vitest';
import { operations } from '../../durable-objects/tenant/operations.ts';
import { listOf, namedOf } from '../limits/support/sizes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const waiting = { steps: { wait: { type: 'wait', approval: true } } };
const setting = (count, value) => ({
  type: 'expression',
  assignments: listOf(count, (at) => ({ variable: `v${at}`, value })),
});

test('a job has 10,000 live runs, and no more', () =>
  withTenant({}, (sim) => {
    sim.save('job', { ...waiting, preferences: { concurrent: true } });
    for (let at = 0; at < 10_000; at++) sim.launch('job');
    expect(() => sim.launch('job')).toThrow('already has 10000 runs');
  }));

test('a job has 20 test runs in progress, and no more', () =>
  withTenant({}, (sim) => {
    sim.save('job', { steps: { wait: { type: 'call', url: 'https://example.com' } } });
    const launch = () => sim.launch('job', { kind: 'test', calls: true });
    listOf(20, launch);
    expect(launch).toThrow('already has 20 test runs');
  }));

test('a refresh covers 500 jobs, and no more', () =>
  withTenant({}, (sim) => {
    const save = (at) =>
      sim.save(`load${at}`, {
        steps: { load: { type: 'import', dataset: 'all', from: { connection: 'inbox', path: 'a.csv' } } },
      });
    listOf(500, save);
    expect(Object.keys(sim.view(sim.runs.refresh('dataset', 'all', {}).id).steps)).toHaveLength(500);
    save(500);
    expect(() => sim.runs.refresh('dataset', 'all', {})).toThrow('at most 500 jobs');
  }));

test("a run's variables hold 1.7 MB, and no more", () =>
  withTenant({}, async (sim) => {
    const outcomeAt = async (length) => {
      sim.save('job', { steps: { fill: setting(10, `repeat('x', ${length})`) } });
      return sim.run('job');
    };
    expect((await outcomeAt(169_000)).state).toBe('success');
    expect((await outcomeAt(170_000)).reason).toBe('state-too-large');
  }));

test('a log keeps all up to 1 MB, then errors up to 2 MB, and always its last line', () =>
  withTenant({}, async (sim) => {
    sim.save('job', { steps: { call: { type: 'call', url: 'https://example.com' } } });
    sim.handleTask = () => {};
    const { id } = await sim.run('job');
    const lengthAfter = (level, count) => {
      sim.tasks.renew(
        sim.unfinished[0],
        listOf(count, () => ({ at: sim.now, level, message: 'x'.repeat(955) })),
      );
      return sim.logOf(id).length / 1e6;
    };
    expect(lengthAfter('info', 990)).toBeGreaterThan(0.98);
    expect(lengthAfter('info', 500)).toBeCloseTo(1, 2);
    expect(lengthAfter('error', 1500)).toBeCloseTo(2, 2);
    sim.report(sim.unfinished[0]);
    expect(sim.logOf(id)).toMatch(/Ended as success.\n$/);
  }));

test('the latest 1,000 alerts are kept', () =>
  withTenant({}, (sim) => {
    sim.save('job', { steps: { fail: setting(1, '1 / (len(run.id) * 0)') } });
    listOf(1001, () => sim.launch('job'));
    expect(sim.rowsIn('alerts')).toHaveLength(1000);
  }));

test('a holder has 1,000 keys, and no more', () =>
  withTenant({}, (sim) => {
    const make = (at) =>
      sim.kernel.transact((tx) =>
        operations.keys.create(Object.assign(tx, { caller: { name: 'ann', role: 'owner' } }), `key${at}`, {
          name: 'a',
        }),
      );
    listOf(1000, make);
    expect(() => make(1000)).toThrow('has 1000 keys');
  }));

test('1,000 messages wait for one destination, and then the oldest is dropped', () =>
  withTenant({}, (sim) => {
    sim.connections.put('slack', { type: 'slack', webhookUrl: '********', sealed: 'a' });
    sim.save('job', { steps: { set: setting(1, '1') }, notifications: [{ on: 'success', connection: 'slack' }] });
    const settled = () => sim.rowsIn('deliveries').filter(({ state }) => state !== 'pending');
    listOf(1000, () => sim.launch('job'));
    expect(settled()).toEqual([]);
    sim.launch('job');
    expect(settled().map(({ record }) => record)).toEqual([expect.stringContaining('Dropped for a newer message')]);
  }));

test('the latest 5,000 deliveries are kept', () =>
  withTenant({}, (sim) => {
    const notify = (job, count) => {
      const notifications = listOf(count, (at) => ({ on: 'success', email: `a${at}@example.com` }));
      sim.save(job, { steps: { set: setting(1, '1') }, notifications });
    };
    notify('many', 100);
    notify('one', 1);
    const ids = () =>
      sim
        .rowsIn('deliveries')
        .map(({ id }) => id)
        .sort();
    listOf(50, () => sim.launch('many'));
    const before = ids();
    sim.launch('one');
    expect([before.length, ids().slice(0, -1)]).toEqual([5000, before.slice(1)]);
  }));

test.each([
  [500, 500],
  [501, 501],
  [502, 501],
])('%d missed ticks are caught up in %d runs', (missed, runs) =>
  withTenant({}, (sim) => {
    sim.save('job', { ...waiting, catchUp: 'all', triggers: [{ cron: '* * * * *' }] });
    sim.restart(`${missed}m`);
    sim.fireAlarm();
    expect(sim.runsOf('job')).toHaveLength(runs);
  }),
);

test.each([200, 201])('of %d files that arrive together, a run lists all or fails', (count) =>
  withTenant({}, async (sim) => {
    const paths = listOf(count, (at) => `${at}.csv`);
    sim.events.put('arrived', { connection: 'exports', path: '*.csv' });
    sim.save('job', { steps: { set: setting(1, 'event.paths') }, triggers: [{ event: 'arrived' }] });
    sim.handleTask = () => ({ type: 'snooze', delayMs: 60_000, arrivals: paths.map((path) => ({ path, etag: '1' })) });
    await sim.advance('1s');
    expect(sim.runsOf('job')).toMatchObject([
      count === 200 ? { variables: { v0: paths } } : { state: 'error', reason: 'too-many-files' },
    ]);
  }),
);

test.each([
  ['heavy expressions', setting(1, 'len(map(range(100000), x -> x + x))'), 'success', 2],
  ['tasks with large variables', { type: 'call', url: 'https://example.com' }, 'running', 25],
])('%s are spread over transactions, between which the tenant answers', (_, step, state, maxAtOnce) =>
  withTenant({}, async (sim) => {
    sim.save('job', { variables: { large: 'x'.repeat(250_000) }, steps: namedOf(maxAtOnce + 3, () => step) });
    const id = sim.launch('job');
    const begun = Object.values(sim.view(id).steps).filter((each) => each.state === state);
    expect(begun.length).toBeLessThanOrEqual(maxAtOnce);
    await sim.advance('1s');
    expect(sim.view(id).state).toBe('success');
  }),
);

const child = { type: 'job', job: 'child' };
const each = (items, step = child) => ({ type: 'for-each', items, variable: 'x', steps: { step } });

test.each([
  ['two steps', { a: child, b: child, c: { ...child, skip: true } }, 3, true],
  ['listed items', { a: each([1, 2, 3]) }, 4, true],
  [
    'a variable, around a chain',
    { a: each('regions', { type: 'chain', first: ['a', 'b', 'c'], task: { ...child, variables: { app: 'task' } } }) },
    7,
    true,
  ],
  ['the files of an event', { a: each('event.paths') }, 2, false],
])('the forecast and a backfill count the children of %s as they will run', (_, steps, counts, isComplete) =>
  withTenant({}, async (sim) => {
    sim.save('child', { steps: { set: setting(1, '1') } });
    sim.save('job', { variables: { regions: ['north', 'south'] }, steps, triggers: [{ daily: { at: '13:00' } }] });
    expect(sim.tenant.forecast()).toMatchObject({ daily: { expected: counts }, isComplete });
    expect(sim.backfills.preview('job').perRun).toEqual({ counts, isComplete });
    await sim.advance('2h');
    if (isComplete) expect(sim.tenant.usage().daily.used).toBe(counts);
  }),
);
