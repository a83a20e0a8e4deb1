import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { serverForFile } from '../support/shared-server.ts';
import { patchFill } from './fill.ts';

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

async function saveScreenshots(browser, name) {
  for (const [at, page] of browser
    .contexts()
    .flatMap((context) => context.pages())
    .entries()) {
    const path = join(tmpdir(), `millrace-${name.replace(/\W+/g, '-').slice(0, 40)}-${at}.png`);
    await page.screenshot({ path });
    console.error(`The page at the failure: ${path}`);
  }
}

/** Starts a server and a browser for a test file. Console output or an unexpected prompt fails the test. */
export function portalForFile(serverOptions) {
  const server = serverForFile(serverOptions);
  const problems = [];
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  afterEach(async ({ task }) => {
    if (task.result.state === 'fail') await saveScreenshots(browser, task.name);
    const seen = problems.splice(0);
    for (const context of browser.contexts()) await context.close();
    problems.length = 0;
    expect(seen).toEqual([]);
  });

  /**
   * `expectedStatuses` are the HTTP errors that the test provokes, which the browser logs to the console.
   * `otherSite` is the origin of one more server that the page may visit, whose console output is not ours.
   */
  async function open(url, { expectedStatuses = [], otherSite, ...options } = {}) {
    const context = await browser.newContext({
      baseURL: server.url,
      viewport: { width: 1360, height: 860 },
      locale: 'en-US',
      timezoneId: 'UTC',
      ...options,
    });
    const page = await context.newPage();
    patchFill(page);
    page.on('pageerror', (error) => problems.push(error.stack));
    page.on('console', (message) => {
      if (otherSite && message.location().url.startsWith(otherSite)) return;
      if (!expectedStatuses.includes(Number(/status of (\d+)/.exec(message.text())?.[1])))
        problems.push(`${message.text()} (${message.location().url})`);
    });
    page.on('dialog', (dialog) => {
      if (page.listenerCount('dialog') > 1) return;
      if (dialog.type() === 'beforeunload') return dialog.accept();
      problems.push(`Asked "${dialog.message()}"`);
      return dialog.dismiss();
    });
    page.on('request', (request) => {
      if (![server.url, otherSite].some((site) => site && request.url().includes(site)))
        problems.push(`Loaded ${request.url()}`);
    });
    await page.goto(url);
    return page;
  }

  return { server, open, signIn: (tenant, path = '/', options = {}) => open(`${path}#key=${tenant.key}`, options) };
}

export const clickButton = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const clickLink = (scope, name) => scope.getByRole('link', { name, exact: true }).first().click();
export const clickMenuItem = (page, name) => page.getByRole('menuitem', { name }).click();
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const waitForText = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export const runState = (page) => page.locator('.page-title .badge').first().textContent();

export const csvFile = (name, text) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });

/** The cell texts of a table, without its header row. */
export const tableCells = (table) =>
  table
    .getByRole('row')
    .evaluateAll((rows) =>
      rows
        .map((row) => [...row.querySelectorAll('td, [role=cell]')].map((cell) => cell.textContent))
        .filter((cells) => cells.length > 0),
    );

export async function waitUntilIdle(page) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  // Checked twice, because a page may send another request once its first response arrives.
  await page.waitForFunction(
    () =>
      new Promise((resolve) => {
        const isIdle = () => !document.querySelector('[aria-busy]');
        const wasIdle = isIdle();
        requestIdleCallback(() => resolve(wasIdle && isIdle()), { timeout: 1000 });
      }),
  );
}

export async function a11yViolations(page) {
  await page.evaluate(axeSource);
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
}
