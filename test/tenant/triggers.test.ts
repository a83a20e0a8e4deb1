import { describe, expect, test } from 'vitest';
import { failing, importing, quick, setting, statesOf, succeeding, versionOf } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const publishing = (project, rest = {}) => ({ type: 'publish', project, lenses: [{ lens: project }], ...rest });
const saveProject = (sim, name, base, ...steps) =>
  sim.projects.put(name, { base, steps: [...steps, { type: 'lens', name }] });
const outcomes = (sim, job) => sim.runsOf(job).map(({ state, reason }) => (reason ? `${state} ${reason}` : state));

/** A job whose launch gives a dataset the content, and the columns, that a test chooses. */
function datasetLoader(sim, dataset) {
  sim.save(`feed-${dataset}`, { steps: { load: importing(dataset) } });
  return async (content, columns) => {
    const others = sim.handleTask;
    sim.handleTask = (claim) =>
      claim.work.kind === 'import' ? { type: 'done', versions: [versionOf(dataset, content, columns)] } : others(claim);
    await sim.run(`feed-${dataset}`);
    sim.handleTask = others;
  };
}

test('an Event fires once for each path and etag, for files that arrive after it was made', () =>
  withTenant({}, async (sim) => {
    sim.events.fileArrived({ path: 'orders/old.csv', etag: '1' });
    sim.events.put('arrived', { connection: 'inbox', path: 'orders/*.csv' });
    sim.save('job', { triggers: [{ event: 'arrived' }], steps: { note: setting('file', 'event.path') } });
    for (const [path, etag] of [
      ['orders/a.csv', '1'],
      ['orders/a.csv', '1'],
      ['other/a.csv', '1'],
      ['orders/a.csv', '2'],
      ['orders/b.csv', '1'],
    ]) {
      sim.events.fileArrived({ path, etag });
    }
    expect(sim.runsOf('job').map(({ variables }) => variables.file)).toEqual([
      'orders/a.csv',
      'orders/a.csv',
      'orders/b.csv',
    ]);
  }));

test('a job that imports event.path loads every file, also of those that come together or while it runs', () =>
  withTenant({}, async (sim) => {
    sim.events.put('polled', { connection: 'exports', path: '*.csv' });
    sim.events.put('arrived', { connection: 'inbox', path: '*.csv' });
    const load = importing('orders', { from: { connection: 'inbox', path: '${event.path}' }, mode: 'keep' });
    sim.save('job', { triggers: [{ event: 'arrived' }, { event: 'polled' }], steps: { load } });
    for (const path of ['a.csv', 'b.csv', 'c.csv']) sim.events.fileArrived({ path, etag: '1' });
    const arrivals = ['d.csv', 'e.csv'].map((path) => ({ path, etag: '1' }));
    sim.handleTask = (claim) => (claim.run ? succeeding(claim) : { type: 'snooze', delayMs: 60_000, arrivals });
    await sim.advance('1s');
    expect(sim.runsOf('job').map(({ state, files }) => `${state} ${files}`)).toEqual(
      [...'abcde'].map((name) => `success ${name}.csv`),
    );
  }));

test('a polled Event is not counted, survives a failing connection, and reports the failure', () =>
  withTenant({}, async (sim) => {
    sim.events.put('arrived', { connection: 'exports', path: '*.csv' });
    sim.save('job', { ...quick, triggers: [{ event: 'arrived' }] });
    sim.handleTask = () => failing();
    await sim.advance('1h');
    expect(sim.jobs.status('job').why[0]).toMatchObject({
      code: 'event-failing',
      message: expect.stringContaining('It went wrong.'),
    });
    sim.handleTask = () => ({ type: 'snooze', delayMs: 60_000, arrivals: [{ path: 'a.csv', etag: '1' }] });
    await sim.advance('1h');
    expect(outcomes(sim, 'job')).toEqual(['success']);
    expect(sim.tenant.usage().daily.used).toBe(1);
  }));

test("a step's success triggers as it happens, and a job's only on Success", () =>
  withTenant({}, async (sim) => {
    sim.save('up', {
      steps: {
        first: setting('n', '1'),
        pause: { type: 'wait', delay: '1h', after: ['first'] },
        load: importing('orders', { after: ['pause'] }),
      },
    });
    sim.save('on-step', { ...quick, triggers: [{ job: 'up', step: 'first' }] });
    sim.save('on-job', { ...quick, triggers: [{ job: 'up' }] });
    await sim.run('up');
    expect([outcomes(sim, 'on-step'), outcomes(sim, 'on-job')]).toEqual([['success'], []]);
    sim.handleTask = () => failing();
    await sim.advance('2h');
    expect(outcomes(sim, 'on-job')).toEqual([]);
    sim.handleTask = succeeding;
    await sim.retry(sim.runsOf('up')[0].id);
    expect([outcomes(sim, 'on-step'), outcomes(sim, 'on-job')]).toEqual([['success'], ['success']]);
  }));

test('a dataset triggers only with new content, and updates during a run merge into one more run, on the latest version', () =>
  withTenant({}, async (sim) => {
    const feed = datasetLoader(sim, 'orders');
    saveProject(sim, 'report', 'orders');
    sim.save('job', { triggers: [{ dataset: 'orders' }], steps: { publish: publishing('report') } });
    sim.handleTask = () => undefined;
    for (const content of ['one', 'two', 'three', 'four']) await feed(content);
    sim.handleTask = succeeding;
    sim.report(sim.unfinished[0]);
    await feed('four');
    expect(sim.runsOf('job').map(({ steps }) => steps.publish.result.inputs[0].version)).toEqual([1, 4]);
  }));

test('a job that needs all its triggers waits for each of them since its last run', () =>
  withTenant({}, async (sim) => {
    for (const name of ['a', 'b']) sim.save(name, quick);
    sim.save('job', { ...quick, triggers: [{ job: 'a' }, { job: 'b' }], triggerMode: 'all' });
    const runsAfter = async (...names) => {
      for (const name of names) await sim.run(name);
      return sim.runsOf('job').length;
    };
    expect(await runsAfter('a', 'a')).toBe(0);
    expect(sim.jobs.status('job').why[0].message).toBe(
      'It needs all its triggers, and still waits for: When the job "b" succeeds.',
    );
    expect([await runsAfter('b'), await runsAfter('b'), await runsAfter('a')]).toEqual([1, 1, 2]);
  }));

test('cycles of triggers, children and datasets are rejected on save, and change nothing', () =>
  withTenant({}, (sim) => {
    sim.save('a', { steps: { load: importing('orders') } });
    sim.save('b', { ...quick, triggers: [{ dataset: 'orders' }] });
    sim.save('c', { ...quick, triggers: [{ job: 'b' }] });
    expect(() => sim.save('a', { steps: { load: importing('orders') }, triggers: [{ job: 'c' }] })).toThrow(
      'a → b → c → a',
    );
    expect(() => sim.save('c', { triggers: [{ job: 'b' }], steps: { child: { type: 'job', job: 'a' } } })).toThrow(
      'c → a → b → c',
    );
    expect(() => sim.save('d', { steps: { child: { type: 'job', job: 'd' } } })).toThrow('d → d');
    expect(sim.jobs.get('c').steps).toEqual(quick.steps);
    expect(() => sim.jobs.remove('b')).toThrow('used by the job "c"');
  }));

describe('skip when unchanged', () => {
  const hourly = (steps) => ({ triggers: [{ every: '1h' }], steps });

  test('a triggered publish of the same content makes no version and is not counted, and a launch always runs', () =>
    withTenant({}, async (sim) => {
      const feed = datasetLoader(sim, 'orders');
      await feed('one');
      saveProject(sim, 'report', 'orders');
      sim.save('job', hourly({ publish: publishing('report') }));
      await sim.advance('2h');
      await feed('one');
      await sim.advance('1h');
      await sim.run('job');
      await feed('two');
      await sim.advance('1h');
      expect(outcomes(sim, 'job')).toEqual(['success', 'skipped unchanged', 'skipped unchanged', 'success', 'success']);
      expect(sim.datasets.version('report').version).toBe(3);
      expect(sim.tenant.usage().daily.used).toBe(3 + 3);
    }));

  test.each([
    ['reads the clock', 'today()', {}, 'success'],
    ['uses a variable that changed', 'rate', { variables: { rate: 2, other: 1 } }, 'success'],
    ['has a date range that changed', 'rate', { dateRange: { from: '2027-01-01', to: '2027-01-01' } }, 'success'],
    ['does not use the variable that changed', 'rate', { variables: { rate: 1, other: 2 } }, 'skipped unchanged'],
  ])('a publish that %s', (_, expression, edit, outcome) =>
    withTenant({}, async (sim) => {
      const steps = [
        { type: 'compute', column: 'b', expression },
        { type: 'lens', name: 'report' },
      ];
      sim.projects.put('report', { base: 'orders', variables: { rate: 0 }, steps });
      await datasetLoader(sim, 'orders')('one');
      const job = { ...hourly({ publish: publishing('report') }), variables: { rate: 1, other: 1 } };
      sim.save('job', job);
      await sim.advance('1h');
      sim.save('job', { ...job, ...edit });
      await sim.advance('1h');
      expect(outcomes(sim, 'job')).toEqual(['success', outcome]);
    }),
  );

  test('an unchanged step or job does not hold up what needs it', () =>
    withTenant({}, async (sim) => {
      const feeds = { a: datasetLoader(sim, 'in-a'), b: datasetLoader(sim, 'in-b') };
      for (const name of ['a', 'b']) {
        await feeds[name]('one');
        saveProject(sim, name, `in-${name}`);
        sim.save(name, hourly({ publish: publishing(name, { lenses: [{ lens: name, dataset: `alone-${name}` }] }) }));
      }
      sim.save('c', { ...quick, triggers: [{ job: 'a' }, { job: 'b' }], triggerMode: 'all' });
      sim.save(
        'graph',
        hourly({ a: publishing('a'), b: publishing('b'), c: setting('n', '1', { after: ['a', 'b'] }) }),
      );
      await sim.advance('1h');
      await feeds.b('two');
      await sim.advance('2h');
      expect(statesOf(sim.runsOf('graph')[1].steps)).toEqual({ a: 'skipped', b: 'success', c: 'success' });
      expect(outcomes(sim, 'c')).toEqual(['success', 'success']);
    }));
});

test('a refresh runs what feeds a dataset in dependency order, each job once', () =>
  withTenant({}, async (sim) => {
    saveProject(sim, 'clean', 'orders');
    saveProject(sim, 'report', 'clean', { type: 'lookup', dataset: 'customers', on: { a: 'a' } });
    sim.save('reporting', { triggers: [{ dataset: 'clean' }], steps: { publish: publishing('report') } });
    sim.save('cleaning', { steps: { publish: publishing('clean') } });
    for (const name of ['clean', 'report'])
      sim.save(`${name} by hand`, { oneOff: true, steps: { publish: publishing(name) } });
    for (const name of ['orders', 'customers', 'unrelated'])
      sim.save(`load.${name}`, { steps: { load: importing(name) } });
    const { id } = sim.runs.refresh('dataset', 'report', {});
    await sim.advance('1m');
    expect(sim.view(id)).toMatchObject({ state: 'success', counted: false });
    expect(sim.runsOf().map(({ job }) => job)).toEqual([
      'refresh:report',
      'load.customers',
      'load.orders',
      'cleaning',
      'reporting',
    ]);
    expect(sim.tenant.usage().daily.used).toBe(4);
  }));

test('a backfill runs its days in order, stops at the limit, and can be resumed and cancelled', () =>
  withTenant({ guardrails: { daily: 2 } }, async (sim) => {
    sim.save('job', { steps: { load: importing('orders', { mode: 'replace-date-range' }) } });
    const days = ['2026-12-01', '2026-12-02', '2026-12-03', '2026-12-04'];
    const { id } = sim.backfills.start(
      'job',
      days.map((day) => ({ from: day, to: day })),
    );
    await sim.advance('1d');
    expect(sim.backfills.get(id)).toMatchObject({ state: 'stopped', reason: 'daily-limit', done: 2 });
    sim.backfills.resume(id);
    expect(sim.backfills.cancel(id).state).toBe('cancelled');
    await sim.advance('1d');
    sim.backfills.resume(id);
    await sim.advance('1m');
    expect(sim.backfills.get(id)).toMatchObject({ state: 'done', done: 4 });
    expect(sim.runsOf('job').flatMap(({ state, dateRange }) => (state === 'success' ? [dateRange.from] : []))).toEqual(
      days,
    );
  }));

test('a backfill that has stopped can be dismissed, and shows again when it is resumed', () =>
  withTenant({}, async (sim) => {
    sim.save('job', { steps: { load: importing('orders', { mode: 'replace-date-range' }) } });
    sim.handleTask = () => failing();
    const { id } = sim.backfills.start('job', [{ from: '2026-12-01', to: '2026-12-01' }]);
    expect(() => sim.backfills.dismiss(id)).toThrow('Cancel it first');
    await sim.advance('1m');
    sim.backfills.dismiss(id);
    expect(sim.backfills.list('job').items).toMatchObject([{ state: 'stopped', dismissed: true }]);
    expect(sim.backfills.resume(id)).toMatchObject({ state: 'running', dismissed: false });
  }));

test("a backfill collects the days for which its child jobs' imports found no file", () =>
  withTenant({}, async (sim) => {
    sim.save('child', { steps: { load: importing('orders', { mode: 'replace-date-range' }) } });
    sim.save('job', { steps: { child: { type: 'job', job: 'child' } } });
    sim.handleTask = ({ run }) => ({ type: 'done', result: { noFile: [run.dateRange] } });
    const days = ['2026-12-01', '2026-12-02'].map((day) => ({ from: day, to: day }));
    const { id } = sim.backfills.start('job', days);
    await sim.advance('1m');
    expect(sim.backfills.get(id)).toMatchObject({ state: 'done', noFile: [{ from: '2026-12-01', to: '2026-12-02' }] });
  }));

test('a backfill is rejected where a child would drop the other days', () =>
  withTenant({}, (sim) => {
    sim.save('child', { steps: { load: importing('orders') } });
    sim.save('job', { steps: { child: { type: 'job', job: 'child' } } });
    expect(() => sim.backfills.preview('job')).toThrow('"load" drops and replaces');
  }));

test('an unchanged step holds up no step trigger, and a step that triggers cannot be renamed', () =>
  withTenant({}, async (sim) => {
    await datasetLoader(sim, 'orders')('one');
    saveProject(sim, 'report', 'orders');
    sim.save('a', { triggers: [{ every: '1h' }], steps: { publish: publishing('report') } });
    sim.save('b', { ...quick, triggers: [{ every: '1h' }] });
    sim.save('c', { ...quick, triggers: [{ job: 'a', step: 'publish' }, { job: 'b' }], triggerMode: 'all' });
    await sim.advance('150m');
    expect([outcomes(sim, 'a'), outcomes(sim, 'c')]).toEqual([
      ['success', 'skipped unchanged'],
      ['success', 'success'],
    ]);
    expect(() => sim.save('a', quick)).toThrow('triggers the job "c"');
  }));

test('schedules of a job that needs all its triggers fold into one follow-up run', () =>
  withTenant({}, async (sim) => {
    sim.save('job', {
      triggers: [{ every: '1m' }, { every: '2m' }],
      triggerMode: 'all',
      steps: { slow: { type: 'wait', delay: '1d' } },
    });
    await sim.advance('1h');
    expect(outcomes(sim, 'job')).toEqual(['running delay', 'queued job-busy']);
  }));

test("a job's summary leads with a trigger that can fire, and names those that are deactivated", () =>
  withTenant({}, (sim) => {
    sim.save('job', { ...quick, triggers: [{ daily: { at: '2:00 AM' } }, { every: '1h' }] });
    const [nightly, hourly] = sim.jobs.status('job').triggers.map(({ text }) => text);
    expect(sim.jobs.status('job').deactivatedTriggers).toBeUndefined();
    sim.jobs.setActivity('job', 0, {});
    expect(sim.jobs.status('job')).toMatchObject({
      triggerCount: 2,
      firstTrigger: hourly,
      deactivatedTriggers: { count: 1, first: nightly },
    });
  }));
