import { describe, expect, test } from 'vitest';
import { failing, importing, setting, statesOf, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const loading = (dataset, rest) => ({ steps: { load: importing(dataset) }, ...rest });
const holding = () => undefined;
const networkFault = { type: 'retry', cause: { code: 'network', message: 'No answer.' } };

test("a dead worker's run resumes and frees its slot, and the dead attempt's late report is refused", () =>
  withTenant({ slots: 1 }, async (sim) => {
    sim.save('a', loading('a'));
    sim.save('b', loading('b'));
    sim.perform = holding;
    const [a, b] = [await sim.run('a'), await sim.run('b')];
    expect(b).toMatchObject({ state: 'queued', reason: 'no-free-slot' });
    expect(sim.tenant.usage().daily.used).toBe(1);
    const dead = sim.inHand.pop();
    await sim.pass('16s');
    expect(sim.report(dead)).toBe(false);
    expect(sim.view(b.id).state).toBe('queued');
    sim.perform = succeeding;
    sim.report(sim.inHand[0]);
    await sim.pass('1s');
    expect([sim.view(a.id).state, sim.view(b.id).state, sim.datasets.version('a').version]).toEqual([
      'success',
      'success',
      1,
    ]);
  }));

test('a task that kills every worker fails its run', () =>
  withTenant({}, async (sim) => {
    sim.save('job', loading('a'));
    sim.perform = holding;
    const { id } = await sim.run('job');
    for (let deaths = 0; deaths < 6; deaths++) {
      sim.inHand = [];
      await sim.pass('16s');
    }
    expect(sim.view(id)).toMatchObject({ state: 'error', reason: 'worker-lost' });
  }));

test('a cancelled run stays cancelled and commits nothing, whatever reports late', () =>
  withTenant({}, async (sim) => {
    sim.save('child', loading('a'));
    sim.save('job', { steps: { child: { type: 'job', job: 'child' }, next: setting('n', '1', { after: ['child'] }) } });
    sim.perform = holding;
    const { id } = await sim.run('job');
    sim.runs.cancel(id);
    expect(sim.tasks.renew(sim.inHand[0], [])).toBe(false);
    expect(sim.report(sim.inHand[0])).toBe(false);
    expect(sim.runsOf().map(({ state }) => state)).toEqual(['cancelled', 'cancelled']);
    expect(statesOf(sim.view(id).steps)).toEqual({ child: 'cancelled', next: 'cancelled' });
    expect(sim.rowsIn('versions')).toEqual([]);
  }));

test('a passing fault is retried with backoff and Retry-After, and bad data fails at once', () =>
  withTenant({}, async (sim) => {
    sim.save('job', loading('a', { preferences: { retries: 3 } }));
    const times = [];
    sim.perform = () => ({ ...networkFault, afterMs: times.push(sim.now) === 3 ? 60_000 : undefined });
    expect(await sim.run('job', {}, '1h')).toMatchObject({
      state: 'error',
      message: 'load: No answer. Gave up after 4 attempts.',
    });
    const [first, second, third] = times.slice(1).map((at, index) => at - times[index]);
    expect([first <= 500, second > first, third]).toEqual([true, true, 60_000]);
    sim.perform = () => times.push(sim.now) && failing();
    expect([(await sim.run('job', {}, '1h')).reason, times.length]).toEqual(['bad-data', 5]);
  }));

test('concurrent launches overlap, those from the portal do not, and writes to one dataset take turns', () =>
  withTenant({}, async (sim) => {
    sim.save('job', loading('a', { preferences: { concurrent: true } }));
    sim.perform = holding;
    await sim.run('job');
    expect(await sim.run('job')).toMatchObject({ state: 'running', reason: 'dataset-busy' });
    expect(() => sim.launch('job', {}, { trigger: 'portal' })).toThrow('has not ended');
    expect(sim.inHand).toHaveLength(1);
    sim.report(sim.inHand[0]);
    await sim.pass();
    expect(sim.inHand[0].versions).toMatchObject([{ dataset: 'a', version: 1 }]);
  }));

test('a waiting run holds no slot, and a child waits for its busy job', () =>
  withTenant({ slots: 1 }, async (sim) => {
    sim.save('slow', { steps: { pause: { type: 'wait', delay: '1h' }, load: importing('a', { after: ['pause'] }) } });
    sim.save('other', loading('b'));
    sim.save('parent', { steps: { child: { type: 'job', job: 'slow' } } });
    await sim.run('slow');
    const parent = await sim.run('parent');
    expect((await sim.run('other')).state).toBe('success');
    expect(sim.runsOf('slow')[1]).toMatchObject({ state: 'queued', reason: 'job-busy', parentRun: parent.id });
    await sim.pass('3h');
    expect(sim.view(parent.id).finishedAt).toMatch(/T14:00:00/);
  }));

test('an edit never changes a started run, and deleting the job cancels its runs and keeps their history', () =>
  withTenant({}, async (sim) => {
    const job = (value) => ({
      steps: { pause: { type: 'wait', delay: '1h' }, set: setting('n', value, { after: ['pause'] }) },
    });
    sim.save('job', job('1'));
    await sim.run('job');
    sim.save('job', job('2'));
    await sim.pass('2h');
    await sim.run('job');
    sim.jobs.remove('job');
    expect(sim.runsOf('job')).toMatchObject([{ variables: { n: 1 } }, { state: 'cancelled', reason: 'job-deleted' }]);
    expect(sim.nextAlarm).toBeUndefined();
  }));

describe('timeouts', () => {
  test("a job's timeout is shared by its steps, includes retries, and is not used up by waits", () =>
    withTenant({}, async (sim) => {
      sim.environments.put('short', { preferences: { timeout: '10m', retries: 20 } });
      sim.save('job', {
        environment: 'short',
        steps: {
          first: importing('a'),
          pause: { type: 'wait', delay: '30d', after: ['first'] },
          second: importing('b', { after: ['pause'], preferences: { timeout: '5h' } }),
        },
      });
      sim.perform = holding;
      const { id } = await sim.run('job', {}, '4m');
      sim.report(sim.inHand[0]);
      sim.perform = () => networkFault;
      await sim.pass('31d');
      expect(sim.view(id)).toMatchObject({ state: 'error', reason: 'timeout', finishedAt: '2027-02-03T12:10:00.000Z' });
    }));

  test("a wait's limit is not reset by a failed check or a restart", () =>
    withTenant({}, async (sim) => {
      sim.save('job', {
        steps: { file: { type: 'wait', file: { connection: 'exports', path: 'a.csv' }, timeLimit: '10m' } },
      });
      sim.perform = ({ attempt }) => (attempt === 1 ? networkFault : { type: 'snooze', delayMs: 60_000 });
      const { id } = await sim.run('job', {}, '4m');
      sim.restart('30s');
      await sim.pass('1h');
      expect(sim.view(id)).toMatchObject({ state: 'error', reason: 'timeout', finishedAt: '2027-01-04T12:10:00.000Z' });
      expect(sim.nextAlarm).toBeUndefined();
    }));
});

test('a file that arrives while its wait is looking is not slept through', () =>
  withTenant({}, async (sim) => {
    sim.save('job', { steps: { file: { type: 'wait', file: { connection: 'inbox', path: 'in/*.csv' } } } });
    sim.perform = holding;
    await sim.run('job');
    sim.events.fileArrived({ path: 'in/a.csv', etag: '1' });
    sim.report(sim.inHand[0], { type: 'snooze', delayMs: 3_600_000, wakeOn: 'inbox:in/' });
    await sim.pass();
    expect(sim.inHand).toMatchObject([{ attempt: 2 }]);
  }));

describe('retry', () => {
  const stepsPerformed = (sim, fails) => {
    const performed = [];
    sim.perform = (claim) => {
      performed.push(`${claim.work.kind} ${claim.run.step}`);
      return fails(claim) ? failing() : succeeding(claim);
    };
    return performed;
  };

  test("resumes at the failed step with the failed run's range and variables, by either definition", () =>
    withTenant({}, async (sim) => {
      const job = (value) => ({
        variables: { n: 0 },
        dateRange: { days: 1, endingOn: 'current-date' },
        steps: {
          a: importing('a'),
          count: setting('n', 'n + 1'),
          b: importing('b', { after: ['a'] }),
          cleanUp: importing('c', { after: ['b.error'] }),
          last: setting('by', value, { after: ['b'] }),
        },
      });
      sim.save('job', job("'original'"));
      stepsPerformed(sim, ({ run }) => run.step === 'b');
      const failed = await sim.run('job', { variables: { n: 10 } });
      sim.save('job', job("'current'"));
      await sim.pass('2d');
      for (const by of ['current', 'original']) {
        const performed = stepsPerformed(sim, () => false);
        const retried = await sim.retry(failed.id, by);
        expect(performed).toEqual(['import b']);
        expect(retried).toMatchObject({
          state: 'success',
          retryOf: failed.id,
          dateRange: failed.dateRange,
          variables: { n: 11, by },
        });
        expect(retried.steps.cleanUp.state).toBe('skipped');
      }
    }));

  test('goes on from the failed iteration of a loop and the failed task of a chain', () =>
    withTenant({}, async (sim) => {
      sim.save('job', {
        steps: {
          each: { type: 'for-each', items: [1, 2, 3], variable: 'item', steps: { load: importing('a') } },
          chain: { type: 'chain', next: 'x → y\ny → z\nx → w', task: importing('b') },
        },
      });
      stepsPerformed(sim, ({ run }) => ['each[2]/load', 'chain/y'].includes(run.step));
      const failed = await sim.run('job');
      expect(statesOf(failed.steps.chain.tasks)).toEqual({ x: 'success', y: 'error', z: 'blocked', w: 'success' });
      const performed = stepsPerformed(sim, () => false);
      expect((await sim.retry(failed.id)).state).toBe('success');
      expect(performed.sort()).toEqual([
        'import chain/y',
        'import chain/z',
        'import each[2]/load',
        'import each[3]/load',
      ]);
    }));

  test('exports again, to the corrected place, without publishing again', () =>
    withTenant({ guardrails: { daily: 2 } }, async (sim) => {
      sim.save('feed', loading('orders'));
      await sim.run('feed');
      sim.projects.put('report', {
        base: 'orders',
        steps: [
          { type: 'lens', name: 'one' },
          { type: 'lens', name: 'two' },
        ],
      });
      const lens = (name, path) => ({ lens: name, export: { connection: 'exports', path } });
      const job = (path) => ({
        steps: { publish: { type: 'publish', project: 'report', lenses: [lens('one', path), lens('two', 'two.csv')] } },
      });
      sim.save('job', job('wrong.csv'));
      const isWrong = ({ work }) => work.target?.path === 'wrong.csv';
      stepsPerformed(sim, isWrong);
      const failed = await sim.run('job');
      expect(failed).toMatchObject({ state: 'completed-with-errors', reason: 'export-failed' });
      sim.save('job', job('right.csv'));
      const performed = stepsPerformed(sim, isWrong);
      expect(await sim.retry(failed.id)).toMatchObject({ state: 'success', counted: false });
      expect([performed, sim.datasets.version('one').version]).toEqual([['export publish'], 1]);
    }));
});
