import { expect, test } from 'vitest';
import { failing, importing, setting, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const ifNew = {
  load: importing('orders'),
  check: {
    type: 'branch',
    after: ['load'],
    conditions: [
      { tag: 'New', when: 'steps.load.rowsLoaded > 0' },
      { tag: 'Otherwise', when: true },
    ],
  },
};
const sending = { ...ifNew, send: importing('report', { after: ['check.New'] }) };

/** Makes `load` find this many rows, and the named step fail. Returns a list that collects the tasks as they run. */
function arrange(sim, rowsLoaded, failingStep?) {
  const claims = [];
  sim.handleTask = (claim) => {
    const step = claim.run?.step.split('/').at(-1);
    if (step) claims.push({ step, work: claim.work });
    if (step && step === failingStep) return failing();
    if (step !== 'load') return succeeding(claim);
    return { ...(rowsLoaded > 0 ? succeeding(claim) : { type: 'done' }), rowsLoaded };
  };
  return claims;
}

async function runWith(sim, rowsLoaded, failingStep?, launch = {}) {
  arrange(sim, rowsLoaded, failingStep);
  return sim.run('job', launch, '1m');
}

const retryOf = (sim, { id }) => sim.runs.retriesOf([id])[0];
const recoveries = (sim) => sim.alerts.list({ limit: 99 }).items.filter(({ kind }) => kind === 'recovery');
const openFailure = (sim) => sim.jobs.status('job').openFailure;

test('runs that skip the failed publish leave the failure open, and Retry publishes what was approved', () =>
  withTenant({}, async (sim) => {
    sim.save('feed', { steps: { load: importing('orders') } });
    await sim.run('feed');
    sim.projects.put('report', { base: 'orders', steps: [{ type: 'lens', name: 'day' }] });
    const review = { type: 'wait', approval: { dataset: 'orders' }, after: ['check.New'] };
    const publish = { type: 'publish', project: 'report', lenses: [{ lens: 'day' }], after: ['review'] };
    sim.save('job', { steps: { ...ifNew, review, publish } });
    const failed = await runWith(sim, 5, 'publish');
    sim.runs.decide(failed.id, 'review', true);
    await sim.advance('1m');

    for (let again = 0; again < 3; again++) {
      expect((await runWith(sim, 0)).state).toBe('success');
      expect(sim.runs.retryOutlook(sim.history.get(failed.id).run)).toMatchObject({ possible: true });
      expect(sim.alerts.list({ limit: 99 }).items.find(({ kind }) => kind === 'errors').retriedBy).toBeUndefined();
      expect(openFailure(sim)).toMatchObject({ id: failed.id, state: 'error' });
      expect(recoveries(sim)).toEqual([]);
    }
    await sim.run('feed');
    const claims = arrange(sim, 0);
    const retried = await sim.retry(failed.id);
    expect(claims).toMatchObject([{ step: 'publish', work: { project: { inputs: [{ version: 2 }] } } }]);
    expect(retryOf(sim, failed)).toEqual({ id: retried.id, state: 'success' });
    expect(openFailure(sim)).toBeUndefined();
    expect(recoveries(sim)).toMatchObject([{ runId: retried.id }]);
  }));

const shapes = [
  ['at the top', sending],
  ['in a loop', { each: { type: 'for-each', items: [1, 2], variable: 'item', steps: sending } }],
  ['in a child job', { call: { type: 'job', job: 'child' } }],
  ['with an error handler', { ...sending, handle: setting('n', '1', { after: ['send.error'] }) }],
];

test.each(shapes)('a failed step %s is settled by the first run that runs it, or by Retry', (_, steps) =>
  withTenant({}, async (sim) => {
    sim.save('child', { steps: sending });
    sim.save('job', { steps });
    for (const settle of [() => sim.run('job'), (id) => sim.retry(id)]) {
      const failed = await runWith(sim, 5, 'send');
      await runWith(sim, 0);
      expect([retryOf(sim, failed), openFailure(sim)?.id]).toEqual([undefined, failed.id]);
      const claims = arrange(sim, 5);
      const { id } = await settle(failed.id);
      expect(claims.map(({ step }) => step)).toContain('send');
      expect([retryOf(sim, failed), openFailure(sim)]).toEqual([{ id, state: 'success' }, undefined]);
    }
  }),
);

test.each([0, 5])('a run fails before the failed step, and its retry finds %i rows', (rows) =>
  withTenant({}, async (sim) => {
    sim.save('job', { steps: sending });
    const failed = await runWith(sim, 5, 'send');
    const early = await runWith(sim, 0, 'load');
    arrange(sim, rows);
    const { id } = await sim.retry(early.id);
    expect([retryOf(sim, failed)?.id, openFailure(sim)?.id]).toEqual(rows ? [id, undefined] : [undefined, failed.id]);
  }),
);

test('a run for other days closes the failure only if it runs the step, and never takes the place of Retry', () =>
  withTenant({}, async (sim) => {
    sim.save('job', { steps: sending });
    const day = (date) => ({ dateRange: { from: date, to: date } });
    const failed = await runWith(sim, 5, 'send', day('2027-01-01'));
    await runWith(sim, 0, undefined, day('2027-01-02'));
    expect([openFailure(sim).id, recoveries(sim).length]).toEqual([failed.id, 0]);
    await runWith(sim, 5, undefined, day('2027-01-03'));
    expect([openFailure(sim), recoveries(sim).length, retryOf(sim, failed)]).toEqual([undefined, 1, undefined]);
  }));

test('a failed step that has been removed from the job is not waited for', () =>
  withTenant({}, async (sim) => {
    sim.save('job', { steps: sending });
    await runWith(sim, 5, 'send');
    sim.save('job', { steps: ifNew });
    await runWith(sim, 0);
    expect([openFailure(sim), recoveries(sim).length]).toEqual([undefined, 1]);
  }));
