import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { apiClient, until } from '../support/api-client.ts';
import { cliPath } from '../support/server.ts';

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

const millrace = (cwd, ...args) =>
  promisify(execFile)(process.execPath, [cliPath, ...args], { cwd }).then(
    (done) => ({ ...done, code: 0 }),
    (failed) => failed,
  );

test('run applies a file, shows the log and writes the exports', async () => {
  const folder = newFolder();
  const { code, stdout } = await millrace(folder, 'run', resolve('examples/nightly-sales/millrace.yaml'));
  expect([code, stdout]).toEqual([0, expect.stringContaining('Ended as success')]);
  const lines = readFileSync(join(folder, 'exports/revenue.csv'), 'utf8').trim().split(/\r?\n/);
  const orders = Array.from({ length: 7 }, (_, at) =>
    readFileSync(`examples/nightly-sales/orders/2026-12-${21 + at}.csv`, 'utf8'),
  ).join('');
  expect(lines[0]).toBe('segment,region,revenue,orders');
  expect(lines.slice(1).reduce((sum, line) => sum + Number(line.split(',')[3]), 0)).toBe(
    orders.match(/shipped|packed/g).length,
  );
});

test('run exits with 1 when the job fails, and with 2, naming the field, when the file is wrong', async () => {
  const folder = newFolder();
  const write = (value) =>
    writeFileSync(
      join(folder, 'jobs.json'),
      JSON.stringify({
        jobs: { job: { steps: { a: { type: 'expression', assignments: [{ variable: 'n', value }] } } } },
      }),
    );
  write('1 / 0');
  expect(await millrace(folder, 'run', 'jobs.json', 'job')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Ended as error'),
  });
  write('1 +');
  expect(await millrace(folder, 'run', 'jobs.json')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('jobs.json: jobs.job: steps.a.assignments[0].value'),
  });
});

test('serve makes the demo once, shares its folder with no other, and leaves no runtime behind when it is killed', async () => {
  const data = newFolder();
  async function serve() {
    const child = spawn(process.execPath, [cliPath, 'serve', '--demo', '--port', '0', '--data', data], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => child.kill());
    for await (const line of createInterface(child.stdout)) {
      const link = /(http:\S+)\/#key=(\S+)/.exec(line);
      if (link) return { child, client: apiClient(link[1], link[2]) };
    }
    throw new Error('No link was printed.');
  }

  const first = await serve();
  expect((await first.client.get('/datasets/revenue-by-segment')).rowCount).toBeGreaterThan(0);
  expect(await millrace(data, 'serve', '--port', '0', '--data', data)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is using'),
  });
  first.child.kill('SIGKILL');
  await once(first.child, 'exit');
  await until(() =>
    first.client.get('/health').then(
      () => false,
      () => true,
    ),
  );

  const second = await serve();
  expect((await second.client.get('/runs')).items).toMatchObject([{ job: 'nightly-sales', state: 'success' }]);
});
