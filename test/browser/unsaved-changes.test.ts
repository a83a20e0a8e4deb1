import { expect, test } from 'vitest';
import { choose, field, follow, portalForFile, press, sees } from './portal.ts';

const { server, open, signIn } = portalForFile();

const question = 'Leave without saving your changes?';
const pause = (delay) => `steps: { pause: { type: wait, delay: ${delay} } }`;

async function editedJob() {
  const tenant = await server.tenant();
  await tenant.put('/jobs/rest', { steps: { pause: { type: 'wait', delay: '1ms' } } });
  const page = await signIn(tenant, '/jobs/rest?tab=settings');
  await page.getByRole('radio', { name: 'YAML' }).check();
  await field(page, 'Definition').fill(pause('2ms'));
  return page;
}

/** Does something that would leave the page, and chooses to stay. Gives what was asked. */
async function stayAfter(page, leave) {
  const [asked] = await Promise.all([
    page.waitForEvent('dialog').then((dialog) => dialog.dismiss().then(() => dialog.message())),
    leave(),
  ]);
  return asked;
}

test('a test that starts in the moment when its draft is saved opens without a question', async () => {
  const page = await editedJob();
  await page.evaluate(() => {
    const realFetch = fetch;
    const [draftIsRead, runIsStarted] = [Promise.withResolvers(), Promise.withResolvers()];
    // The answer about the run follows that about the draft in the same task, so no render comes between them.
    window.fetch = async (url, options) => {
      const response = await realFetch(url, options);
      const isDraft = options.method === 'GET' && url.endsWith('/draft');
      const isRun = options.method === 'POST' && url.endsWith('/runs');
      if (!isDraft && !isRun) return response;
      const answer = await response.json();
      (isDraft ? draftIsRead : runIsStarted).resolve();
      await Promise.all([draftIsRead.promise, runIsStarted.promise]);
      for (let turn = 0; isRun && turn < 1000; turn++) await null;
      return { ok: true, status: 200, json: async () => answer };
    };
  });
  await press(page, 'Test…');
  await press(page, 'Run the test');
  await page.waitForURL(/\/runs\//);
});

test('changes made after a save are guarded, and who stays with them is not left waiting for a test', async () => {
  const page = await editedJob();
  await press(page, 'Save as a draft');
  await sees(page, 'This is a draft, and is not live');
  await field(page, 'Definition').fill(pause('3ms'));
  expect(await stayAfter(page, () => follow(page, 'Library'))).toBe(question);

  await press(page, 'Test the draft…');
  expect(await stayAfter(page, () => press(page, 'Run the test'))).toBe(question);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await field(page, 'Definition').inputValue()).toBe(pause('3ms'));
});

test('changes that were refused are still guarded', async () => {
  const page = await editedJob();
  await page.route('**/draft', (route) => route.fulfill({ status: 200, body: 'not an answer' }));
  await press(page, 'Save as a draft');
  await page.locator('.save-bar').getByRole('alert').waitFor();
  expect(await stayAfter(page, () => follow(page, 'Library'))).toBe(question);
});

test('a field that fills itself in during a save brings no question', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'n\n1\n');
  await tenant.put('/projects/all', { base: 'orders', steps: [{ type: 'lens', name: 'out' }] });
  const page = await signIn(tenant, '/new-job');
  const held = (url) => new Promise((resolve) => page.route(url, resolve));
  const [project, job] = [held('**/api/v1/projects/all'), held('**/api/v1/jobs/nightly')];
  await field(page, 'Job name').fill('nightly');
  await press(page, 'Publish');
  await field(page, 'Project').selectOption('all');
  await press(page, 'Create the job');
  await job;
  await (await project).continue();
  await field(page, 'AnswerSet name').waitFor();
  await (await job).continue();
  await page.waitForURL('**/jobs/nightly');
});

test('who stays instead of switching workspace is not switched later', async () => {
  let page;
  for (const name of ['First', 'Second']) {
    const tenant = await server.tenant({ name });
    await tenant.put('/members/both@example.com', { role: 'admin' });
    const { link } = await tenant.post('/members/both@example.com/invitation');
    if (page) await page.goto(link);
    else {
      page = await open(link, { refusals: [401] });
      await field(page, 'New password').fill('a long enough phrase');
    }
    await press(page, 'Join');
    await page.getByRole('button', { name, exact: true }).waitFor();
  }
  async function switchWorkspace() {
    await press(page, 'Second');
    await choose(page, 'Switch workspace');
  }
  await page.goto('/new-job');
  await field(page, 'Job name').fill('unsaved');
  expect(await stayAfter(page, switchWorkspace)).toBe(question);
  page.once('dialog', (dialog) => dialog.accept());
  await follow(page, 'Library');
  await page.getByRole('heading', { name: 'Library', level: 1 }).waitFor();
  await switchWorkspace();
  await sees(page, 'First');
});
