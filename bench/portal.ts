// Measures the size of the portal's first page, its lists over a million runs, and its grid over five million rows.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Miniflare } from 'miniflare';
import { chromiumPath, launchChromium } from '../test/support/chromium.ts';
import { startServer } from '../test/support/server.ts';
import { limitRow, pageCpuTimer } from './support/browser-timing.ts';
import { ordersCsv } from './support/orders.ts';
import { quantile } from './support/timing.ts';

const runCount = 1_000_000;
const rowCount = 5_000_000;

/** Making so many real runs would take too long, so copies of a real one are written into history, 30 s apart. */
async function fillHistory(server, tenant) {
  for (let job = 0; job < 100; job++) {
    await tenant.put(`/jobs/job-${job}`, {
      triggers: [{ daily: { at: '03:00' } }],
      steps: { pause: { type: 'wait', delay: '1ms' } },
    });
  }
  const model = await tenant.run('job-0');
  await tenant.get('/runs');
  await server.kill();
  const { d1Databases } = JSON.parse(readFileSync(new URL('../dist/bindings.json', import.meta.url), 'utf8'));
  const runtime = new Miniflare({
    modules: true,
    script: '',
    cf: false,
    d1Databases,
    defaultPersistRoot: join(server.data, 'state'),
  });
  const insert = (await runtime.getD1Database('DB')).prepare(`
    with recursive counter(n) as (select ?2 union all select n + 1 from counter where n < ?3),
      made as (select printf('00%022d', n) as id, 'job-' || (n % 100) as job, iif(n % 97 = 0, 'error', 'success') as state,
        ?4 - (${runCount} - n) * 30000 as at from counter)
    insert into runs (tenant_id, id, revision, job, type, kind, state, started_at, finished_at, listed)
    select ?1, id, 1, job, 'workflow', 'production', state, at, at + 500, json_set(?5, '$.id', id, '$.job', job, '$.state', state) from made`);
  for (let first = 1; first <= runCount; first += 50_000)
    await insert.bind(tenant.id, first, first + 49_999, Date.now(), JSON.stringify(model)).run();
  await runtime.dispose();
  await server.restart();
}

/** Times the portal's list requests. A filter that matches nothing is the worst case, since it cannot stop early. */
async function timeLists(tenant) {
  const ago = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
  const paths = [
    '/jobs?limit=1000',
    '/runs?kind=production&limit=6',
    '/runs?job=job-7&kind=production&limit=200',
    ...[
      '',
      'job=job-7',
      'state=error',
      'state=error,success',
      'state=cancelled,over-limit',
      'job=job-7&state=cancelled',
      'kind=test',
      'kind=test,deploy',
      'type=chain',
      'trigger=retry',
      'jobDeleted=true',
      `startedAfter=${ago(0.1)}`,
      `finishedAfter=${ago(720)}`,
      `finishedAfter=${ago(0.1)}&state=success`,
      `cursor=${'500000'.padStart(24, '0')}`,
    ].map((filter) => `/runs?limit=50&${filter}`),
  ];
  const medians = [];
  for (const path of paths) {
    const times = [];
    for (let round = 0; round < 5; round++) {
      const start = performance.now();
      await tenant.get(path);
      times.push(performance.now() - start);
    }
    medians.push({ path, ms: quantile(times, 0.5) });
  }
  const [slowest] = medians.sort((a, b) => b.ms - a.ms);

  return [
    limitRow(100, 'ms', `The slowest of ${paths.length} lists over a million runs (${slowest.path})`, slowest.ms),
  ];
}

async function measureFirstPage(page, tenant) {
  const scripts = [];
  page.on('response', (response) => response.request().resourceType() === 'script' && scripts.push(response.body()));
  await page.goto(`${tenant.url}/#key=${tenant.key}`);
  await page.getByText('Latest runs').waitFor();
  const bytes = (await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  return [limitRow(200, 'KB', "The script of the portal's first page, with gzip", bytes / 1000)];
}

function* tallFile() {
  for (let from = 0; from < rowCount; from += 100_000) {
    const chunk = ordersCsv(100_000, from);
    yield from === 0 ? chunk : chunk.subarray(chunk.indexOf('\n') + 1);
  }
}

/** Runs in the page. Scrolls four rows in each frame, and returns the duration of each frame. */
async function scrollFrames(grid) {
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < 300; ) {
    grid.scrollTop += 120;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}

async function scrollGrid(page, tenant) {
  await tenant.upload('tall', ReadableStream.from(tallFile()));
  await page.goto(`${tenant.url}/library/tall`);
  const jumps = [];
  for (const row of [4_999_990, 700_001, 3_900_001, 1_300_001, 2_500_001]) {
    await page.getByLabel('Go to row').fill(String(row));
    const start = performance.now();
    await page.keyboard.press('Enter');
    await page.waitForFunction((id) => document.querySelector(`[role=cell][title="${id}"]`), row);
    jumps.push(performance.now() - start);
  }
  const cpuOf = await pageCpuTimer(page);
  const { result: frames, ms: busy } = await cpuOf(() =>
    page.getByRole('region', { name: 'Rows' }).evaluate(scrollFrames),
  );
  return [
    limitRow(20, 'ms', 'A frame while the grid scrolls five million rows, 95th percentile', quantile(frames, 0.95)),
    limitRow(16, 'ms', "The page's CPU time for such a frame, on average", busy / frames.length),
    limitRow(300, 'ms', 'A jump to any of those rows, until it shows', quantile(jumps, 0.5)),
  ];
}

export default async function () {
  const server = await startServer();
  let browser;
  try {
    const tenant = await server.tenant();
    await fillHistory(server, tenant);
    const lists = await timeLists(tenant);
    if (!chromiumPath) {
      console.error('The portal was not weighed or scrolled: no Chromium is on PATH or in CHROMIUM_PATH.');
      return lists;
    }
    browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    return [...(await measureFirstPage(page, tenant)), ...lists, ...(await scrollGrid(page, tenant))];
  } finally {
    await browser?.close();
    await server.stop();
  }
}
