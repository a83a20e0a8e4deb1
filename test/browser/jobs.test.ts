import { expect, test } from 'vitest';
import {
  clickButton,
  clickLink,
  clickMenuItem,
  field,
  portalForFile,
  runState,
  tableCells,
  waitForText,
} from './portal.ts';
import { fillWorkspace } from './sample-workspace.ts';

const { server, signIn } = portalForFile();

const pause = (delay, rest = {}) => ({ steps: { pause: { type: 'wait', delay } }, ...rest });
const jobNames = (page) => page.getByRole('table', { name: 'Jobs' }).locator('.row-link').allTextContents();

test('filters are kept in the URL, and bulk actions affect only the selected jobs', async () => {
  const tenant = await server.tenant();
  for (const name of ['007', 'alpha', 'beta'])
    await tenant.put(`/jobs/${name}`, pause('1ms', { triggers: [{ daily: { at: '03:00' } }] }));
  const page = await signIn(tenant, '/schedules');
  await field(page, 'Select 007').check();
  await field(page, 'Select beta').check();
  await clickButton(page, 'Deactivate');
  await field(page, 'Reason').fill('Stocktaking');
  await clickButton(page.getByRole('dialog'), 'Deactivate');
  await clickButton(page, 'Status');
  await page.getByRole('menuitemcheckbox', { name: 'Deactivated' }).click();
  await expect.poll(() => jobNames(page)).toEqual(['007', 'beta']);
  await field(page, 'Filter jobs').fill('007');
  await expect.poll(() => new URL(page.url()).search).toBe('?active=false&q=007');

  await page.reload();
  await expect.poll(() => jobNames(page)).toEqual(['007']);
  await page.getByRole('button', { name: 'Why it is not running' }).click();
  await waitForText(page, 'The job is deactivated: Stocktaking');
});

test('runs that start elsewhere appear and end without a reload, and can be cancelled', async () => {
  const tenant = await server.tenant();
  await tenant.put('/jobs/long', pause('1h'));
  await tenant.put('/jobs/signal', { steps: { hear: { type: 'wait', callback: true } } });
  const page = await signIn(tenant, '/runs');
  const sockets = [];
  page.on('websocket', (socket) => sockets.push(socket.url()));
  await page.reload();
  await waitForText(page, 'No runs yet');

  const { id } = await tenant.launch('signal');
  await clickLink(page, 'signal');
  await waitForText(page, 'Waiting for its callback.');
  await fetch((await tenant.get(`/runs/${id}`)).steps.hear.result.callbackUrl, { method: 'POST' });
  await expect.poll(() => runState(page)).toBe('Success');
  await waitForText(page, 'The callback came.');
  expect(new Set(sockets.map((url) => url.split('/api')[1]))).toEqual(new Set(['/v1/live']));

  await page.keyboard.press('Control+k');
  await page.keyboard.type('queue long');
  await waitForText(page, 'Add to Queue: long');
  await page.keyboard.press('Enter');
  await clickLink(page, 'View run');
  await clickButton(page, 'Cancel run');
  await clickButton(page, 'Cancel the run');
  await expect.poll(() => runState(page)).toBe('Cancelled');
});

test('a timeout has its own badge, and a deleted job keeps its runs', async () => {
  const tenant = await server.tenant();
  const steps = { load: { type: 'import', dataset: 'rows', from: { connection: 'inbox', path: 'rows.csv' } } };
  await tenant.put('/files/inbox/rows.csv', `n\n${'1\n'.repeat(100_000)}`);
  await tenant.put('/jobs/slow', { preferences: { timeout: '1ms' }, steps });
  await tenant.run('slow');
  const page = await signIn(tenant, '/jobs/slow', { expectedStatuses: [404] });
  await clickButton(page, 'More for slow');
  await clickMenuItem(page, 'Delete…');
  await clickButton(page, 'Delete');
  await waitForText(page, 'If it was deleted, its runs are kept below.');
  await waitForText(page.getByRole('table', { name: 'Runs' }), 'Timed out');
});

test('a draft shows its errors, is tested without changing data, and deploys only what was edited', async () => {
  const tenant = await server.tenant();
  await fillWorkspace(tenant);
  const before = await tenant.get('/jobs/nightly-sales');
  const page = await signIn(tenant, '/jobs/nightly-sales?tab=settings');
  await page.getByText('Runs after load').click();
  await field(page, 'After').last().fill('lod');
  await clickButton(page, 'Deploy…');
  await waitForText(page.locator('.field-error'), 'There is no step named "lod"');
  await field(page, 'After').last().fill('load');
  await field(page, 'AnswerSet name').fill('takings');
  await clickButton(page, 'Test…');
  await clickButton(page, 'Run the test');
  await waitForText(page, 'What takings would hold');
  expect((await tenant.send('GET', '/datasets/takings')).status).toBe(404);
  expect(await tenant.get('/jobs/nightly-sales')).toEqual(before);

  await page.goBack();
  await clickButton(page, 'Deploy the draft…');
  await waitForText(page.getByRole('dialog'), 'Step "publish"');
  await clickButton(page, 'Deploy');
  await waitForText(page, 'Deployed.');
  const after = structuredClone(before);
  after.steps.publish.lenses[0].dataset = 'takings';
  expect(await tenant.get('/jobs/nightly-sales')).toEqual(after);

  await clickLink(page, 'Versions');
  await clickButton(page, 'Restore version 1');
  await clickButton(page, 'Restore');
  await waitForText(page, 'v3');
  expect(await tenant.get('/jobs/nightly-sales')).toEqual(before);
});

test('a new job never replaces one of the same name, and broken YAML is not sent', async () => {
  const tenant = await server.tenant();
  await tenant.put('/jobs/taken', pause('1h'));
  const page = await signIn(tenant, '/new-job', { expectedStatuses: [412] });
  await field(page, 'Job name').fill('taken');
  await page.getByRole('radio', { name: 'YAML' }).check();
  await field(page, 'Definition').fill('steps: { pause: { type: wait, delay: 1s } }');
  await clickButton(page, 'Create the job');
  await waitForText(page, 'The name "taken" is taken.');
  await field(page, 'Job name').fill('free');
  await field(page, 'Definition').fill('steps: { pause: { type: wait, delay: 2s }');
  await clickButton(page, 'Create the job');
  await waitForText(page.locator('.field-error'), /Line 1:/);
  await field(page, 'Definition').fill('steps: { pause: { type: wait, delay: 3s } }');
  await clickButton(page, 'Create the job');
  await waitForText(page, 'Created free.');
  expect([await tenant.get('/jobs/taken'), await tenant.get('/jobs/free')]).toEqual([pause('1h'), pause('3s')]);
});

test('a backfill shows the missing days and their cost, then loads them', async () => {
  const tenant = await server.tenant({ guardrails: { daily: 10 } });
  for (const day of ['01', '02', '03']) await tenant.put(`/files/inbox/2026-05-${day}.csv`, `n\n${Number(day)}\n`);
  await tenant.put('/jobs/days', {
    steps: {
      load: {
        type: 'import',
        dataset: 'days',
        mode: 'replace-date-range',
        from: { connection: 'inbox', path: '{date}.csv' },
      },
    },
  });
  const page = await signIn(tenant, '/jobs/days');
  async function openDialog(item, from, to) {
    await clickButton(page, 'More for days');
    await clickMenuItem(page, item);
    await field(page, 'To').fill(to);
    await field(page, 'From').fill(from);
  }
  await openDialog('Execute with options…', '2026-05-02', '2026-05-02');
  await clickButton(page.getByRole('dialog'), 'Add to Queue');
  await waitForText(page, 'days has 1 row');
  await openDialog('Backfill…', '2026-05-01', '2026-05-03');
  await waitForText(page, '2 runs will count 2 against the guardrails, which leave 9.');
  await waitForText(page, '2026-05-01, 2026-05-03');
  await clickButton(page, 'Start the backfill');
  await waitForText(page, 'days has 3 rows');
});

test('settings are made in forms, and a job shows where each preference comes from', async () => {
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/settings?tab=environments');
  async function create(noun, fields) {
    await clickButton(page, `New ${noun}`);
    for (const [label, text] of Object.entries(fields)) await field(page, label).fill(text);
    await clickButton(page, 'Create');
    await clickButton(page, fields.Name);
    await clickButton(page, 'Save');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }
  await create('environment', { Name: 'slow', Timeout: '6h', 'Automatic retries': '0' });
  await clickLink(page, 'Calendars');
  await create('calendar', { Name: 'office', Holidays: '2027-03-26 Good Friday\n12-25' });
  await clickLink(page, 'Events');
  await create('Event', { Name: 'arrived', Path: 'in/*.csv' });
  await clickLink(page, 'Connections');
  await create('connection', { Name: 'lake', Bucket: 'lake', 'Access key ID': 'id', 'Secret access key': 'secret' });
  expect(await tenant.get('/calendars/office')).toEqual({
    holidays: [{ date: '2027-03-26', name: 'Good Friday' }, '12-25'],
  });
  expect(await tenant.get('/events/arrived')).toEqual({ connection: 'inbox', path: 'in/*.csv' });
  expect(await tenant.get('/connections/lake')).toEqual({
    type: 's3',
    bucket: 'lake',
    accessKeyId: 'id',
    secretAccessKey: '********',
  });

  await tenant.put('/jobs/patient', pause('1ms', { environment: 'slow', preferences: { timeout: '1h' } }));
  await page.goto('/jobs/patient?tab=preferences');
  await expect
    .poll(async () => (await tableCells(page.getByRole('table'))).slice(0, 2))
    .toEqual([
      ['Timeout', '1h', expect.stringMatching(/overriding 6h from environment "slow"/)],
      ['Automatic retries', '0', expect.stringMatching(/^environment "slow"/)],
    ]);
});

test("an always-up job's page shows its runner, and the one that takes its place", async () => {
  const tenant = await server.tenant();
  const preferences = { executionMode: 'always-up' };
  await tenant.put('/jobs/warm', { ...pause('1s'), preferences });
  const page = await signIn(tenant, '/jobs/warm');
  const runners = async () =>
    (await tableCells(page.getByRole('table', { name: 'Always-up runners' }))).map((row) => row.slice(0, 3));
  await expect.poll(runners).toEqual([['Up', 'Version 1', '0']]);
  await tenant.put('/jobs/warm', { ...pause('2s'), preferences });
  await expect.poll(runners).toEqual([['Up', 'Version 2', '0']]);
});

test('the timeline covers a full day or week from now', async () => {
  const tenant = await server.tenant();
  const onceIn = (hours) =>
    pause('1ms', { triggers: [{ once: new Date(Date.now() + hours * 3_600_000).toISOString() }] });
  await tenant.put('/jobs/tomorrow', onceIn(24));
  await tenant.put('/jobs/next-week', onceIn(7 * 24));
  const page = await signIn(tenant, '/schedules?tab=timeline');
  const lanes = () => page.locator('.due-row a').allTextContents();
  await expect.poll(lanes).toEqual(['tomorrow']);
  await page.goto('/schedules?tab=timeline&span=7d');
  await expect.poll(lanes).toEqual(['tomorrow', 'next-week']);
});
