import { describe, expect, test } from 'vitest';
import { importing, quick, succeeding, versionOf } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const asTest = { kind: 'test' };
const publishing = (rest) => ({ type: 'publish', project: 'report', lenses: [{ lens: 'report' }], ...rest });
const guarded = { steps: { publish: publishing({ failOnSchemaChange: true }) } };

/** Makes every import of `orders` write these columns, and runs one. */
async function loadColumns(sim, ...names) {
  const columns = names.map((name) => ({ name, type: 'integer' }));
  sim.handleTask = (claim) =>
    claim.work.kind === 'import'
      ? { type: 'done', versions: [versionOf('orders', claim.taskId, columns)] }
      : succeeding(claim);
  await sim.run('load');
}

/** The project reads the column `a` before its lens, and `late` only after it. */
const withReport = (job, act) =>
  withTenant({}, async (sim) => {
    sim.save('load', { steps: { load: importing('orders') } });
    await loadColumns(sim, 'a', 'late');
    const filter = (column) => ({ type: 'filter', keep: `${column} > 1` });
    sim.projects.put('report', {
      base: 'orders',
      steps: [filter('a'), { type: 'lens', name: 'report' }, filter('late')],
    });
    sim.save('j', job);
    sim.jobDrafts.put('j', { definition: { ...job, description: 'new' } });
    await act(sim);
  });

describe.each([
  ['deploy', (sim, body = {}) => sim.jobDrafts.deploy('j', body, 'api')],
  ['restore', (sim, body) => sim.deployments.restore('j', 1, 'api', body)],
])('a %s', (_, goLive) => {
  test('fails its schemas check while the project names a missing column', () =>
    withReport({ steps: { load: importing('orders'), publish: publishing({ after: ['load'] }) } }, async (sim) => {
      await loadColumns(sim, 'b');
      const { state, steps } = goLive(sim, { acceptColumns: true });
      expect([state, steps.schemas.state, steps.activate.state]).toEqual(['error', 'error', 'blocked']);
      expect(steps.schemas.result.flaws).toEqual([
        { path: ['steps', 'publish', 'project'], message: expect.stringMatching(/"report" does not fit.*Step 1.*"a"/) },
      ]);
      expect(sim.jobDrafts.get('j').flaws).toEqual(steps.schemas.result.flaws);
      await loadColumns(sim, 'a');
      expect(goLive(sim).state).toBe('success');
    }));

  test('checks the project against the pinned version of an input', () =>
    withReport({ steps: { publish: publishing({ inputs: { orders: 1 } }) } }, async (sim) => {
      await loadColumns(sim, 'b');
      expect(goLive(sim).state).toBe('success');
    }));

  test('accepts changed columns only when it is asked to', () =>
    withReport(guarded, async (sim) => {
      await loadColumns(sim, 'a', 'late', 'extra');
      expect(goLive(sim)).toMatchObject({
        state: 'error',
        reason: 'schema-changed',
        steps: { schemas: { state: 'error', message: expect.stringContaining('"extra" (integer) was added') } },
      });
      expect((await sim.run('j')).reason).toBe('schema-changed');
      expect(goLive(sim, { acceptColumns: true }).steps.activate.result.warnings).toEqual([
        expect.stringMatching(/"extra".*was accepted/),
      ]);
      expect((await sim.run('j')).state).toBe('success');
    }));
});

test('a draft that imports the missing column in a new way is deployed with a warning', () =>
  withReport({ steps: { publish: publishing() } }, async (sim) => {
    await loadColumns(sim, 'b');
    const definition = { steps: { load: importing('orders'), publish: publishing({ after: ['load'] }) } };
    const { revision } = sim.jobDrafts.get('j');
    expect(sim.jobDrafts.put('j', { definition, revision })).toMatchObject({
      flaws: [],
      warnings: [expect.stringContaining('does not fit')],
    });
    expect(sim.jobDrafts.deploy('j', {}, 'api').state).toBe('success');
  }));

test('a test stops at changed columns as a real run would, and can go past them without accepting them for good', () =>
  withReport(guarded, async (sim) => {
    expect((await sim.run('j', asTest)).state).toBe('success');
    await loadColumns(sim, 'a');
    const { reason, steps } = await sim.run('j', asTest);
    expect([reason, steps.publish.remedies]).toEqual(['schema-changed', undefined]);
    expect((await sim.run('j', { ...asTest, acceptColumns: true })).state).toBe('success');
    expect((await sim.run('j')).reason).toBe('schema-changed');
  }));

test("a test that names a revision or a version never runs a colleague's newer one", () =>
  withTenant({}, async (sim) => {
    const saying = (who) => ({ ...quick, variables: { who } });
    const tested = async (options) => (await sim.run('j', { ...asTest, ...options })).variables.who;
    sim.save('j', saying('live'));
    const { revision } = sim.jobDrafts.put('j', { definition: saying('mine') });
    expect([await tested({ revision }), await tested({ version: 1 })]).toEqual(['mine', 'live']);
    sim.jobDrafts.put('j', { definition: saying('theirs'), revision });
    sim.save('j', saying('newer'));
    await expect(tested({ revision })).rejects.toMatchObject({ code: 'draft-changed' });
    await expect(tested({ version: 1 })).rejects.toMatchObject({ code: 'job-changed' });
  }));

test("a child's cut input is recorded once, also on its parent, whatever the log level", () =>
  withTenant({}, async (sim) => {
    sim.save('child', { preferences: { logLevel: 'error' }, steps: { load: importing('orders') } });
    sim.save('j', { steps: { child: { type: 'job', job: 'child' } } });
    const cut = { input: 'inbox/orders.csv', unit: 'row', read: 5 };
    sim.handleTask = (claim) => {
      for (const _ of [1, 2]) sim.tasks.renew(claim, [{ at: sim.now, level: 'warning', message: 'Cut.', cut }]);
      return succeeding(claim);
    };
    await sim.run('j', { ...asTest, recordLimit: 5 });
    const cuts = [{ ...cut, job: 'child', step: 'load' }];
    expect(sim.runsOf()).toMatchObject([{ cuts }, { cuts }]);
  }));
