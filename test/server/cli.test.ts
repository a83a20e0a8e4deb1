import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { apiClient, until } from '../support/api-client.ts';
import { commandFor, hasTerminal } from '../support/command.ts';
import { cliPath } from '../support/server.ts';

test('run applies a file, shows the log and writes the exports', async () => {
  const cli = commandFor();
  const { code, stdout } = await cli.run('run', resolve('examples/nightly-sales/millrace.yaml'));
  expect([code, stdout]).toEqual([0, expect.stringContaining('Ended as success')]);
  const lines = cli.read('exports/revenue.csv').trim().split(/\r?\n/);
  const orders = Array.from({ length: 7 }, (_, at) =>
    readFileSync(`examples/nightly-sales/orders/2026-12-${21 + at}.csv`, 'utf8'),
  ).join('');
  expect(lines[0]).toBe('segment,region,revenue,orders');
  expect(lines.slice(1).reduce((sum, line) => sum + Number(line.split(',')[3]), 0)).toBe(
    orders.match(/shipped|packed/g).length,
  );
});

const assignmentYaml = (value) => `jobs:
  job:
    steps:
      a: { type: expression, assignments: [{ variable: n, value: "${value}" }] }
`;

test('run exits with 1 when the job fails, and validate with 2 and the exact position when the file is invalid', async () => {
  const cli = commandFor();
  cli.write('millrace.yaml', assignmentYaml('1 / 0'));
  const failed = await cli.run('run', 'millrace.yaml', 'job', '--json');
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('Ended as error') });
  expect(JSON.parse(failed.stdout)).toMatchObject({ job: 'job', state: 'error', exports: [] });

  const text = assignmentYaml('1 + nothing');
  cli.write('millrace.yaml', text);
  const place = `millrace.yaml:4:${text.split('\n')[3].indexOf('nothing') + 1}: jobs.job.steps.a.assignments[0].value`;
  expect(await cli.run('validate')).toMatchObject({ code: 2, stderr: expect.stringContaining(place) });
});

const approvalYaml = 'jobs: { job: { steps: { review: { type: wait, approval: true } } } }';

test('a throw-away run without a terminal is cancelled at an approval step', async () => {
  const cli = commandFor();
  cli.write('a.yaml', approvalYaml);
  expect(await cli.run('run', 'a.yaml')).toMatchObject({ code: 1, stderr: expect.stringContaining('--approve') });
});

test('Ctrl-C ends a throw-away run, and leaves no files behind', async () => {
  const cli = commandFor();
  cli.env.TMPDIR = cli.folder;
  cli.write('a.yaml', 'jobs: { job: { steps: { pause: { type: wait, delay: 1h } } } }');
  const { child, seen, ended } = cli.start('run', 'a.yaml');
  await until(() => seen.stdout.includes('Waiting until'));
  child.kill('SIGINT');
  expect([(await ended).code, readdirSync(cli.folder)]).toEqual([130, ['a.yaml']]);
});

test.runIf(hasTerminal)('on a terminal, a throw-away run asks for its approval', async () => {
  const cli = commandFor();
  cli.write('a.yaml', approvalYaml);
  const { code, stdout } = await cli.onTerminal(['run', 'a.yaml'], { 'Approve "review"?': 'y\n' });
  expect([code, stdout]).toEqual([0, expect.stringContaining('Approved by ')]);
});

test('serve creates the demo once, locks its folder, and leaves no runtime behind when it is killed', async () => {
  const cli = commandFor();
  const data = cli.folder;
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
  expect(await cli.run('serve', '--port', '0', '--data', data)).toMatchObject({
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
