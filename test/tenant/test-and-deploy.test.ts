import { describe, expect, test } from 'vitest';
import { failing, importing, quick, setting, statesOf, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const conflict = (code) => expect.objectContaining({ code, details: { status: 409 } });
const asTest = { kind: 'test' };
const deploy = (sim, name, body = {}) => sim.jobDrafts.deploy(name, body, 'api');
const publishing = (rest = {}) => ({ type: 'publish', project: 'report', lenses: [{ lens: 'report' }], ...rest });
const saveReport = (sim, steps = []) =>
  sim.projects.put('report', { base: 'orders', steps: [...steps, { type: 'lens', name: 'report' }] });

describe('a draft', () => {
  test("is a conflict when saved over another's change", () =>
    withTenant({}, (sim) => {
      const { revision } = sim.jobDrafts.put('j', { definition: quick });
      expect(() => sim.jobDrafts.put('j', { definition: quick })).toThrow(conflict('draft-changed'));
      sim.jobDrafts.put('j', { definition: { ...quick, description: 'first' }, revision });
      for (const act of [
        () => sim.jobDrafts.put('j', { definition: { ...quick, description: 'second' }, revision }),
        () => sim.jobDrafts.remove('j', revision),
        () => deploy(sim, 'j', { revision }),
      ])
        expect(act).toThrow(conflict('draft-changed'));
      expect(sim.jobDrafts.get('j').definition.description).toBe('first');
    }));

  test('saves with issues, shows them, and changes nothing that is live', () =>
    withTenant({}, async (sim) => {
      sim.save('j', quick);
      const definition = { triggers: [{ every: '1m' }], steps: { only: setting('n', 'missing') } };
      expect(sim.jobDrafts.put('j', { definition }).flaws).toHaveLength(1);
      expect(sim.nextAlarm).toBeUndefined();
      expect((await sim.run('j')).variables).toEqual({ n: 1 });
      expect(() => sim.launch('j', asTest)).toThrow(/missing/);
    }));

  test('does not replace a version that was deployed meanwhile, unless forced', () =>
    withTenant({}, (sim) => {
      sim.save('j', quick);
      sim.jobDrafts.put('j', { definition: { ...quick, description: 'mine' } });
      sim.save('j', { ...quick, description: 'theirs' });
      expect(() => deploy(sim, 'j')).toThrow(conflict('job-changed'));
      expect(() => deploy(sim, 'j', { replaces: 3 })).toThrow(conflict('job-changed'));
      expect(deploy(sim, 'j', { force: true }).steps.activate.result.version).toBe(3);
    }));

  test('a draft that names the version that it was made from does not replace a later one unseen', () =>
    withTenant({}, async (sim) => {
      sim.save('j', quick);
      sim.save('j', { ...quick, description: 'theirs' });
      const { revision } = sim.jobDrafts.put('j', { definition: { ...quick, description: 'mine' }, basedOn: 1 });
      sim.jobDrafts.put('j', { definition: { ...quick, description: 'still mine' }, revision });
      expect(() => deploy(sim, 'j')).toThrow(conflict('job-changed'));
    }));
});

describe('a test run', () => {
  test('uses the draft, or the live job if there is none', () =>
    withTenant({}, async (sim) => {
      sim.save('j', quick);
      expect(await sim.run('j', asTest)).toMatchObject({ kind: 'test', variables: { n: 1 } });
      for (const name of ['j', 'new']) {
        sim.jobDrafts.put(name, { definition: { steps: { only: setting('n', '2') } } });
        expect(await sim.run(name, asTest)).toMatchObject({ state: 'success', variables: { n: 2 } });
      }
    }));

  test.each(['success', 'error'])('that ends as %s leaves no trace, and neither do its children', (state) =>
    withTenant({ guardrails: { daily: 0 } }, async (sim) => {
      saveReport(sim);
      const notifications = ['errors', 'success'].map((on) => ({ on, email: 'team@example.com' }));
      const lenses = [{ lens: 'report', export: { connection: 'exports', path: 'report.csv' } }];
      sim.save('child', { notifications, steps: { publish: publishing({ lenses, failOnSchemaChange: true }) } });
      const steps = {
        load: importing('orders'),
        child: { type: 'job', job: 'child', after: ['load'] },
        call: { type: 'call', url: 'https://example.com/start', after: ['child'] },
        chain: { type: 'chain', first: ['a'], task: importing('last'), alertOn: ['failure', 'end'], after: ['call'] },
      };
      sim.save('j', { notifications, deadline: { within: '1s' }, steps });
      const triggers = [{ job: 'j' }, { job: 'j', step: 'load' }, { job: 'child' }, { dataset: 'report' }];
      sim.save('follower', { ...quick, triggers });
      const tables = sim.database.sql.exec("select name from sqlite_master where type = 'table'").toArray();
      const mayChange = /^(_|sqlite_|test_versions$|timers$|meters$)/;
      const everything = () => tables.flatMap(({ name }) => (mayChange.test(name) ? [] : [[name, sim.rowsIn(name)]]));
      const before = everything();

      const claims = [];
      sim.handleTask = (claim) => {
        claims.push(claim);
        return state === 'error' && claim.work.step.dataset === 'last' ? failing() : succeeding(claim);
      };
      const run = await sim.run('j', asTest, '1m');
      expect(run).toMatchObject({ state, counted: false, steps: { call: { state: 'skipped', reason: 'test-run' } } });
      expect(claims.map(({ work }) => work.kind)).toEqual(['import', 'publish', 'import']);
      expect(claims[1].work.project.inputs[0].contentHash).toBe(claims[0].taskId);
      expect(sim.runsOf().map(({ job, kind }) => `${job} ${kind}`)).toEqual(['j test', 'child test']);
      expect(everything()).toEqual(before);
    }),
  );

  test('makes calls when it is told to', () =>
    withTenant({}, async (sim) => {
      sim.save('j', { steps: { call: { type: 'call', url: 'https://example.com/start' } } });
      expect((await sim.run('j', { ...asTest, calls: true })).steps.call.state).toBe('success');
    }));

  test("neither waits for the job's own runs nor holds them up, and ends with the job", () =>
    withTenant({}, async (sim) => {
      sim.save('j', { triggers: [{ every: '1m' }], steps: { load: importing('orders') } });
      sim.handleTask = () => undefined;
      sim.launch('j', asTest);
      await sim.advance('61s');
      sim.launch('j', asTest);
      await sim.advance('1s');
      expect(sim.unfinished.map(({ run }) => Boolean(run.test))).toEqual([true, false, true]);
      sim.jobs.remove('j');
      expect(sim.runsOf().map(({ state }) => state)).toEqual(['cancelled', 'cancelled', 'cancelled']);
    }));

  test('cannot become a production run by a retry or a shared key', () =>
    withTenant({}, async (sim) => {
      sim.save('j', { steps: { load: importing('orders') } });
      sim.handleTask = () => failing();
      const id = sim.launch('j', asTest, { idempotencyKey: 'same' });
      await sim.advance('1s');
      await expect(sim.retry(id)).rejects.toThrow(conflict('not-retryable'));
      expect(sim.launch('j', {}, { idempotencyKey: 'same' })).not.toBe(id);
    }));

  test('keeps its results for a week, and then causes no more work', () =>
    withTenant({}, async (sim) => {
      sim.save('j', { steps: { load: importing('orders') } });
      let kept;
      sim.handleTask = (claim) => {
        if (claim.work.kind === 'clean-up') kept = sim.datasets.surveyStorage().manifestKeys;
        return succeeding(claim);
      };
      const { id } = await sim.run('j', asTest, '6d');
      expect(kept).toEqual([sim.runs.testResult(id, 'orders').manifestKey]);
      await sim.advance('2d');
      expect([kept, sim.runs.testResults(id), sim.nextAlarm]).toEqual([[], [], undefined]);
    }));
});

describe('a deploy run', () => {
  test('makes the draft live, warns of skipped steps, and is free; a plain save records no run', () =>
    withTenant({ guardrails: { daily: 0 } }, (sim) => {
      sim.save('other', { ...quick });
      const definition = { triggers: [{ every: '1h' }], steps: { only: setting('n', '1', { skip: true }) } };
      sim.jobDrafts.put('j', { definition });
      const run = deploy(sim, 'j');
      expect(run).toMatchObject({ kind: 'deploy', state: 'success', counted: false });
      expect(Object.keys(run.steps)).toEqual(['schemas', 'expressions', 'cycles', 'connections', 'rights', 'activate']);
      expect(run.steps.activate.result).toEqual({ version: 1, warnings: ['The step "only" is set to be skipped.'] });
      expect(sim.jobs.get('j')).toEqual(definition);
      expect(() => sim.jobDrafts.get('j')).toThrow(/no draft/);
      expect(sim.runsOf().map(({ id }) => id)).toEqual([run.id]);
      expect(sim.rowsIn('jobs').map((job) => job.last_state)).toEqual([null, null]);
    }));

  test.each([
    ['schemas', { steps: { a: publishing({ lenses: [{ lens: 'none' }] }) } }],
    ['expressions', { steps: { a: setting('n', '1 +') } }],
    ['cycles', { steps: { a: setting('n', '1', { after: ['b'] }), b: setting('n', '1', { after: ['a'] }) } }],
    ['cycles', { triggers: [{ dataset: 'orders' }], steps: { a: importing('orders') } }],
    ['connections', { steps: { a: importing('x', { from: { connection: 'nowhere', path: 'a.csv' } }) } }],
    ['connections', { steps: { a: importing('x', { from: { connection: 'inbox', table: 'a' } }) } }],
    [
      'rights',
      { steps: { a: publishing({ lenses: [{ lens: 'report', export: { connection: 'inbox', path: 'a.csv' } }] }) } },
    ],
  ])('fails at %s and leaves the live job and the draft (%#)', (check, definition) =>
    withTenant({}, (sim) => {
      saveReport(sim);
      sim.save('j', quick);
      sim.jobDrafts.put('j', { definition });
      const { state, steps } = deploy(sim, 'j');
      expect(state).toBe('error');
      const failed = Object.entries(statesOf(steps)).filter(([, each]) => each !== 'success');
      expect(failed).toEqual([
        [check, 'error'],
        ['activate', 'blocked'],
      ]);
      expect(steps[check].result.flaws).toHaveLength(1);
      expect([sim.jobs.get('j'), sim.jobDrafts.get('j').definition]).toEqual([quick, definition]);
    }),
  );

  test('restores an earlier version with the project version that it had', () =>
    withTenant({}, async (sim) => {
      sim.save('load', { steps: { load: importing('orders') } });
      await sim.run('load');
      const job = (projectVersion) => ({ steps: { publish: { ...publishing(), projectVersion } } });
      for (const [at, steps] of [[], [{ type: 'filter', keep: 'a > 1' }]].entries()) {
        saveReport(sim, steps);
        sim.save('j', job(at + 1));
      }
      expect(sim.deployments.restore('j', 1, 'api').state).toBe('success');
      const { items } = sim.deployments.versions('j', { limit: 10 });
      expect(items.map(({ version, live, pins }) => [version, live, pins.projects.report])).toEqual([
        [3, true, 1],
        [2, false, 2],
        [1, false, 1],
      ]);
      expect(sim.jobs.get('j')).toEqual(job(1));
      sim.handleTask = () => undefined;
      await sim.run('j');
      expect(sim.unfinished[0].work.project.version).toBe(1);
    }));

  test("does not offer a deleted job's versions to a new one of the same name", () =>
    withTenant({}, (sim) => {
      for (const description of ['a', 'b']) sim.save('j', { ...quick, description });
      sim.jobs.remove('j');
      sim.save('j', quick);
      expect(sim.deployments.version('j', 1).definition).toEqual(quick);
      expect(() => sim.deployments.restore('j', 2, 'api')).toThrow(/no version 2/);
    }));
});
