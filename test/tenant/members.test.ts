import { describe, expect, test } from 'vitest';
import { job as jobSchema } from '../../core/model/job.ts';
import { parse } from '../../core/model/parse.ts';
import { operations } from '../../durable-objects/tenant/operations.ts';
import { quick } from './support/outcomes.ts';
import { withTenant } from './support/simulated-tenant.ts';

const [leaver, heir, other] = ['leaver@example.com', 'heir@example.com', 'other@example.com'];
const mail = (on, email) => ({ on, email });
const job = (owner, notifications?, description?) => ({ ...quick, owner, notifications, description });
const saveDraft = (sim, name, definition) => sim.jobDrafts.put(name, { definition: parse(jobSchema, definition) });

/** Returns the operations of an area as an owner calls them. */
const as = (sim, name, area, key = '') =>
  new Proxy(operations[area], {
    get:
      (named, operation) =>
      (...args) =>
        sim.kernel.transact((tx) =>
          named[operation](Object.assign(tx, { caller: { name, key, role: 'owner' } }), ...args),
        ),
  });

const withMembers = (act) =>
  withTenant({}, (sim) => {
    for (const email of [leaver, heir, other]) sim.members.put(email, { role: 'editor' });
    return act(sim);
  });

describe('handing over jobs', () => {
  test('the owner and their mails move, once for each occasion, and the jobs of others stay as they are', () =>
    withMembers((sim) => {
      const listed = [mail('errors', 'Leaver@example.com'), mail('success', leaver), mail('success', heir)];
      sim.save('theirs', job('LEAVER@example.com', [...listed, mail('errors', other)]));
      sim.save('others', job(other, [mail('errors', leaver)]));
      expect(sim.members.holdings(leaver)).toMatchObject({ jobs: ['theirs'], notifiedBy: ['others', 'theirs'] });
      expect(sim.members.transferJobs(leaver, heir)).toEqual({ jobs: ['theirs'], drafts: [] });
      expect(sim.jobs.get('theirs')).toMatchObject({
        owner: heir,
        notifications: [mail('errors', heir), mail('success', heir), mail('errors', other)],
      });
      expect(sim.members.holdings(leaver)).toEqual({ jobs: [], drafts: [], notifiedBy: ['others'], keys: [] });
      expect(() => sim.members.transferJobs(heir, heir)).toThrow('Choose another member');
    }));

  test('drafts move too and keep their edits, and deploying one does not bring the old owner back', () =>
    withMembers((sim) => {
      const failures = [mail('errors', leaver)];
      for (const name of ['edited', 'given']) sim.save(name, job(leaver, failures));
      const { revision } = saveDraft(sim, 'edited', job(leaver, failures, 'An edit'));
      saveDraft(sim, 'given', job(other, failures));
      saveDraft(sim, 'new', job(leaver, failures));
      expect(sim.members.transferJobs(leaver, heir).drafts).toEqual(['edited', 'given', 'new']);
      expect(() => sim.jobDrafts.put('edited', { definition: job(leaver), revision })).toThrow('since you read it');
      for (const name of ['edited', 'given', 'new'])
        expect(sim.jobDrafts.deploy(name, {}, 'api').state).toBe('success');
      const notifications = [mail('errors', heir)];
      expect(sim.jobs.get('edited')).toMatchObject({ owner: heir, notifications, description: 'An edit' });
      expect(sim.jobs.get('given')).toMatchObject({ owner: other, notifications });
      expect(sim.jobs.get('new')).toMatchObject({ owner: heir, notifications });
    }));

  test('neither an older version nor an earlier draft brings back an owner who has been removed', () =>
    withMembers((sim) => {
      const failures = [mail('errors', leaver)];
      sim.save('j', job(undefined, undefined, 'Unowned'));
      sim.save('j', job(leaver, failures, 'Older'));
      sim.save('j', job(leaver, failures, 'Newer'));
      const { revision } = saveDraft(sim, 'j', job(leaver, failures, 'Discarded'));
      sim.jobDrafts.remove('j');
      as(sim, other, 'members').remove(leaver, [], heir);
      const moved = { owner: heir, notifications: [mail('errors', heir)] };
      expect(sim.earlierDrafts.get('job', 'j', revision).definition).toMatchObject({
        ...moved,
        description: 'Discarded',
      });
      expect(sim.deployments.restore('j', 2, 'portal').state).toBe('success');
      expect(sim.jobs.get('j')).toMatchObject({ ...moved, description: 'Older' });
      sim.deployments.restore('j', 1, 'portal');
      expect(sim.jobs.get('j')).toMatchObject({ owner: heir, description: 'Unowned' });
    }));

  test('a restore leaves a former owner the emails that they still get, and brings back an owner that is a label', () =>
    withMembers((sim) => {
      const notifications = [mail('errors', leaver)];
      for (const [older, live, restored] of [
        [leaver, heir, heir],
        ['finance', 'sales', 'finance'],
      ]) {
        sim.save(live[0], job(older, notifications));
        sim.save(live[0], job(live, notifications));
        sim.deployments.restore(live[0], 1, 'api');
        expect(sim.jobs.get(live[0])).toMatchObject({ owner: restored, notifications });
      }
    }));

  test('a draft that was already behind the live job is still behind it', () =>
    withMembers((sim) => {
      sim.save('j', job(leaver));
      saveDraft(sim, 'j', job(leaver));
      sim.save('j', job(leaver, undefined, 'Newer'));
      sim.members.transferJobs(leaver, heir);
      expect(() => sim.jobDrafts.deploy('j', {}, 'api')).toThrow('newer than this draft');
    }));

  test("a member's holdings name the keys that were made with their keys", () =>
    withMembers((sim) => {
      sim.serviceAccounts.put('loader', { role: 'viewer' });
      as(sim, leaver, 'keys').create('first', { name: 'Laptop' });
      as(sim, leaver, 'keys', 'first').create('second', { name: 'Feed', serviceAccount: 'loader' });
      as(sim, other, 'keys').create('third', { name: 'Unrelated' });
      expect(sim.members.holdings(leaver).keys.map(({ name }) => name)).toEqual(['Laptop', 'Feed']);
    }));
});

test('the list of keys shows the role that a key has after its holder was demoted', () =>
  withMembers((sim) => {
    const keys = as(sim, leaver, 'keys');
    keys.create('first', { name: 'Laptop', role: 'editor' });
    sim.members.put(leaver, { role: 'viewer' });
    expect(keys.list({ limit: 1 }).items).toMatchObject([{ role: 'editor', effectiveRole: 'viewer' }]);
  }));

describe('somebody can always act as an owner', () => {
  const withOwners = (act) =>
    withMembers((sim) => {
      sim.keys.createForOperator('setup-key');
      for (const email of [leaver, heir]) sim.members.put(email, { role: 'owner' });
      return act(sim);
    });

  test('the only owner who has joined can neither leave nor step down, and a refused removal moves no job', () =>
    withOwners((sim) => {
      sim.save('j', job(leaver));
      const members = as(sim, leaver, 'members');
      expect(() => members.remove(leaver, [leaver, other], other)).toThrow('only owner who has joined');
      expect(() => members.put(leaver, { role: 'admin' }, undefined, [leaver, other])).toThrow(
        'only owner who has joined',
      );
      expect(() => members.transferWorkspace(heir, [leaver, other])).toThrow('has not joined');
      expect(sim.jobs.get('j').owner).toBe(leaver);
      members.remove(leaver, [leaver, heir], other);
      expect(sim.jobs.get('j').owner).toBe(other);
    }));

  test('an account with the only key of an owner stays until an owner has joined', () =>
    withOwners((sim) => {
      sim.serviceAccounts.put('keyless', { role: 'owner' });
      const accounts = as(sim, 'setup', 'serviceAccounts');
      expect(() => accounts.remove('setup', [other])).toThrow('Nobody could act as an owner');
      expect(() => accounts.put('setup', { role: 'admin' }, undefined, [other])).toThrow(
        'Nobody could act as an owner',
      );
      expect(() => as(sim, 'setup', 'keys').revoke('setup-key', [other])).toThrow('Nobody could act as an owner');
      accounts.remove('setup', [heir]);
    }));

  test('the holder of a key can remove the last person, and an expired key is no way in', () =>
    withOwners(async (sim) => {
      as(sim, 'setup', 'members').remove(leaver, [leaver]);
      sim.serviceAccounts.put('brief', { role: 'owner' });
      const expiresAt = new Date(sim.now + 1000).toISOString();
      as(sim, 'brief', 'keys').create('brief-key', { name: 'Brief', expiresAt });
      await sim.advance('2s');
      expect(() => as(sim, 'setup', 'serviceAccounts').remove('setup', [])).toThrow('Nobody could act as an owner');
    }));
});
