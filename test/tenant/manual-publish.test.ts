import { expect, test } from 'vitest';
import { importing, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const lenses = [{ lens: 'all' }];
const saveReport = (sim, description) =>
  sim.projects.put('report', { description, base: 'orders', steps: [{ type: 'lens', name: 'all' }] });
const publish = (sim, body = { lenses }) => sim.projects.publish('report', body, { trigger: 'api' });
const jobNames = (sim) => sim.jobs.list({ limit: 10 }).items.map(({ name }) => name);

const withReport = (act) =>
  withTenant({}, async (sim) => {
    sim.save('load', { steps: { orders: importing('orders') } });
    await sim.run('load');
    saveReport(sim, 'first');
    await act(sim);
  });

test('a publish by hand that waits in the queue runs its own version, whatever is published after it', () =>
  withReport(async (sim) => {
    const ran = [];
    sim.handleTask = (claim) => {
      ran.push(claim.work.project.definition.description);
      return succeeding(claim);
    };
    publish(sim);
    for (const description of ['second', 'third']) {
      saveReport(sim, description);
      publish(sim);
    }
    await sim.advance('1s');
    expect(ran).toEqual(['first', 'second', 'third']);
    expect(jobNames(sim)).toEqual(['load', 'report by hand']);
  }));

test('a project that a job uses is not deleted, and neither is its job for publishing by hand', () =>
  withReport(async (sim) => {
    const { id } = publish(sim);
    sim.save('daily', { steps: { out: { type: 'publish', project: 'report', lenses } } });
    expect(() => sim.projectDrafts.removeProject('report')).toThrow('is used by the job "daily".');
    expect(jobNames(sim)).toEqual(['daily', 'load', 'report by hand']);
    await sim.advance('1s');
    expect(sim.view(id).state).toBe('success');
    sim.jobs.remove('daily');
    sim.projectDrafts.removeProject('report');
    expect(jobNames(sim)).toEqual(['load']);
  }));

test('a job that a user has added to is neither rewritten nor deleted with the project', () =>
  withReport((sim) => {
    publish(sim);
    const job = sim.jobs.get('report by hand');
    sim.save('report by hand', { ...job, steps: { ...job.steps, pause: { type: 'wait', delay: '1s' } } });
    publish(sim);
    expect(() => sim.projectDrafts.removeProject('report')).toThrow('is used by the job "report by hand".');
    expect(jobNames(sim)).toEqual(['load', 'report by hand', 'report by hand 2']);
  }));

test("a rejected publish names the request's field, and writes no job", () =>
  withReport((sim) => {
    expect(() => publish(sim, { lenses: [{ lens: 'all', dataset: 'orders' }] })).toThrow(/^lenses\[0\]\.dataset/);
    expect(jobNames(sim)).toEqual(['load']);
  }));
