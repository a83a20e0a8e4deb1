import { expect, test } from 'vitest';
import { clientWithKey } from '../support/access.ts';
import { until } from '../support/api-client.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile();

const review = (rest = {}) => ({ type: 'wait', approval: { dataset: 'orders' }, ...rest });
const publish = (rest = {}) => ({ type: 'publish', project: 'copy', lenses: [{ lens: 'out' }], ...rest });
const loop = (steps, rest = {}) => ({ type: 'for-each', items: [1], variable: 'item', steps, ...rest });
const reviewed = { review: review(), publish: publish({ after: ['review'] }) };

async function workspace(jobs) {
  const t = await server.tenant();
  const upload = (...ids) => t.upload('orders', ['id', ...ids].join('\n'));
  await upload(1);
  await t.put('/projects/copy', { base: 'orders', steps: [{ type: 'lens', name: 'out' }] });
  for (const [name, steps] of Object.entries(jobs)) await t.put(`/jobs/${name}`, { steps });
  /** Returns the approval that a run is waiting for. */
  const asked = () =>
    until(async () => {
      const [{ runId, step } = {}] = (await t.get('/approvals')).items;
      const diff = () => t.get(`/runs/${runId}/diff?step=${encodeURIComponent(step)}`);
      return step && { diff, decide: (verdict) => t.post(`/runs/${runId}/${verdict}`, { step }) };
    });
  return { t, upload, asked, published: async () => (await t.rows('out')).flat() };
}

test('the diff is against the last approved version, so rejected rows show again even after retention', async () => {
  const { t, upload, asked } = await workspace({ main: reviewed });
  await t.patch('/datasets/orders', { retention: { versions: 1 } });
  async function round(ids, verdict, launch?) {
    await upload(...ids);
    const { id } = await t.launch('main', launch);
    const { diff, decide } = await asked();
    const { from, to, added } = await diff();
    await decide(verdict);
    await t.finished(id);
    return [from, to, added];
  }
  expect(await round([1, 2], 'reject')).toEqual([null, 2, 2]);
  expect(await round([1, 2], 'approve')).toEqual([null, 3, 2]);
  expect(await round([1, 2, 3], 'reject')).toEqual([3, 4, 1]);
  expect(await round([1, 2, 3], 'approve', { kind: 'test' })).toEqual([3, 5, 1]);
  expect(await round([1, 2, 3, 4], 'approve')).toEqual([3, 6, 2]);
});

const copyScript = `export default async ({ data }) => { await data.write('out', await data.read('orders')); }`;
const stagingPublish = publish({ lenses: [{ lens: 'out', dataset: 'staged' }] });

test.each(
  Object.entries({
    'a publish': { main: reviewed },
    'a script': {
      main: {
        review: review(),
        copy: { type: 'script', after: ['review'], reads: ['orders'], writes: ['out'], code: copyScript },
      },
    },
    'a step in a later loop': { main: { review: review(), each: loop({ publish: publish() }, { after: ['review'] }) } },
    'a step after its loop': { main: { each: loop({ review: review() }), publish: publish({ after: ['each'] }) } },
    'a child job': {
      child: { publish: publish() },
      main: { review: review(), child: { type: 'job', job: 'child', after: ['review'] } },
    },
    'the parent job': {
      child: { review: review() },
      main: { child: { type: 'job', job: 'child' }, publish: publish({ after: ['child'] }) },
    },
    'a publish of the inputs that it was made from': {
      main: {
        ...reviewed,
        staging: stagingPublish,
        review: review({ approval: { dataset: 'staged' }, after: ['staging'] }),
      },
    },
  }),
)('the version that was shown goes on to %s, whatever is uploaded meanwhile', async (_, jobs) => {
  const { t, upload, asked, published } = await workspace(jobs);
  await t.patch('/datasets/orders', { retention: { versions: 1 } });
  const { id } = await t.launch('main');
  const { diff, decide } = await asked();
  await upload(666);
  expect(await diff()).toMatchObject({ to: 1, added: 1 });
  await decide('approve');
  expect((await t.finished(id)).state).toBe('success');
  expect(await published()).toEqual([1]);
});

test('a retry continues with the version that was approved', async () => {
  const gate = { type: 'wait', file: { connection: 'inbox', path: 'go' }, timeLimit: '1s', after: ['review'] };
  const { t, upload, asked, published } = await workspace({
    main: { review: review(), gate, publish: publish({ after: ['gate'] }) },
  });
  const { id } = await t.launch('main');
  await (await asked()).decide('approve');
  expect((await t.finished(id)).state).toBe('error');
  await upload(666);
  await t.put('/jobs/main', { steps: reviewed });
  await t.finished((await t.post(`/runs/${id}/retry`)).id);
  expect(await published()).toEqual([1]);
});

test('each iteration of a loop is shown the latest version, against the one approved before', async () => {
  const { t, upload, asked, published } = await workspace({ main: { each: loop(reviewed, { items: [1, 2] }) } });
  const { id } = await t.launch('main');
  const first = await asked();
  await upload(1, 2);
  await first.decide('approve');
  const second = await asked();
  expect([await published(), await second.diff()]).toMatchObject([[1], { from: 1, to: 2, added: 1 }]);
  await upload(666);
  await second.decide('approve');
  await t.finished(id);
  expect(await published()).toEqual([1, 2]);
});

test('a version that the run itself loads after an approval replaces the approved one', async () => {
  const load = { type: 'import', after: ['review'], dataset: 'orders', from: { connection: 'inbox', path: 'a.csv' } };
  const { t, asked, published } = await workspace({
    main: { review: review(), load, publish: publish({ after: ['load'] }) },
  });
  await t.put('/files/inbox/a.csv', 'id\n7\n');
  const { id } = await t.launch('main');
  await (await asked()).decide('approve');
  await t.finished(id);
  expect(await published()).toEqual([7]);
});

test.each([
  ['goes on from iteration to iteration', [], { state: 'success' }, [3]],
  ['is stopped by an upload that nobody has seen', [666], { state: 'error', reason: 'not-approved' }, [666]],
])('a script that rewrites the approved dataset %s', async (_, uploaded, outcome, rows) => {
  const code = `export default async ({ data }) => {
    await data.write('orders', (await data.read('orders')).map(({ id }) => ({ id: id + 1 })));
  }`;
  const count = { type: 'script', reads: ['orders'], writes: ['orders'], code };
  const { t, upload, asked } = await workspace({
    main: { review: review(), each: loop({ count }, { items: [1, 2], after: ['review'] }) },
  });
  const { id } = await t.launch('main');
  const { decide } = await asked();
  if (uploaded.length > 0) await upload(...uploaded);
  await decide('approve');
  expect(await t.finished(id)).toMatchObject(outcome);
  expect((await t.rows('orders')).flat()).toEqual(rows);
});

const loadFile = (path, rest = {}) => ({
  type: 'import',
  dataset: 'orders',
  from: { connection: 'inbox', path },
  ...rest,
});

test("in a test, each iteration is shown the test's own rows, though the test and the library have moved on", async () => {
  const steps = { load: loadFile('${item}.csv'), review: review({ after: ['load'] }) };
  const { t, upload } = await workspace({ main: { each: loop(steps, { items: [7, 8], concurrency: 2 }) } });
  for (const id of [7, 8]) await t.put(`/files/inbox/${id}.csv`, `id\n${id}\n`);
  const { id } = await t.launch('main', { kind: 'test' });
  await until(async () => (await t.get('/approvals')).items.length === 2);
  await upload(666);
  await upload(667);
  for (const [at, row] of [7, 8].entries())
    for (const step of ['review', 'load'])
      expect((await t.get(`/runs/${id}/diff?step=each[${at + 1}]/${step}`)).examples.added).toEqual([[row]]);
  await t.post(`/runs/${id}/cancel`);
});

test('a run that loaded nothing shows no changes, instead of those of the run before', async () => {
  const load = loadFile('*.csv', { mode: 'add-new-only' });
  const { t, asked } = await workspace({ main: { load, review: review({ after: ['load'] }) } });
  await t.put('/files/inbox/a.csv', 'id\n7\n');
  const diffs = [];
  for (const _ of [1, 2]) {
    await t.launch('main');
    const { diff, decide } = await asked();
    diffs.push(await diff());
    await decide('approve');
  }
  expect(diffs[1]).toMatchObject({ from: diffs[0].to, to: diffs[0].to, added: 0, removed: 0, changed: 0 });
});

test.each([
  ['approve', 'Approved'],
  ['reject', 'Rejected'],
])(
  'the log names who chose to %s at any log level, and a second decision is told of the first',
  async (verdict, done) => {
    const { t } = await workspace({});
    await t.put('/jobs/main', { preferences: { logLevel: 'error' }, steps: { review: review() } });
    await t.put('/service-accounts/checker', { role: 'operator' });
    const checker = await clientWithKey(t, { name: 'ledger', serviceAccount: 'checker' });
    const { id } = await t.launch('main');
    const run = await checker.post(`/runs/${id}/${verdict}`, { step: 'review', comment: 'Seen' });
    expect(run.steps.review.result.decidedBy).toBe('checker (key "ledger")');
    expect(await t.get(`/runs/${id}/log`)).toContain(`[review] ${done} by checker (key "ledger"): Seen`);
    expect(await t.send('POST', `/runs/${id}/approve`, { step: 'review' })).toMatchObject({
      status: 409,
      body: { detail: `The step "review" has already been ${done.toLowerCase()} by checker (key "ledger").` },
    });
  },
);
