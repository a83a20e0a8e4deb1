import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { quickJob } from '../support/access.ts';
import { until } from '../support/api-client.ts';
import {
  a11yViolations,
  clickButton,
  clickLink,
  field,
  portalForFile,
  runState,
  tableCells,
  waitForText,
} from './portal.ts';

const { server, open, signIn } = portalForFile();

const project = (...steps) => ({ base: 'orders', steps: [...steps, { type: 'lens', name: 'out' }] });
const lenses = [{ lens: 'out', export: { connection: 'exports', path: 'reports/out.csv' } }];
const publish = { type: 'publish', project: 'sales', projectVersion: 1, lenses };
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function workspace(steps, firstProject = project()) {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'id,amount\n1,10\n1,20\n');
  await tenant.put('/projects/sales', firstProject);
  await tenant.put('/jobs/nightly', { steps });
  return tenant;
}

async function joinAs(tenant, email, role, options) {
  await tenant.put(`/members/${email}`, { role });
  const page = await open((await tenant.post(`/members/${email}/invitation`)).link, options);
  await field(page, 'New password').fill('a rather long phrase');
  await clickButton(page, 'Join');
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  return page;
}

test("an older run's page downloads that run's export", async () => {
  const tenant = await workspace({ publish });
  const { id } = await tenant.run('nightly');
  await tenant.upload('orders', 'id,amount\n2,99\n');
  await tenant.run('nightly');
  const page = await signIn(tenant, `/runs/${id}`);
  const [file] = await Promise.all([page.waitForEvent('download'), clickButton(page, 'Download reports/out.csv')]);
  expect([file.suggestedFilename(), readFileSync(await file.path(), 'utf8')]).toEqual([
    'out.csv',
    expect.stringMatching(/^id,amount\s+1,10\s+1,20\s+$/),
  ]);
});

test('an approval in a loop reaches two members, and the second to decide is told who was first', async () => {
  const review = { type: 'wait', approval: { message: 'Is ${region} complete?', dataset: 'orders' } };
  const steps = { publish: { ...publish, after: ['review'] }, review };
  const tenant = await workspace({
    pause: { type: 'wait', delay: '1d' },
    each: { type: 'for-each', items: ['north'], variable: 'region', steps },
  });
  const options = { expectedStatuses: [401, 409] };
  const ann = await joinAs(tenant, 'ann@example.com', 'operator', options);
  const bob = await joinAs(tenant, 'bob@example.com', 'operator', options);
  const { id } = await tenant.launch('nightly');

  await waitForText(ann, 'Needs approval');
  await clickLink(ann, 'nightly');
  const mail = await until(async () =>
    (await tenant.get('/mailbox')).items.find(
      ({ to, subject }) => to === 'bob@example.com' && subject === 'nightly needs approval',
    ),
  );
  await bob.goto(mail.link.url);
  for (const page of [ann, bob]) {
    await clickButton(page, 'Review and approve…');
    for (const text of ['Is north complete?', '2 added']) await waitForText(page.getByRole('dialog'), text);
  }
  expect(await a11yViolations(ann)).toEqual([]);
  await clickButton(ann, 'Approve');
  await waitForText(ann.getByRole('region', { name: 'Log lines' }), 'Approved by ann@example.com');
  await clickButton(bob, 'Approve');
  await waitForText(bob.getByRole('dialog'), 'has already been approved by ann@example.com');
  expect(await ann.locator('.timeline-row .clip').allTextContents()).toEqual([
    'pause ',
    'each ',
    'review #1',
    'publish #1',
  ]);
  await tenant.post(`/runs/${id}/cancel`);
});

test('an approver matches rows by an identifier, and sees a changed column beside it', async () => {
  const tenant = await workspace({ review: { type: 'wait', approval: { dataset: 'orders' } } });
  await tenant.upload('orders', 'id,town,amount\n1,Oslo,10\n');
  await tenant.post(`/runs/${(await tenant.launch('nightly')).id}/approve`, { step: 'review' });
  await tenant.upload('orders', 'id,town,amount\n1,Oslo,11\n');
  const page = await signIn(tenant, `/runs/${(await tenant.launch('nightly')).id}`);
  await clickButton(page, 'Review and approve…');
  await field(page, 'Match rows by').selectOption({ label: 'id' });
  await expect
    .poll(() => tableCells(page.getByRole('region', { name: 'Changed rows' })))
    .toEqual([['1', expect.stringContaining('11'), 'Oslo']]);
});

test("a child job's approval can be decided on its parent's page", async () => {
  const tenant = await workspace({ review: { type: 'wait', approval: true } });
  await tenant.put('/jobs/parent', { steps: { call: { type: 'job', job: 'nightly' } } });
  const page = await signIn(tenant, `/runs/${(await tenant.launch('parent')).id}`);
  await clickButton(page, 'Review and approve…');
  await clickButton(page, 'Approve');
  await expect.poll(() => runState(page)).toBe('Success');
});

test('after a project is fixed, the job is updated and retried, and the failed run says so', async () => {
  const tenant = await workspace({ publish }, project({ type: 'checks', checks: [{ unique: ['id'] }] }));
  const { id } = await tenant.run('nightly');
  await tenant.put('/projects/sales', project());
  const page = await signIn(tenant, `/runs/${id}`);
  await page.getByRole('link', { name: 'Open the project' }).waitFor();
  await clickButton(page, 'Update the job and retry…');
  await clickButton(page, 'Update and retry');
  await expect.poll(() => runState(page)).toBe('Success');

  await clickLink(page, 'Runs');
  await waitForText(page, 'Retried: Success');
  await page.goto(`/runs/${id}`);
  await waitForText(page, 'This run has been retried');
  expect(await page.getByRole('button', { name: /retry/i }).count()).toBe(0);
  await clickLink(page, 'Open the retry');
  await expect.poll(() => runState(page)).toBe('Success');
});

test("a colleague's retry takes Retry and the remedies off an open page, and shows on the overview", async () => {
  const load = { type: 'import', dataset: 'orders', from: { connection: 'inbox', path: 'orders.csv' } };
  const tenant = await workspace({ load, hold: { type: 'wait', delay: '1d', after: ['load'] } });
  await tenant.put('/files/inbox/orders.csv', 'id,amount\n1,10\n2,pending\n');
  const { id } = await tenant.run('nightly');
  const options = { expectedStatuses: [401] };
  const editors = [
    await joinAs(tenant, 'cy@example.com', 'editor', options),
    await joinAs(tenant, 'di@example.com', 'editor', options),
  ];
  for (const page of editors) {
    await page.goto(`/runs/${id}`);
    await waitForText(page, 'How to go on');
  }
  const [cy, di] = editors;
  await clickButton(cy, 'Load without this row, this once');
  await waitForText(di, 'This run has been retried');
  expect([await button(di, 'Retry').count(), await di.getByText('How to go on').count()]).toEqual([0, 0]);
  await clickLink(di, 'Overview');
  await waitForText(di, 'Retrying');
});

test('runs are filtered by a limit and a time, by what started them, and by deleted jobs', async () => {
  const tenant = await server.tenant({ guardrails: { daily: 1 } });
  await tenant.put('/jobs/gone', {
    steps: { load: { type: 'import', dataset: 'a', from: { connection: 'inbox', path: 'a.csv' } } },
  });
  await tenant.put('/jobs/late', quickJob);
  const failed = await tenant.run('gone');
  const retry = await tenant.finished((await tenant.post(`/runs/${failed.id}/retry`)).id);
  await tenant.run('late');
  await tenant.delete('/jobs/gone');
  const page = await signIn(tenant, '/runs?state=over-limit&started=1h');
  const listed = async () => (await tableCells(page.getByRole('table', { name: 'Runs' }))).map((row) => row[3]);
  async function choose(filter, choice) {
    await clickButton(page, filter);
    await page.getByRole('menuitemcheckbox', { name: choice }).click();
    await page.keyboard.press('Escape');
  }
  await waitForText(page.getByRole('table', { name: 'Runs' }), 'late');
  await clickButton(page, 'Clear filters');
  await choose('Job', 'All deleted jobs');
  await expect.poll(listed).toEqual(['Retry', 'API']);
  await choose('Started by', 'Retry');
  await expect.poll(listed).toEqual(['Retry']);

  await page.goto(`/runs/${retry.id}`);
  await waitForText(page, 'This cannot be retried, because "gone" has been deleted.');
  expect(await button(page, 'Retry').count()).toBe(0);
});
