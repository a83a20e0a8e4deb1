import { expect, test } from 'vitest';
import { withTenant } from './support/simulated-tenant.ts';

const job = { description: 'Zoë', steps: { pause: { type: 'wait', delay: '1ms' } } };
const project = { base: 'orders', steps: ['half written'] };
const savedAt = '2026-12-01T08:00:00.000Z';

const oldRows = {
  before: '0004_drafts',
  sql: `
    insert into job_drafts (job, definition, revision, based_on, saved_at) values
      ('shared', '${JSON.stringify(job)}', '0-job', 3, ${Date.parse(savedAt)}),
      ('new', '${JSON.stringify(job)}', '0-new-job', 0, 0);
    insert into project_drafts (name, definition, tag, based_on, updated_at) values
      ('shared', '${JSON.stringify(project)}', '0-project', 2, ${Date.parse(savedAt)}),
      ('new', '{}', '0-new-project', null, 0);`,
};

test('drafts from the separate job and project tables open whole, and their revisions and ETags still match', () =>
  withTenant({ oldRows }, (sim) => {
    expect(sim.jobDrafts.get('shared')).toMatchObject({ definition: job, revision: '0-job', basedOn: 3, savedAt });
    expect(sim.projectDrafts.get('shared')).toEqual({
      definition: project,
      etag: '"0-project"',
      isDraft: true,
      basedOn: 2,
      savedVersion: null,
      updatedAt: savedAt,
      savedBy: null,
      authors: [],
    });
    expect(sim.jobDrafts.list({ limit: 10 }).items).toMatchObject([{ job: 'new', basedOn: null }, { job: 'shared' }]);
    expect(sim.projectDrafts.list({ limit: 1 })).toMatchObject({ items: [{ basedOn: null }], nextCursor: 'new' });

    expect(sim.jobDrafts.put('shared', { definition: job, revision: '0-job' }).basedOn).toBe(3);
    expect(sim.projectDrafts.put('shared', { definition: {} }, '"0-project"').draft.basedOn).toBe(2);
    expect(sim.jobDrafts.deploy('new', { revision: '0-new-job' }, 'api').state).toBe('success');
    sim.projectDrafts.discard('new', '"0-new-project"');
    expect(sim.earlierDrafts.list('project', 'new').items).toMatchObject([
      { revision: '0-new-project', savedBy: null },
    ]);
  }));
