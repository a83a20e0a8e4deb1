import { describe, expect, test } from 'vitest';
import { inSavingOrder } from '../../core/definitions/saving-order.ts';
import { makeLive } from '../../durable-objects/tenant/jobs/save.ts';
import { failing, importing, quick, setting, statesOf, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const byName = { type: 'job', job: '${task}' };
const chainOf = (next, task = byName, rest = {}) => ({ ...rest, steps: { chain: { type: 'chain', next, task } } });
const jobsRun = (sim) => sim.runsOf().map(({ job }) => job);

const withJobs = (act, settings = {}) =>
  withTenant(settings, (sim) => {
    for (const name of ['a', 'b', 'c']) sim.save(name, { steps: { load: importing(name) } });
    return act(sim);
  });

/** Plays the runner, for which each dataset of `tables` holds these pairs. */
function serveTables(sim, tables) {
  sim.handleTask = (claim) =>
    claim.work.kind === 'read-chain'
      ? { type: 'done', result: { next: tables[claim.work.step.next.dataset] } }
      : succeeding(claim);
}

test('each task runs the job of its name, in order, and holds the id of that run', () =>
  withJobs(async (sim) => {
    sim.save('all', chainOf('First step, Next step\nb, c\na, b'));
    const { state, steps } = await sim.run('all');
    expect([state, jobsRun(sim)]).toEqual(['success', ['all', 'a', 'b', 'c']]);
    for (const [task, { result }] of Object.entries(steps.chain.tasks))
      expect([result.job, sim.view(result.runId).job]).toEqual([task, task]);
  }));

test("a job's name may have text around the task's, also in a loop of the task", () =>
  withTenant({}, async (sim) => {
    for (const name of ['load-x', 'load-y']) sim.save(name, quick);
    const run = { type: 'job', job: 'load-${task}' };
    const job = chainOf('x → y', { type: 'for-each', items: [1, 2], variable: 'n', steps: { run } });
    sim.save('all', job);
    expect(sim.backfills.preview('all').perRun).toEqual({ counts: 5, isComplete: true });
    await sim.run('all');
    expect(jobsRun(sim)).toEqual(['all', 'load-x', 'load-x', 'load-y', 'load-y']);
  }));

describe('on save', () => {
  test.each([
    [chainOf('a → missing'), 'steps.chain.task.job: There is no job named "missing".'],
    [chainOf('a → all'), 'in a cycle: all → all'],
    [chainOf('a → b', byName, { triggers: [{ job: 'b' }] }), 'in a cycle: all → b → all'],
    [{ steps: { run: byName } }, 'Only a step in a task chain'],
    [chainOf('a → b', { type: 'job', job: '${other}' }), 'The only expression that it may hold is ${task}'],
    [chainOf('a → b → c', { type: 'job', job: 'a' }), 'Every task would run the job "a" in the same way.'],
    [chainOf({ dataset: 'order' }, { type: 'job', job: 'a', variables: { n: 1 } }), 'Every task would run'],
  ])('a chain that cannot do what it says is refused: %#', (job, message) =>
    withJobs((sim) => expect(() => sim.save('all', job)).toThrow(message)),
  );

  test('its jobs are in use, and cannot be made to run the chain', () =>
    withJobs((sim) => {
      sim.save('all', chainOf('a → b'));
      expect(() => sim.jobs.remove('b')).toThrow('is used by the job "all"');
      expect(() => sim.save('b', { steps: { run: { type: 'job', job: 'all' } } })).toThrow('b → all → b');
      sim.save('all', chainOf('a → c'));
      sim.jobs.remove('b');
    }));

  test('a definitions file saves the jobs before the chain that names them', () => {
    const jobs = { all: chainOf('a → b'), b: quick, a: quick };
    expect(inSavingOrder({ jobs }).map(({ name }) => name)).toEqual(['a', 'b', 'all']);
  });
});

describe('one job for every task', () => {
  const child = { variables: { region: '' }, steps: { set: setting('seen', 'region') } };

  test("runs if it is passed the task's name, or declares it", () =>
    withTenant({}, async (sim) => {
      sim.save('passed', child);
      sim.save('declares', { variables: { task: '' }, steps: { set: setting('seen', 'task') } });
      for (const task of [{ job: 'passed', variables: { region: 'task' } }, { job: 'declares' }]) {
        sim.save('all', chainOf('x → y', { type: 'job', ...task }));
        await sim.run('all');
        expect(sim.runsOf(task.job).map(({ variables }) => variables.seen)).toEqual(['x', 'y']);
      }
    }));

  test('is refused if the name goes to a misspelt variable', () =>
    withTenant({}, (sim) => {
      sim.save('passed', child);
      const job = chainOf('x → y', { type: 'job', job: 'passed', variables: { regoin: 'task' } });
      expect(() => sim.save('all', job)).toThrow('The job has no such variable. Did you mean "region"?');
    }));

  test('fails without running it, in a job that was stored before this was checked', () =>
    withJobs(async (sim) => {
      const stored = chainOf('a → b → c', { type: 'job', job: 'a' });
      sim.kernel.transact((tx) => makeLive(tx, 'all', stored));
      expect(sim.jobs.get('all')).toEqual(stored);
      expect(await sim.run('all')).toMatchObject({ state: 'error', message: expect.stringContaining('Every task') });
      expect(jobsRun(sim)).toEqual(['all']);
    }));
});

describe('with its table in a dataset', () => {
  const fromDataset = (dataset, rest) => chainOf({ dataset }, byName, rest);

  test('a missing job fails the chain before any job runs, and a retry reads the corrected table', () =>
    withJobs(async (sim) => {
      sim.save('all', fromDataset('order'));
      serveTables(sim, { order: [['a', 'gone']] });
      const failed = await sim.run('all');
      expect(failed.steps.chain).toMatchObject({
        reason: 'invalid-chain',
        message: 'There is no job named "gone". No task was started.',
      });
      serveTables(sim, { order: [['a', 'b']] });
      expect((await sim.retry(failed.id)).state).toBe('success');
      expect(jobsRun(sim)).toEqual(['all', 'all', 'a', 'b']);
    }));

  test.each([
    ['itself', 'all', {}, 'all → all'],
    ['a job that triggers it', 'b', { triggers: [{ job: 'b' }] }, 'all → b → all'],
    ['a chain that names it', 'inner', {}, 'all → inner → all'],
  ])('a chain that names %s fails', (_, named, rest, cycle) =>
    withJobs(async (sim) => {
      sim.save('inner', fromDataset('back'));
      sim.save('all', fromDataset('order', rest));
      serveTables(sim, { order: [['a', named]], back: [['c', 'all']] });
      expect(await sim.run('all')).toMatchObject({ state: 'error', message: expect.stringContaining(cycle) });
    }),
  );

  test('the forecast says that it is incomplete, and a backfill is refused', () =>
    withJobs((sim) => {
      sim.save('all', fromDataset('order', { triggers: [{ daily: { at: '13:00' } }] }));
      expect(sim.tenant.forecast()).toMatchObject({ daily: { expected: 2 }, isComplete: false });
      expect(() => sim.backfills.preview('all')).toThrow('finds its jobs in a dataset');
    }));
});

test('the forecast, the guardrails and a backfill see each job', () =>
  withJobs(
    async (sim) => {
      sim.save('all', chainOf('a → b → c', byName, { triggers: [{ daily: { at: '13:00' } }] }));
      expect(sim.tenant.forecast()).toMatchObject({ daily: { expected: 4 }, isComplete: true });
      expect(() => sim.backfills.preview('all')).toThrow('The step "load"');
      const { steps } = await sim.run('all');
      expect(statesOf(steps.chain.tasks)).toEqual({ a: 'success', b: 'success', c: 'error' });
      expect(sim.view(steps.chain.tasks.c.result.runId).state).toBe('over-limit');
    },
    { guardrails: { daily: 3 } },
  ));

test('a test of the chain tests each job, and writes nothing', () =>
  withJobs(async (sim) => {
    sim.save('all', chainOf('a → b'));
    const { state, steps } = await sim.run('all', { kind: 'test' });
    const children = Object.values(steps.chain.tasks).map(({ result }) => sim.view(result.runId));
    expect([state, ...children.map(({ job, kind }) => `${job} ${kind}`)]).toEqual(['success', 'a test', 'b test']);
    expect([sim.rowsIn('datasets'), sim.tenant.usage().daily.used]).toEqual([[], 0]);
  }));

test('a retry resumes the failed job, and does not repeat those that succeeded', () =>
  withJobs(async (sim) => {
    sim.save('all', chainOf('a → b → c'));
    sim.handleTask = (claim) => (claim.run?.job === 'b' ? failing() : succeeding(claim));
    const failed = await sim.run('all');
    expect(statesOf(failed.steps.chain.tasks)).toEqual({ a: 'success', b: 'error', c: 'blocked' });
    sim.handleTask = succeeding;
    const { state, steps } = await sim.retry(failed.id);
    expect([state, jobsRun(sim)]).toEqual(['success', ['all', 'a', 'b', 'all', 'b', 'c']]);
    expect(sim.view(steps.chain.tasks.b.result.runId).retryOf).toBe(failed.steps.chain.tasks.b.result.runId);
  }));

test("a retry of a step that now names another job does not take over the failed job's progress", () =>
  withTenant({}, async (sim) => {
    for (const name of ['a', 'b'])
      sim.save(name, { steps: { one: importing(`${name}1`), two: importing(`${name}2`, { after: ['one'] }) } });
    sim.save('parent', { steps: { run: { type: 'job', job: 'a' } } });
    sim.handleTask = (claim) => (claim.work.step?.dataset === 'a2' ? failing() : succeeding(claim));
    const failed = await sim.run('parent');
    sim.save('parent', { steps: { run: { type: 'job', job: 'b' } } });
    await sim.retry(failed.id);
    expect(sim.rowsIn('datasets').map(({ name }) => name)).toEqual(['a1', 'b1', 'b2']);
  }));
