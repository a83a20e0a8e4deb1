import { expect, onTestFinished, test } from 'vitest';
import { clientWithRole, quickJob } from '../support/access.ts';
import { commandFor } from '../support/command.ts';
import { webServer } from '../support/loopback.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile({ allowHosts: ['127.0.0.1'] });

const project = (base, keep) => ({
  base,
  steps: [
    { type: 'filter', keep },
    { type: 'lens', name: 'kept' },
  ],
});
const publish = (rest = {}) => ({
  type: 'publish',
  project: 'large',
  lenses: [{ lens: 'kept', export: { connection: 'exports', path: 'kept.csv' } }],
  ...rest,
});

/** A workspace with a job that any new version or file would start. */
async function liveWorkspace() {
  const t = await server.tenant();
  await t.upload('numbers', 'n\n1\n2\n3\n');
  await t.put('/files/inbox/drop/a.csv', 'n\n10\n');
  await t.put('/projects/large', project('numbers', 'n > 1'));
  await t.put('/events/arrived', { connection: 'inbox', path: 'drop/*.csv' });
  await t.put('/jobs/main', {
    triggers: [{ dataset: 'numbers' }, { event: 'arrived' }],
    steps: { publish: publish() },
  });
  await t.put('/jobs/main/draft', { definition: quickJob });
  const paths = ['/tenant/definitions', '/datasets', '/files/inbox', '/files/exports', '/drafts', '/jobs', '/usage'];
  const live = () => Promise.all([...paths, '/projects', '/runs?kind=production'].map((path) => t.get(path)));
  const preview = async ({ id }, dataset) => (await t.get(`/runs/${id}/previews/${dataset}`)).rows.flat();
  return { t, cli: commandFor(t), live, preview };
}

test("a test of a file runs the file's data and steps, and changes nothing that is live", async () => {
  const { cli, live, preview } = await liveWorkspace();
  const before = await live();
  cli.write('numbers.csv', 'n;note\n5;a\n6;b\n7;c\n');
  cli.write('millrace.yaml', {
    datasets: { numbers: { file: 'numbers.csv', separator: ';', description: 'Changed' } },
    projects: { large: project('numbers', "n > 5 and note <> 'c'") },
    jobs: { main: { triggers: [{ every: '1s' }], steps: { publish: publish({ inputs: { numbers: 'current' } }) } } },
  });
  const run = await cli.json('run', 'millrace.yaml', '--test');
  expect(run).toMatchObject({ code: 0, kind: 'test', state: 'success', exports: [] });
  expect(await preview(run, 'kept')).toEqual([6, 'b']);
  expect(await live()).toEqual(before);
});

test('a test with --rows says what it cut, and one without says nothing', async () => {
  const { t, cli } = await liveWorkspace();
  await t.delete('/jobs/main/draft');
  const output = async (...options) => (await cli.run('run', 'main', '--test', ...options)).stdout;
  expect(await output('--rows', '2')).toContain('The test was cut. Only the first 2 of 3 rows of "numbers" were read.');
  expect(await output()).not.toMatch(/cut|only/i);
});

test("a test sees the file's inbox files beside the live ones, and its new jobs, connections and environments", async () => {
  const web = await webServer();
  onTestFinished(web.close);
  web.routes.set('*', (response, { headers }) => response.end(`n\n${headers.authorization.length}\n`));
  const { cli, live, preview } = await liveWorkspace();
  const before = await live();
  cli.write('drop/b.csv', 'n\n20\n');
  const load = (dataset, connection, path) => ({ type: 'import', dataset, from: { connection, path } });
  cli.write('millrace.yaml', {
    timeZone: 'Asia/Tokyo',
    inbox: { drop: 'drop' },
    connections: { shop: { type: 'http', url: web.url, token: 'secret' } },
    serviceAccounts: { loader: { role: 'editor' } },
    environments: { narrow: { preferences: { serviceAccount: 'loader', perimeter: { column: 'n', values: [20] } } } },
    projects: { large: project('dropped', 'n > 0') },
    jobs: {
      child: {
        steps: {
          dropped: load('dropped', 'inbox', 'drop/*.csv'),
          narrow: { ...load('narrow', 'inbox', 'drop/*.csv'), environment: 'narrow' },
          fetched: load('fetched', 'shop', 'a.csv'),
        },
      },
      parent: { steps: { child: { type: 'job', job: 'child' }, main: { type: 'job', job: 'main', after: ['child'] } } },
    },
  });
  const run = await cli.json('run', 'millrace.yaml', 'parent', '--test');
  expect(run).toMatchObject({ code: 0, state: 'success' });
  const rows = await Promise.all(['kept', 'narrow', 'fetched'].map((dataset) => preview(run, dataset)));
  expect(rows).toEqual([[10, 20], [20], ['Bearer secret'.length]]);
  expect(await live()).toEqual(before);
});

test('a test reports the line of an invalid field, exits with 1 on failure, and respects the role', async () => {
  const { t, cli, live } = await liveWorkspace();
  const editor = await clientWithRole(t, 'editor');
  const before = await live();
  const jobs = { main: { steps: { publish: publish() } } };
  cli.write('faulty.yaml', { projects: { large: project('numbers', 'absent > 1') }, jobs });
  expect(await cli.json('run', 'faulty.yaml', '--test')).toMatchObject({
    code: 2,
    error: { errors: [{ line: 8, message: expect.stringContaining('absent') }] },
  });
  const load = { type: 'import', dataset: 'numbers', from: { connection: 'inbox', path: 'absent.csv' } };
  cli.write('failing.yaml', { jobs: { main: { steps: { load } } } });
  expect(await cli.json('run', 'failing.yaml', '--test')).toMatchObject({ code: 1, reason: 'file-not-found' });
  cli.write('reaching.yaml', { connections: { shop: { type: 'http', url: 'http://127.0.0.1:1' } }, jobs });
  cli.env.MILLRACE_KEY = editor.key;
  expect((await cli.run('run', 'reaching.yaml', '--test')).code).toBe(3);
  expect(await live()).toEqual(before);
});
