import { describe, expect, test } from 'vitest';
import { failing, quick } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const page = { limit: 100 };
const sleeping = (arrivals = []) => ({ type: 'snooze', delayMs: 60_000, arrivals });

/** Returns the code of the reason why a job will not fire, after checking that the list and the status agree. */
function obstacle(sim, name = 'job') {
  const { willNotFire, why } = sim.jobs.status(name);
  expect(sim.jobs.list(page).items.find((job) => job.name === name).willNotFire).toEqual(willNotFire);
  if (willNotFire) expect(why).toContainEqual(willNotFire);
  return willNotFire?.code;
}

describe('a job says that its triggers will not fire, and why', () => {
  test('when the only trigger is off', () =>
    withTenant({}, (sim) => {
      sim.save('job', { ...quick, triggers: [{ every: '1h' }] });
      expect(obstacle(sim)).toBeUndefined();
      sim.jobs.setActivity('job', 0, { reason: 'Migration' });
      expect(obstacle(sim)).toBe('triggers-deactivated');
      expect(sim.jobs.status('job').triggers[0].willNotFire.message).toBe('The trigger is deactivated: Migration');
      sim.jobs.setActivity('job', 0, { until: '2027-01-05T00:00:00Z' });
      expect(obstacle(sim)).toBeUndefined();
    }));

  test('when the only trigger is past', () =>
    withTenant({}, async (sim) => {
      sim.save('job', { ...quick, triggers: [{ once: '2027-01-04T13:00:00Z' }] });
      await sim.advance('2h');
      expect(obstacle(sim)).toBe('schedules-ended');
    }));

  test('when the workspace is deactivated, unless it has no triggers', () =>
    withTenant({}, (sim) => {
      sim.save('manual', quick);
      sim.save('timed', { ...quick, triggers: [{ every: '1h' }] });
      sim.save('job', { ...quick, triggers: [{ job: 'manual' }] });
      const obstacles = () => ['manual', 'timed', 'job'].map((name) => obstacle(sim, name));
      sim.tenant.setActivity({});
      expect(obstacles()).toEqual([undefined, 'tenant-deactivated', 'tenant-deactivated']);
      sim.tenant.setActivity(undefined);
      expect(obstacles()).toEqual([undefined, undefined, undefined]);
    }));

  test('when its Event is failing', () =>
    withTenant({}, async (sim) => {
      sim.events.put('arrived', { connection: 'exports', path: '*.csv' });
      sim.save('job', { ...quick, triggers: [{ event: 'arrived' }] });
      sim.handleTask = () => failing();
      await sim.advance('1m');
      expect(obstacle(sim)).toBe('event-failing');
      expect(sim.jobs.status('job').why).toHaveLength(1);
      sim.handleTask = () => sleeping();
      await sim.advance('10m');
      expect(obstacle(sim)).toBeUndefined();
    }));

  test('when it follows a job that is off, however far upstream, unless another job runs that one', () =>
    withTenant({}, (sim) => {
      sim.save('first', { ...quick, triggers: [{ every: '1h' }] });
      sim.save('second', { ...quick, triggers: [{ job: 'first' }] });
      sim.save('job', { ...quick, triggers: [{ job: 'second' }] });
      sim.jobs.setActivity('first', undefined, {});
      expect([obstacle(sim, 'second'), obstacle(sim)]).toEqual(['upstream-off', 'upstream-off']);
      expect(sim.jobs.status('second').willNotFire.message).toBe('It follows the job "first", which is deactivated.');
      sim.save('parent', { triggers: [{ every: '1h' }], steps: { child: { type: 'job', job: 'first' } } });
      expect(obstacle(sim)).toBeUndefined();
    }));

  test.each([
    ['any', undefined],
    ['all', 'upstream-off'],
  ])('with one dead trigger of two, and the trigger mode %s', (triggerMode, code) =>
    withTenant({}, (sim) => {
      sim.save('first', quick);
      sim.save('job', { ...quick, triggers: [{ every: '1h' }, { job: 'first' }], triggerMode });
      sim.jobs.setActivity('first', undefined, {});
      expect(obstacle(sim)).toBe(code);
      const { triggers, why } = sim.jobs.status('job');
      expect(triggers.map(({ willNotFire }) => willNotFire?.code)).toEqual([undefined, 'upstream-off']);
      expect(why[0].code).toBe('upstream-off');
    }),
  );
});

test('a run is not expected to start a job whose trigger is off', () =>
  withTenant({}, (sim) => {
    sim.save('first', quick);
    sim.save('job', { ...quick, triggers: [{ job: 'first' }] });
    expect(sim.backfills.preview('first').perRun.counts).toBe(2);
    sim.jobs.setActivity('job', 0, {});
    expect(sim.backfills.preview('first').perRun.counts).toBe(1);
  }));

describe("an Event's status", () => {
  const statusOf = (sim) => sim.events.list(page).items[0].status;

  test('says that its connection cannot be reached and since when, and when it last fired', () =>
    withTenant({}, async (sim) => {
      sim.events.put('arrived', { connection: 'exports', path: '*.csv' });
      expect(statusOf(sim)).toEqual({ state: 'starting' });
      sim.handleTask = () => sleeping([{ path: 'a.csv', etag: '1' }]);
      await sim.advance('90s');
      const fired = { lastFiredAt: '2027-01-04T12:00:00.000Z', lastFile: 'a.csv' };
      expect(statusOf(sim)).toEqual({ state: 'watching', lastCheckedAt: '2027-01-04T12:01:00.000Z', ...fired });
      sim.handleTask = () => failing('unreachable');
      await sim.advance('1h');
      expect(statusOf(sim)).toMatchObject({
        state: 'failing',
        reason: 'unreachable',
        message: 'It went wrong.',
        failingSince: '2027-01-04T12:02:00.000Z',
        ...fired,
      });
    }));

  test('follows a repair of its connection at once', () =>
    withTenant({}, async (sim) => {
      const connection = (bucket) => ({ type: 's3', bucket });
      sim.connections.put('lake', connection('wrong'));
      sim.events.put('arrived', { connection: 'lake', path: '*.csv' });
      sim.handleTask = () => failing();
      await sim.advance('1h');
      sim.handleTask = () => sleeping();
      sim.connections.put('lake', connection('right'));
      await sim.advance();
      expect(statusOf(sim)).toMatchObject({ state: 'watching', failingSince: undefined });
    }));

  test('keeps its last firing through an edit, but not for a new Event of the same name', () =>
    withTenant({}, (sim) => {
      const event = { connection: 'inbox', path: '*.csv' };
      sim.events.put('arrived', event);
      sim.events.fileArrived({ path: 'a.csv', etag: '1' });
      sim.events.put('arrived', { ...event, description: 'Edited' });
      expect(statusOf(sim)).toMatchObject({ state: 'watching', lastFile: 'a.csv' });
      sim.events.remove('arrived');
      sim.events.put('arrived', event);
      expect(statusOf(sim)).toEqual({ state: 'watching' });
    }));
});
