import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium } from '../support/chromium.ts';
import { serverForFile } from '../support/shared-server.ts';
import { fillAsPeopleDo } from './fill.ts';

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

async function keepScreenshots(browser, name) {
  for (const [at, page] of browser
    .contexts()
    .flatMap((context) => context.pages())
    .entries()) {
    const path = join(tmpdir(), `millrace-${name.replace(/\W+/g, '-').slice(0, 40)}-${at}.png`);
    await page.screenshot({ path });
    console.error(`The page at the failure: ${path}`);
  }
}

/** A server and a browser for a test file. A test fails if a page wrote to the console or asked it something unexpected. */
export function portalForFile(serverOptions) {
  const server = serverForFile(serverOptions);
  const complaints = [];
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  afterEach(async ({ task }) => {
    if (task.result.state === 'fail') await keepScreenshots(browser, task.name);
    const seen = complaints.splice(0);
    for (const context of browser.contexts()) await context.close();
    complaints.length = 0;
    expect(seen).toEqual([]);
  });

  /** `refusals` are the statuses that the test provokes, which the browser itself logs. */
  async function open(url, { refusals = [], ...options } = {}) {
    const context = await browser.newContext({
      baseURL: server.url,
      viewport: { width: 1360, height: 860 },
      locale: 'en-US',
      timezoneId: 'UTC',
      ...options,
    });
    const page = await context.newPage();
    fillAsPeopleDo(page);
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('console', (message) => {
      if (!refusals.includes(Number(/status of (\d+)/.exec(message.text())?.[1])))
        complaints.push(`${message.text()} (${message.location().url})`);
    });
    page.on('dialog', (question) => {
      if (page.listenerCount('dialog') > 1) return;
      if (question.type() === 'beforeunload') return question.accept();
      complaints.push(`Asked "${question.message()}"`);
      return question.dismiss();
    });
    page.on('request', (request) => request.url().includes(server.url) || complaints.push(`Loaded ${request.url()}`));
    await page.goto(url);
    return page;
  }

  return { server, open, signIn: (tenant, path = '/', options = {}) => open(`${path}#key=${tenant.key}`, options) };
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const follow = (scope, name) => scope.getByRole('link', { name, exact: true }).first().click();
export const choose = (page, name) => page.getByRole('menuitem', { name }).click();
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export const stateOf = (page) => page.locator('.page-title .badge').first().textContent();

export const csv = (name, text) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });

/** The text of the cells of each row that has any. */
export const cellsOf = (table) =>
  table
    .getByRole('row')
    .evaluateAll((rows) =>
      rows
        .map((row) => [...row.querySelectorAll('td, [role=cell]')].map((cell) => cell.textContent))
        .filter((cells) => cells.length > 0),
    );

export async function settled(page) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  // A page may ask again once its first answer has come.
  await page.waitForFunction(
    () =>
      new Promise((resolve) => {
        const isIdle = () => !document.querySelector('[aria-busy]');
        const wasIdle = isIdle();
        requestIdleCallback(() => resolve(wasIdle && isIdle()), { timeout: 1000 });
      }),
  );
}

export async function seriousFaults(page) {
  await page.evaluate(axeSource);
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    );
}
