import { expect, test } from 'vitest';
import { failing, importing, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const recordOf = (sim, { id }) => sim.runs.find(id) ?? sim.history.get(id).run;
const outlookOf = (sim, run) => sim.runs.retryOutlook(recordOf(sim, run));
const loading = { steps: { load: importing('orders') } };

async function failedRun(sim, job = loading) {
  sim.save('job', job);
  sim.handleTask = () => failing();
  return sim.run('job');
}

test('a run that has been retried names its latest retry and that state, in history and in the alerts too', () =>
  withTenant({}, async (sim) => {
    const failed = await failedRun(sim);
    expect(outlookOf(sim, failed)).toMatchObject({ possible: true, retriedBy: undefined });
    const second = await sim.retry(failed.id);
    await sim.advance('1m');
    expect(sim.runs.find(failed.id)).toBeUndefined();
    expect(outlookOf(sim, failed)).toMatchObject({ possible: false, retriedBy: { id: second.id, state: 'error' } });

    sim.handleTask = () => undefined;
    const third = await sim.retry(second.id);
    expect(outlookOf(sim, failed).retriedBy).toEqual({ id: third.id, state: 'running' });
    sim.report(sim.unfinished[0]);
    await sim.advance('1m');
    const done = { id: third.id, state: 'success' };
    expect(sim.runs.retriesOf([failed.id, second.id, third.id])).toEqual([done, done, undefined]);
    const alerts = sim.alerts.list({ limit: 9 }).items.filter(({ kind }) => kind === 'errors');
    expect(alerts.map(({ retriedBy }) => retriedBy)).toEqual([done, done]);
  }));

test('a retry is not offered for a run that only rejected rows, or whose job is busy or deleted', () =>
  withTenant({}, async (sim) => {
    const failed = await failedRun(sim, { ...loading, variables: { n: 0 } });
    sim.handleTask = () => undefined;
    const other = await sim.run('job', { variables: { n: 1 } });
    expect(outlookOf(sim, failed)).toMatchObject({ possible: false, reason: 'already-running' });
    const [claim] = sim.unfinished;
    sim.report(claim, { ...succeeding(claim), problem: { code: 'rows-rejected', message: '3 rows.' } });
    expect(outlookOf(sim, other)).toMatchObject({ possible: false, reason: 'not-retryable' });
    expect(outlookOf(sim, failed).possible).toBe(true);
    const refresh = sim.runs.refresh('job', 'job', { dateRange: { from: '2027-01-01', to: '2027-01-01' } });
    sim.jobs.remove('job');
    for (const run of [failed, refresh])
      expect(outlookOf(sim, run)).toMatchObject({ possible: false, reason: 'job-deleted' });
  }));

test('at a limit, a free retry is offered, and one that would count is not until the limit resets', () =>
  withTenant({ guardrails: { daily: 1 } }, async (sim) => {
    const failed = await failedRun(sim);
    sim.save('other', loading);
    const refused = await sim.run('other');
    expect([outlookOf(sim, failed).possible, outlookOf(sim, refused).reason]).toEqual([true, 'over-limit']);
    await sim.advance('1d');
    expect(outlookOf(sim, refused).possible).toBe(true);
  }));

const project = (keep) => ({
  base: 'orders',
  steps: [
    { type: 'filter', keep },
    { type: 'lens', name: 'out' },
  ],
});

/** The job `publish` fails until it runs the project's second version. */
async function withBrokenProject(sim, projectVersion) {
  sim.save('load', loading);
  await sim.run('load');
  sim.projects.put('sales', project('a > 0'));
  const publish = { type: 'publish', project: 'sales', projectVersion, lenses: [{ lens: 'out' }] };
  sim.save('publish', { steps: { publish: { ...publish, inputs: { orders: 'current' } } } });
  sim.save('parent', { steps: { call: { type: 'job', job: 'publish' } } });
  sim.handleTask = (claim) => (claim.work.project?.version === 1 ? failing() : succeeding(claim));
}

test.each(['publish', 'parent'])('after its project is fixed, the job %s is updated and retried', (job) =>
  withTenant({}, async (sim) => {
    await withBrokenProject(sim, 1);
    const failed = await sim.run(job);
    expect(outlookOf(sim, failed).outdatedPins).toEqual([]);
    await sim.run('load');
    sim.projects.put('sales', project('a > 1'));
    expect(outlookOf(sim, failed).outdatedPins).toEqual([{ job: 'publish', project: 'sales', pinned: 1, latest: 2 }]);

    const update = () => sim.runs.updateAndRetry(recordOf(sim, failed), { trigger: 'api', idempotencyKey: 'once' });
    const { id } = update();
    await sim.advance('5ms');
    expect([sim.view(id).state, update().id]).toEqual(['success', id]);
    expect(sim.jobs.status('publish')).toMatchObject({
      version: 2,
      pins: { projects: { sales: 2 }, datasets: { orders: 1 } },
    });
  }),
);

test('an update is undone if its retry is refused', () =>
  withTenant({}, async (sim) => {
    await withBrokenProject(sim, 1);
    const failed = await sim.run('publish');
    sim.projects.put('sales', project('a > 1'));
    sim.launch('publish');
    expect(() => sim.runs.updateAndRetry(recordOf(sim, failed), { trigger: 'api' })).toThrow('has not ended');
    expect(sim.jobs.status('publish').version).toBe(1);
  }));

test('a job that follows its project needs no update, but a fix that is only a draft is pointed out', () =>
  withTenant({}, async (sim) => {
    await withBrokenProject(sim, undefined);
    const failed = await sim.run('publish');
    sim.projects.put('sales', project('a > 1'));
    sim.jobDrafts.put('publish', { definition: loading });
    expect(outlookOf(sim, failed)).toMatchObject({
      possible: true,
      changedProjects: ['sales'],
      outdatedPins: [],
      drafts: [{ kind: 'job', name: 'publish' }],
    });
  }));
