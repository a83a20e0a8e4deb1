import { expect, test } from 'vitest';
import { field, follow, portalForFile, press, sees } from './portal.ts';

const { server, signIn } = portalForFile();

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
