import { beforeAll, expect, test } from 'vitest';
import { fillWorkspace, pagesOf } from './busy-workspace.ts';
import { choose, csv, field, portalForFile, press, sees, seriousFaults, settled } from './portal.ts';

const { server, open, signIn } = portalForFile();

let tenant;
let runs;
beforeAll(async () => {
  tenant = await server.tenant({ guardrails: { daily: 6 } });
  runs = await fillWorkspace(tenant);
});

/** Content may scroll sideways only inside a region made for that. */
const overflowOf = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('html, main, .page-body, .card:not(.scroller), .dialog-body')]
      .filter((box) => box.scrollWidth > box.clientWidth + 1)
      .map((box) => `${box.className || box.tagName} is ${box.scrollWidth - box.clientWidth} px too narrow`),
  );

const faultsOf = async (page, name) =>
  [...(await seriousFaults(page)), ...(await overflowOf(page))].map((fault) => `${name}: ${fault}`);

test.each([
  ['in the light theme', {}],
  ['in the dark theme', { colorScheme: 'dark' }],
  ['on a phone', { viewport: { width: 375, height: 740 }, hasTouch: true }],
])('every page loads, fits and has no serious accessibility fault %s', { timeout: 600_000 }, async (_, options) => {
  const page = await signIn(tenant, '/', options);
  const faults = [];
  for (const [name, path] of Object.entries(pagesOf(runs))) {
    await page.goto(path);
    await settled(page);
    expect(await page.getByText(/could not be (loaded|shown)|^Not found$/).count(), name).toBe(0);
    faults.push(...(await faultsOf(page, name)));
  }
  const door = await open('/', options);
  await settled(door);
  expect([...faults, ...(await faultsOf(door, 'sign-in'))]).toEqual([]);
});

test('dialogs and menus have no serious accessibility fault, and give the focus back', async () => {
  const page = await signIn(tenant, '/schedules');
  const faults = [];
  async function check(name) {
    await settled(page);
    faults.push(...(await faultsOf(page, name)));
    await page.keyboard.press('Escape');
  }
  await press(page, 'More for nightly-sales');
  await check('menu');
  for (const name of ['Execute with options…', 'Test…', 'Backfill…', 'Deactivate…']) {
    await press(page, 'More for nightly-sales');
    await choose(page, name);
    await page.getByRole('dialog').waitFor();
    await check(name);
    await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe('More for nightly-sales');
  }
  await page.keyboard.press('Control+k');
  await check('palette');
  await page.goto('/connections');
  await press(page, 'warehouse');
  await check('connection');
  await page.goto('/library');
  await press(page, 'Upload');
  await field(page, 'File').setInputFiles(csv('stock.csv', 'sku,bags\nrye,40\n'));
  await sees(page, 'Preview');
  await check('upload');
  expect(faults).toEqual([]);
});

test('the portal is served with a content security policy that allows nothing inline or from outside', async () => {
  const policy = (await fetch(`${server.url}/runs/anything`)).headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
});

test('a missing page, dataset or job says so, and a wrong key leads back to the sign-in', async () => {
  const page = await signIn(tenant, '/nowhere', { refusals: [401, 404] });
  await sees(page, 'There is no page at this address');
  await page.goto('/library/gone');
  await sees(page, 'There is no dataset named "gone".');
  await page.goto('/jobs/gone');
  await sees(page, 'There is no job of this name');
  await page.goto('/#key=mr_wrong');
  await press(page, 'Use an API key');
  await field(page, 'API key').fill('mr_wrong');
  await press(page, 'Sign in');
  await sees(page, 'This key is not valid.');
});
