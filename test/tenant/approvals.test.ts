import { describe, expect, test } from 'vitest';
import { importing, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const review = { type: 'wait', approval: { message: 'Is it complete?' } };
const loop = (items, steps, rest = {}) => ({ type: 'for-each', items, variable: 'item', steps, ...rest });
const waiting = (sim, filter = {}) => sim.approvals.list({ limit: 100, ...filter }).items;

/** `sent` collects the work of each delivery. */
const withTeam = (act) =>
  withTenant({}, (sim) => {
    for (const [name, role] of Object.entries({ ann: 'operator', bob: 'viewer', cy: 'admin' }))
      sim.members.put(`${name}@example.com`, { role });
    sim.connections.put('hook', { type: 'webhook', webhookUrl: '********', sealed: 'a' });
    const sent = [];
    sim.handleTask = (claim) => {
      if (claim.work.kind !== 'notify') return succeeding(claim);
      sent.push(claim.work);
      return { type: 'done', result: { cause: { code: 'delivered', message: 'Sent.' }, next: 'none' } };
    };
    return act(sim, sent);
  });
const recipients = (sent) => sent.map(({ to }) => to.split('@')[0]).sort();

describe('a waiting approval is listed and notified', () => {
  test.each([
    ['by itself', { review }, 'review'],
    ['beside a delay', { pause: { type: 'wait', delay: '1d' }, review }, 'review'],
    ['in a loop', { each: loop([1], { review }) }, 'each[1]/review'],
    ['in a chain', { chain: { type: 'chain', next: 'x → y', task: review } }, 'chain/x'],
    ['after other work', { load: importing('a'), review: { ...review, after: ['load'] } }, 'review'],
  ])('%s', (_, steps, step) =>
    withTeam(async (sim, sent) => {
      sim.save('close', { steps });
      const run = await sim.run('close', {}, '1m');
      const message = `${step}: Waiting for approval: Is it complete?`;
      expect(run).toMatchObject({ state: 'running', reason: 'approval', message });
      expect(waiting(sim)).toMatchObject([{ runId: run.id, job: 'close', step, message: 'Is it complete?' }]);
      expect(recipients(sent)).toEqual(['ann', 'cy']);
      expect(sent[0].notice).toMatchObject({ kind: 'approval', steps: [step], message });
      expect(sent[0].notice.url).toContain(`https://millrace.test/runs/${run.id}`);
      expect(sim.logOf(run.id)).toContain(`[${step}] Waiting for approval`);
      expect(sim.alerts.list({ limit: 9 }).items).toMatchObject([{ kind: 'approval', waiting: true }]);

      sim.runs.cancel(run.id);
      expect([waiting(sim), sim.alerts.list({ limit: 9 }).items[0].waiting]).toEqual([[], false]);
    }),
  );

  test("in a child job, under its parent too, and to the parent's recipients", () =>
    withTeam(async (sim, sent) => {
      sim.save('child', { steps: { review } });
      sim.save('other', { steps: { review } });
      const notifications = [{ on: 'approval', email: 'ann@example.com' }];
      sim.save('parent', { notifications, steps: { call: { type: 'job', job: 'child' } } });
      const parent = await sim.run('parent', {}, '1m');
      expect(recipients(sent)).toEqual(['ann']);
      await sim.run('other');
      for (const filter of [{ run: parent.id }, { job: 'parent' }, { job: 'child' }])
        expect(waiting(sim, filter)).toMatchObject([{ job: 'child', runId: parent.steps.call.result.runId }]);
    }));

  test('in each run of a backfill', () =>
    withTeam(async (sim, sent) => {
      sim.save('close', { owner: 'ann@example.com', steps: { review } });
      const ranges = ['2027-01-01', '2027-01-02'].map((day) => ({ from: day, to: day }));
      sim.backfills.start('close', ranges);
      const [first] = waiting(sim);
      sim.runs.decide(first.runId, first.step, true);
      await sim.advance('1m');
      expect(sent.map(({ notice }) => notice.runId)).toEqual([first.runId, waiting(sim)[0].runId]);
    }));

  test('with others that begin at once, in one message and over several pages', () =>
    withTeam(async (sim, sent) => {
      const items = Array.from({ length: 12 }, (_, at) => at + 1);
      sim.save('close', { owner: 'ann@example.com', steps: { each: loop(items, { review }, { concurrency: 12 }) } });
      sim.save('later', { steps: { review } });
      await sim.run('close', {}, '1m');
      expect(sent).toMatchObject([{ notice: { message: expect.stringMatching(/And 2 more\.$/) } }]);
      await sim.run('later');
      const first = sim.approvals.list({ limit: 9 });
      sim.runs.decide(first.items[8].runId, first.items[8].step, true);
      const labels = [...first.items, ...waiting(sim, { cursor: first.nextCursor })].map(({ step }) => step);
      expect(labels).toEqual([...items.map((item) => `each[${item}]/review`), 'review']);
    }));
});

test("a test run's approval is listed, and notifies nobody", () =>
  withTeam(async (sim, sent) => {
    sim.save('close', { steps: { review } });
    await sim.run('close', { kind: 'test' }, '1m');
    expect([waiting(sim), sent]).toMatchObject([[{ kind: 'test' }], []]);
  }));

const on = (kind, name) =>
  name === 'hook' ? { on: kind, connection: name } : { on: kind, email: `${name}@example.com` };

test.each([
  ['the owner of the job', { owner: 'Ann@example.com' }, ['Ann']],
  ['all who can approve, if the owner cannot', { owner: 'bob@example.com' }, ['ann', 'cy']],
  ['the recipients of errors', { notifications: [on('errors', 'ann'), on('errors', 'hook')] }, ['ann', 'hook']],
  ['an approver beside a webhook for errors', { notifications: [on('errors', 'hook')] }, ['ann', 'cy', 'hook']],
  ['only those listed for it', { notifications: [on('errors', 'ann'), on('approval', 'hook')] }, ['hook']],
  ['approvers too, if nobody listed can approve', { notifications: [on('approval', 'bob')] }, ['ann', 'bob', 'cy']],
])('a request for approval goes to %s', (_, job, expected) =>
  withTeam(async (sim, sent) => {
    sim.save('close', { ...job, steps: { review } });
    await sim.run('close', {}, '1m');
    expect(recipients(sent)).toEqual(expected);
  }),
);
