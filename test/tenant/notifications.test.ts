import { describe, expect, test } from 'vitest';
import { durationMs } from '../../core/model/duration.ts';
import { failing, importing, quick, succeeding } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const deliveryResult = (next, retryAfterMs?) => ({
  cause: { code: next, message: 'It answered.' },
  next,
  retryAfterMs,
});
const to = (name, ...kinds) => kinds.map((on) => ({ on, email: `${name}@example.com` }));
const loading = { steps: { load: importing('orders') } };
const deliveryLog = (sim, filter = {}) => sim.deliveries.list({ limit: 1000, ...filter }).items.reverse();
const sentSubjects = (sim) => deliveryLog(sim).map(({ to, subject }) => `${to.split('@')[0]}: ${subject}`);

/** `world.outcome` ends each task of a run, and `world.respond` each delivery attempt, which `world.sent` records. */
const withMembers = (settings, act) =>
  withTenant(settings, (sim) => {
    for (const name of ['ann', 'bob']) sim.members.put(`${name}@example.com`, { role: 'viewer' });
    for (const type of ['slack', 'webhook']) sim.connections.put(type, { type, webhookUrl: '********', sealed: 'a' });
    const world = { outcome: succeeding, respond: (_) => deliveryResult('none'), sent: [] };
    sim.handleTask = (claim) => {
      if (claim.work.kind !== 'notify') return world.outcome(claim);
      world.sent.push({ at: sim.now, ...claim.work });
      const result = world.respond(claim.work);
      return result === sim.crash ? result : { type: 'done', result };
    };
    return act(sim, world);
  });

describe('who is notified of what', () => {
  test('errors, recovery and success each go to their own recipients', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', { ...loading, notifications: [...to('ann', 'errors', 'recovery'), ...to('bob', 'success')] });
      const withRejects = (claim) => ({ ...succeeding(claim), problem: { code: 'rejects', message: '3 rows.' } });
      for (world.outcome of [succeeding, () => failing(), withRejects, succeeding, succeeding]) await sim.run('j');
      expect(sentSubjects(sim)).toEqual([
        'bob: j succeeded',
        'ann: j failed',
        'ann: j completed with errors',
        'bob: j succeeded',
        'ann: j has recovered',
        'bob: j succeeded',
      ]);
    }));

  test('a failure carries its cause, the very end of a long log, and a link', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', { ...loading, notifications: to('ann', 'errors') });
      world.outcome = (claim) => {
        const lines = Array.from({ length: 400 }, (_, n) => ({ at: sim.now, level: 'info', message: `Line ${n}.` }));
        sim.tasks.renew(claim, lines);
        return failing();
      };
      const { id, message } = await sim.run('j');
      const log = sim.logOf(id).trimEnd().split('\n').slice(-20).join('\n');
      expect(log).toMatch(/Line 399\.[\s\S]*Ended as error/);
      expect(world.sent[0].notice).toMatchObject({
        message,
        log,
        url: `https://millrace.test/runs/${id}?workspace=tenant`,
      });
    }));

  test('Over limit is notified once for each job and window, and the next success is a recovery', () =>
    withMembers({ guardrails: { daily: 0 } }, async (sim) => {
      for (const job of ['a', 'b'])
        sim.save(job, { ...quick, triggers: [{ every: '1h' }], notifications: to('ann', 'errors', 'recovery') });
      await sim.advance('1d');
      sim.tenant.change({ guardrails: { daily: null } });
      await sim.advance('3h');
      const ofJob = (job) => deliveryLog(sim, { job }).map(({ subject }) => subject.slice(2));
      for (const job of ['a', 'b'])
        expect(ofJob(job)).toEqual(['did not run: over limit', 'did not run: over limit', 'has recovered']);
    }));

  test('a deadline and a chain go to their own recipients, or else to those of errors', () =>
    withMembers({}, async (sim, world) => {
      const steps = { chain: { type: 'chain', first: ['a'], task: importing('orders'), alertOn: ['end'] } };
      sim.save('own', {
        steps,
        deadline: { by: '13:00' },
        notifications: [...to('ann', 'errors'), ...to('bob', 'deadline', 'chain')],
      });
      sim.save('my job', { steps, deadline: { by: '14:00' }, notifications: to('ann', 'errors') });
      await sim.advance('3h');
      await sim.run('own');
      await sim.run('my job');
      expect(sentSubjects(sim)).toEqual([
        'bob: own missed its deadline',
        'ann: my job missed its deadline',
        'bob: own: an alert from its chain',
        'ann: my job: an alert from its chain',
      ]);
      expect(world.sent[1].notice.url).toBe('https://millrace.test/jobs/my%20job?workspace=tenant');
    }));

  test('a run that is skipped as unchanged, a cancelled run and a test run notify nobody', () =>
    withMembers({}, async (sim, world) => {
      const notifications = to('ann', 'errors', 'success', 'recovery');
      sim.save('load', loading);
      await sim.run('load');
      sim.projects.put('p', { base: 'orders', steps: [{ type: 'lens', name: 'report' }] });
      const steps = { publish: { type: 'publish', project: 'p', lenses: [{ lens: 'report' }] } };
      sim.save('j', { steps, triggers: [{ every: '1h' }], notifications });
      await sim.advance('150m');
      await sim.run('j', { kind: 'test' });
      world.outcome = () => undefined;
      sim.runs.cancel((await sim.run('j')).id);
      await sim.advance('1s');
      expect(
        sim
          .runsOf('j')
          .map(({ state }) => state)
          .slice(-3),
      ).toEqual(['skipped', 'success', 'cancelled']);
      expect(sentSubjects(sim)).toEqual(['ann: j succeeded']);
    }));

  test('a job with no notifications leaves no delivery, task or timer', () =>
    withMembers({}, async (sim, world) => {
      world.outcome = () => failing();
      sim.save('j', loading);
      await sim.run('j');
      expect(['deliveries', 'destinations', 'tasks'].flatMap((table) => sim.rowsIn(table))).toEqual([]);
      expect(sim.rowsIn('timers').map(({ kind }) => kind)).not.toContain('delivery');
    }));

  test('a member who is removed gets nothing that was still waiting', () =>
    withMembers({}, async (sim, world) => {
      sim.serviceAccounts.put('owner', { role: 'owner' });
      sim.save('j', { ...quick, notifications: [{ on: 'success', email: 'Ann@Example.com' }] });
      world.respond = () => deliveryResult('retry');
      await sim.run('j');
      sim.members.remove('ann@example.com');
      await sim.advance('1h');
      expect([world.sent.length, deliveryLog(sim)[0].reason]).toEqual([1, 'not-a-member']);
    }));
});

describe('retries', () => {
  const jobNotifying = (connection) => ({ ...quick, notifications: [{ on: 'success', connection }] });

  test.each([
    ['webhook', 12, 3],
    ['slack', 9, 0],
  ])('%s is tried %i times, the run stays as it was, and then the tenant is idle', (connection, tries, days) =>
    withMembers({}, async (sim, world) => {
      sim.save('j', jobNotifying(connection));
      world.respond = () => deliveryResult('retry');
      const run = await sim.run('j');
      await sim.advance('5d');
      expect(world.sent).toHaveLength(tries);
      expect(Math.floor((world.sent.at(-1).at - world.sent[0].at) / durationMs('1d'))).toBe(days);
      expect(deliveryLog(sim)).toMatchObject([
        { state: 'failed', message: `It answered. Gave up after ${tries} attempts.` },
      ]);
      expect([sim.view(run.id), sim.nextAlarm]).toEqual([run, undefined]);
    }),
  );

  test('Slack gets one message a second, in order, and none while Retry-After lasts', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', jobNotifying('slack'));
      world.respond = () => (world.sent.length === 2 ? deliveryResult('slow-down', 30_000) : deliveryResult('none'));
      const ids = [];
      for (let n = 0; n < 4; n++) ids.push((await sim.run('j')).id);
      await sim.advance('1m');
      expect(world.sent.map(({ at }) => (at - world.sent[0].at) / 1000)).toEqual([0, 1, 31, 32, 33]);
      expect(world.sent.map(({ notice }) => ids.indexOf(notice.runId))).toEqual([0, 1, 1, 2, 3]);
    }));

  test('a message that waits behind a failing one says so, and when it will be tried', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', jobNotifying('webhook'));
      world.respond = () => deliveryResult('slow-down', 60_000);
      for (let n = 0; n < 2; n++) await sim.run('j');
      const [first, second] = deliveryLog(sim);
      expect(second).toMatchObject({
        state: 'pending',
        reason: 'held',
        message: 'Waiting behind a message that failed. It answered.',
        nextAttemptAt: first.nextAttemptAt,
      });
    }));

  test('one bad message holds up no other, and one slow destination holds up no other', () =>
    withMembers({}, async (sim, world) => {
      sim.save('bad', jobNotifying('webhook'));
      sim.save('good', {
        ...quick,
        notifications: ['slack', 'webhook'].map((connection) => ({ on: 'success', connection })),
      });
      world.respond = ({ to, notice }) =>
        to === 'slack' ? deliveryResult('slow-down', 60_000) : deliveryResult(notice.job === 'bad' ? 'retry' : 'none');
      await sim.run('bad');
      await sim.run('good');
      expect(deliveryLog(sim).map(({ state }) => state)).toEqual(['pending', 'pending', 'delivered']);
    }));

  test('a retry by hand waits for no backoff', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', jobNotifying('webhook'));
      world.respond = () => deliveryResult(world.sent.length === 1 ? 'slow-down' : 'none', durationMs('1d'));
      await sim.run('j');
      sim.deliveries.retry(deliveryLog(sim)[0].id);
      await sim.advance();
      expect(deliveryLog(sim)[0].state).toBe('delivered');
    }));

  test('a delivery survives runners that die', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', jobNotifying('webhook'));
      world.respond = () => (world.sent.length <= 7 ? sim.crash : deliveryResult('none'));
      await sim.run('j', {}, '10m');
      expect(deliveryLog(sim)[0].attempts.map(({ code }) => code)).toEqual(['worker-lost', 'none']);
    }));

  test('a backlog is bounded, by dropping its oldest', () =>
    withMembers({}, async (sim, world) => {
      sim.save('j', jobNotifying('webhook'));
      world.respond = () => deliveryResult('slow-down', durationMs('1h'));
      const first = await sim.run('j');
      for (let n = 0; n < 1000; n++) await sim.run('j');
      expect(deliveryLog(sim, { state: 'failed' })).toMatchObject([{ runId: first.id, reason: 'backlog' }]);
    }));
});

describe('the usage warning', () => {
  test('goes to admins at 80%, once a window, with a forecast', () =>
    withMembers({ guardrails: { daily: 10 }, start: '2027-01-04T00:30:00Z' }, async (sim, world) => {
      sim.members.put('bob@example.com', { role: 'admin' });
      sim.save('j', { ...quick, triggers: [{ hourly: { minute: 0 } }] });
      await sim.advance('2027-01-04T07:59:00Z');
      expect(sentSubjects(sim)).toEqual([]);
      await sim.advance('2027-01-04T23:00:00Z');
      expect(sentSubjects(sim)).toEqual(['bob: Simulated has used 80% of its daily runs']);
      expect(world.sent[0].notice).toMatchObject({
        usage: { period: 'daily', used: 8, limit: 10, expected: 23, overLimitAt: '2027-01-04T11:00:00.000Z' },
        message: expect.stringContaining('refused from 2027-01-04 11:00 UTC'),
      });
      await sim.advance('1d');
      expect(sim.alerts.list({ limit: 10 }).items.filter(({ kind }) => kind === 'usage')).toHaveLength(2);
    }));

  test('goes to those who are listed, and again under a raised limit', () =>
    withMembers({ guardrails: { monthly: 1 } }, async (sim) => {
      sim.members.put('bob@example.com', { role: 'admin' });
      sim.usageNotifications.put({ recipients: [{ connection: 'slack' }] });
      sim.save('j', quick);
      await sim.run('j');
      sim.tenant.change({ guardrails: { monthly: 5 } });
      for (let n = 0; n < 4; n++) await sim.run('j');
      expect(sentSubjects(sim)).toEqual(
        [100, 80].map((share) => `slack: Simulated has used ${share}% of its monthly runs`),
      );
    }));
});
