import { expect, test } from 'vitest';
import { choose, portalForFile, sees, seriousFaults } from './portal.ts';

const { server, open, signIn } = portalForFile();

test('the reference needs no sign-in, finds a route, and follows a link to a type', async () => {
  const page = await open('/reference');
  await page.getByRole('searchbox').fill('post queue');
  await expect.poll(() => page.locator('details').count()).toBe(1);
  await page.getByText('Add a job to the queue').click();
  await sees(page, 'Idempotency-Key');
  await sees(page, `curl -X POST '${server.url}/api/v1/jobs/NAME/runs'`);
  expect(await seriousFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'RunStep' }).click();
  await sees(page.locator('#type-RunStep'), 'iterations');
});

test('the portal leads to it, and an address opens its entry', async () => {
  const page = await signIn(await server.tenant({ name: 'Sales' }));
  await page.getByRole('button', { name: 'Sales' }).click();
  const [reference] = await Promise.all([page.waitForEvent('popup'), choose(page, 'API reference')]);
  await sees(reference, 'API reference');
  await sees(await open('/reference#getRunsByIdLog'), "keeps one step's lines");
});
