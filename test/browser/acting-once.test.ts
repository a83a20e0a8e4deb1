import { describe, expect, test } from 'vitest';
import { quickJob } from '../support/access.ts';
import { apiClient, until } from '../support/api-client.ts';
import { clickButton, clickMenuItem, csvFile, field, portalForFile, waitForText } from './portal.ts';

const { server, signIn } = portalForFile();

/** The browser's message about a dropped connection has no status. */
const lossy = { expectedStatuses: [Number.NaN] };
const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const dialogOf = (page) => page.getByRole('dialog');
const dialogClosed = (page) => dialogOf(page).waitFor({ state: 'detached' });
const count = async (tenant, path) => (await tenant.get(path)).items.length;

/** Hands the next request with this method and path to `handle`. */
async function interceptNext(page, method, path, handle) {
  let isDone = false;
  await page.route(
    (url) => decodeURIComponent(url.pathname).endsWith(path),
    (route) => {
      if (isDone || route.request().method() !== method) return route.fallback();
      isDone = true;
      return handle(route);
    },
  );
}

const loseResponse = (page, method, path) =>
  interceptNext(page, method, path, (route) => route.fetch().then(() => route.abort()));

/** Each prepares an action. It returns the button, its request, a sign of success, and how often it has happened. */
const actions = {
  async 'Add to Queue'(tenant, open) {
    await tenant.put('/jobs/j', quickJob);
    const page = await open('/jobs/j');
    const times = () => count(tenant, '/runs');
    return { page, scope: page, path: '/runs', done: () => waitForText(page, 'is in the queue'), times };
  },
  async Publish(tenant, open) {
    await tenant.upload('orders', 'n\n1\n');
    await tenant.put('/projects/p', { base: 'orders', steps: [{ type: 'lens', name: 'out' }] });
    const page = await open('/projects/p');
    await clickButton(page, 'Publish now');
    return { page, path: '/publish', done: () => page.waitForURL('**/runs/*'), times: () => count(tenant, '/runs') };
  },
  async Deploy(tenant, open) {
    await tenant.put('/jobs/j', quickJob);
    await tenant.put('/jobs/j/draft', { definition: { ...quickJob, description: 'New' } });
    const page = await open('/jobs/j?tab=settings');
    await clickButton(page, 'Deploy the draft…');
    const times = () => count(tenant, '/runs?kind=deploy');
    return { page, path: '/deploy', done: () => waitForText(page, 'Deployed.'), times };
  },
  async Approve(tenant, open) {
    await tenant.put('/jobs/j', { steps: { ok: { type: 'wait', approval: {} } } });
    const page = await open(`/runs/${(await tenant.launch('j')).id}`);
    await clickButton(page, 'Review and approve…');
    const times = async () => (await tenant.get('/audit')).items.filter(({ path }) => path.endsWith('/approve')).length;
    return { page, path: '/approve', done: () => dialogClosed(page), times };
  },
  async 'Add to the library'(tenant, open) {
    const page = await open('/library');
    await page.getByRole('button', { name: 'Upload' }).first().click();
    await field(page, 'File').setInputFiles(csvFile('stock.csv', 'sku\nrye\n'));
    await page.getByRole('region', { name: 'The first rows' }).waitFor();
    const done = () => page.getByRole('table', { name: 'stock' }).waitFor();
    return { page, path: '/versions', done, times: () => count(tenant, '/datasets/stock/versions') };
  },
};

describe.each(Object.keys(actions))('%s', (name) => {
  async function prepare(options = {}) {
    const tenant = await server.tenant();
    const action = await actions[name](tenant, (path) => signIn(tenant, path, options));
    return { ...action, target: button(action.scope ?? dialogOf(action.page), name) };
  }

  test('sends one request when it is pressed twice before anything is drawn', async () => {
    const { page, target, path, done, times } = await prepare();
    const sent = [];
    page.on('request', (request) => request.method() === 'POST' && sent.push(new URL(request.url()).pathname));
    await target.click({ trial: true });
    await target.evaluate((element) => [element.click(), element.click()]);
    await done();
    expect([sent.filter((each) => each.endsWith(path)).length, await times()]).toEqual([1, 1]);
  });

  test('happens once, and says so, when it is pressed again after a lost response', async () => {
    const { page, target, path, done, times } = await prepare(lossy);
    await loseResponse(page, 'POST', path);
    await target.click();
    await waitForText(page, 'cannot be reached');
    await target.click();
    await done();
    expect(await times()).toBe(1);
  });
});

/** The second half of a double click, wherever the pointer is. */
async function secondClick({ mouse }) {
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

test('a double click queues one run even if the response comes between the clicks, and a later press queues another', async () => {
  const tenant = await server.tenant();
  const { page, done, times } = await actions['Add to Queue'](tenant, (path) => signIn(tenant, path));
  await clickButton(page, 'Add to Queue');
  await done();
  await button(page, 'Add to Queue').hover();
  await page.locator('button[aria-disabled]').waitFor({ state: 'detached' });
  await secondClick(page);
  await clickButton(page, 'Add to Queue');
  await expect.poll(() => page.getByText('is in the queue').count()).toBeGreaterThan(0);
  await expect.poll(times).toBe(2);
  await page.locator('button[aria-disabled]').waitFor({ state: 'detached' });
  expect(await times()).toBe(2);
});

test('the second click of a double click does not confirm the dialog that the first one opened', async () => {
  const tenant = await server.tenant();
  await tenant.put('/calendars/office', {});
  const page = await signIn(tenant, '/settings?tab=calendars');
  await clickButton(page, 'Delete office');
  await button(page, 'Delete').hover();
  await secondClick(page);
  await clickButton(page, 'Cancel');
  expect(await count(tenant, '/calendars')).toBe(1);
});

test('creating, deleting and making a key succeed when they are repeated after a lost response', async () => {
  const tenant = await server.tenant();
  const page = await signIn(tenant, '/settings?tab=calendars', lossy);
  async function pressTwice(name, method, path) {
    await loseResponse(page, method, path);
    await clickButton(page, name);
    await waitForText(dialogOf(page), 'cannot be reached');
    await clickButton(page, name);
  }
  await clickButton(page, 'New calendar');
  await field(page, 'Name').fill('office');
  await pressTwice('Create', 'PUT', '/calendars/office');
  await dialogClosed(page);
  await clickButton(page, 'Delete office');
  await pressTwice('Delete', 'DELETE', '/calendars/office');
  await dialogClosed(page);
  expect(await count(tenant, '/calendars')).toBe(0);

  await page.goto('/settings?tab=keys');
  await clickButton(page, 'New key');
  await field(page, 'Name').fill('outside');
  await pressTwice('Create', 'POST', '/keys');
  const secret = await page.getByRole('dialog', { name: 'Copy the key now' }).locator('pre').textContent();
  expect(await count(apiClient(server.url, secret), '/keys')).toBe(2);
});

test('Escape closes an untouched dialog, and asks before it drops what was typed', async () => {
  const page = await signIn(await server.tenant(), '/settings?tab=calendars');
  await clickButton(page, 'New calendar');
  await field(page, 'Name').press('Escape');
  await dialogClosed(page);

  await clickButton(page, 'New calendar');
  await field(page, 'Name').fill('office');
  await page.mouse.click(5, 5);
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press('Escape');
  await clickButton(page, 'Keep editing');
  expect(await field(page, 'Name').inputValue()).toBe('office');
  await page.keyboard.press('Escape');
  await clickButton(page, 'Discard');
  await dialogClosed(page);
});

test('a request that cannot be stopped offers no Cancel, and reports its failure after its dialog is closed', async () => {
  const tenant = await server.tenant();
  await tenant.upload('orders', 'n\n1\n');
  await tenant.put('/projects/p', { base: 'orders', steps: [] });
  const page = await signIn(tenant, '/library/orders', { expectedStatuses: [409] });
  const held = [];
  await interceptNext(page, 'DELETE', '/datasets/orders', (route) => held.push(route));
  await clickButton(page, 'More for orders');
  await clickMenuItem(page, 'Delete…');
  await clickButton(page, 'Delete');
  await expect.poll(() => button(page, 'Cancel').isDisabled()).toBe(true);
  await clickButton(page, 'Close');
  await waitForText(page, 'goes on if you close');
  await clickButton(page, 'Close anyway');
  await dialogClosed(page);
  await (await until(() => held[0])).continue();
  await waitForText(page, 'is used by the project "p"');
});
