import { expect, test } from 'vitest';
import { clickButton, clickLink, clickMenuItem, field, portalForFile, waitForText } from './portal.ts';

const { server, open, signIn } = portalForFile();

const leavePrompt = 'Leave without saving your changes?';
const pause = (delay) => `steps: { pause: { type: wait, delay: ${delay} } }`;

async function openEditedJob() {
  const tenant = await server.tenant();
  await tenant.put('/jobs/rest', { steps: { pause: { type: 'wait', delay: '1ms' } } });
  const page = await signIn(tenant, '/jobs/rest?tab=settings');
  await page.getByRole('radio', { name: 'YAML' }).check();
  await field(page, 'Definition').fill(pause('2ms'));
  return page;
}

/** Triggers a navigation, dismisses the confirmation prompt, and returns the prompt's text. */
async function cancelLeaving(page, leave) {
  const [message] = await Promise.all([
    page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.message())),
    leave(),
  ]);
  return message;
}

test("a reload keeps the edits of a job's settings, apart from the canvas, until they are discarded or left", async () => {
  const page = await openEditedJob();
  const definition = field(page, 'Step definition');
  const reloaded = () => page.reload().then(() => definition.inputValue());
  expect(await reloaded()).toContain('2ms');
  await page.goto('/workflows/rest');
  await waitForText(page, 'Live, version 1');
  await page.goto('/jobs/rest?tab=settings');
  expect(await definition.inputValue()).toContain('2ms');
  await clickButton(page, 'Discard');
  expect(await reloaded()).toContain('1ms');

  await definition.fill('{ type: wait, delay: 3ms }');
  await waitForText(page, 'You have unsaved changes.');
  page.once('dialog', (dialog) => dialog.accept());
  await clickLink(page, 'Edit these steps on the canvas');
  await waitForText(page, 'Live, version 1');
  await page.goto('/jobs/rest?tab=settings');
  expect(await definition.inputValue()).toContain('1ms');
});

test('a test run that starts just as its draft is saved opens without a prompt', async () => {
  const page = await openEditedJob();
  await page.evaluate(() => {
    const realFetch = fetch;
    const [draftIsRead, runIsStarted] = [Promise.withResolvers(), Promise.withResolvers()];
    // Delivers the run's response right after the draft's, in the same task, so that no render comes between them.
    window.fetch = async (url, options) => {
      const response = await realFetch(url, options);
      const isDraft = url.endsWith('/draft-or-live') && 'draft' in (await response.clone().json());
      const isRun = options.method === 'POST' && url.endsWith('/runs');
      if (!isDraft && !isRun) return response;
      const body = await response.json();
      (isDraft ? draftIsRead : runIsStarted).resolve();
      await Promise.all([draftIsRead.promise, runIsStarted.promise]);
      for (let tick = 0; isRun && tick < 1000; tick++) await null;
      return { ok: true, status: 200, json: async () => body };
    };
  });
  await clickButton(page, 'Test…');
  await clickButton(page, 'Run the test');
  await page.waitForURL(/\/runs\//);
});

test('edits after a save still prompt on leaving, and so does YAML that cannot be read', async () => {
  const page = await openEditedJob();
  await clickButton(page, 'Save as a draft');
  await waitForText(page, 'This is a draft, and is not live');
  await page.locator('.save-bar').waitFor({ state: 'detached' });
  await field(page, 'Definition').fill('steps: [');
  expect(await cancelLeaving(page, () => clickLink(page, 'Library'))).toBe(leavePrompt);
  expect(await cancelLeaving(page, () => page.getByRole('radio', { name: 'Form' }).click())).toMatch(/^Drop the YAML/);
  await clickButton(page, 'Deploy the draft…');
  await page.locator('textarea:invalid:focus').waitFor();

  await field(page, 'Definition').fill(pause('3ms'));
  expect(await cancelLeaving(page, () => clickLink(page, 'Library'))).toBe(leavePrompt);
  expect(await field(page, 'Definition').inputValue()).toBe(pause('3ms'));
});

test('edits still prompt on leaving after a failed save', async () => {
  const page = await openEditedJob();
  await page.route('**/draft', (route) => route.fulfill({ status: 200, body: 'not an answer' }));
  await clickButton(page, 'Save as a draft');
  await page.locator('.save-bar').getByRole('alert').waitFor();
  expect(await cancelLeaving(page, () => clickLink(page, 'Library'))).toBe(leavePrompt);
});

test('a field that sets its own default during a save causes no prompt', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'n\n1\n');
  await tenant.put('/projects/all', { base: 'orders', steps: [{ type: 'lens', name: 'out' }] });
  const page = await signIn(tenant, '/new-job');
  const holdRequest = (url) => new Promise((resolve) => page.route(url, resolve));
  const [project, job] = [holdRequest('**/api/v1/projects/all'), holdRequest('**/api/v1/jobs/nightly')];
  await field(page, 'Job name').fill('nightly');
  await clickButton(page, 'Publish');
  await field(page, 'Project').selectOption('all');
  await clickButton(page, 'Create the job');
  await job;
  await (await project).continue();
  await field(page, 'AnswerSet name').waitFor();
  await (await job).continue();
  await page.waitForURL('**/jobs/nightly');
});

test('a cancelled workspace switch does not happen at the next navigation', async () => {
  let page;
  for (const name of ['First', 'Second']) {
    const tenant = await server.tenant({ name });
    await tenant.put('/members/both@example.com', { role: 'admin' });
    const { link } = await tenant.post('/members/both@example.com/invitation');
    if (page) await page.goto(link);
    else {
      page = await open(link, { expectedStatuses: [401] });
      await field(page, 'New password').fill('a long enough phrase');
    }
    await clickButton(page, 'Join');
    await page.getByRole('button', { name, exact: true }).waitFor();
  }
  async function switchWorkspace() {
    await clickButton(page, 'Second');
    await clickMenuItem(page, 'Switch workspace');
  }
  await page.goto('/new-job');
  await field(page, 'Job name').fill('unsaved');
  expect(await cancelLeaving(page, switchWorkspace)).toBe(leavePrompt);
  page.once('dialog', (dialog) => dialog.accept());
  await clickLink(page, 'Library');
  await page.getByRole('heading', { name: 'Library', level: 1 }).waitFor();
  await switchWorkspace();
  await waitForText(page, 'First');
});
