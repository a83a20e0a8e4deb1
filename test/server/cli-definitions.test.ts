import { expect, onTestFinished, test } from 'vitest';
import { clientWithRole, quickJob } from '../support/access.ts';
import { commandFor } from '../support/command.ts';
import { webServer } from '../support/loopback.ts';
import { serverForFile } from '../support/shared-server.ts';

const server = serverForFile({ allowHosts: ['127.0.0.1'] });

const exported = { lens: 'all', export: { connection: 'exports', path: 'all.csv' } };
const shop = (keep = 'n > 1') => ({
  datasets: { numbers: { file: 'numbers.csv', retention: { versions: 5 } } },
  inbox: { drop: 'drop' },
  projects: {
    large: {
      base: 'numbers',
      steps: [
        { type: 'filter', keep },
        { type: 'lens', name: 'all' },
      ],
    },
  },
  jobs: {
    parent: { steps: { child: { type: 'job', job: 'publish' } } },
    publish: { steps: { publish: { type: 'publish', project: 'large', lenses: [exported] } } },
  },
});
const summary = ({ changes }) => changes.map(({ action, section, name }) => `${action} ${section} ${name}`);

async function withShop() {
  const t = await server.tenant();
  const cli = commandFor(t);
  cli.write('numbers.csv', 'n\n1\n2\n3\n');
  cli.write('drop/a.csv', 'a\n1\n');
  cli.write('millrace.yaml', shop());
  return { t, cli };
}

test('apply makes exactly the changes that diff shows, and a changed project reaches its job', async () => {
  const { t, cli } = await withShop();
  const shown = await cli.json('diff');
  expect(shown.code).toBe(1);
  expect(summary(await cli.json('apply'))).toEqual(summary(shown));
  expect(await cli.json('diff')).toEqual({ code: 0, changes: [] });
  expect(await t.get('/datasets/numbers')).toMatchObject({ version: 1, retention: { versions: 5 } });

  await t.put('/files/inbox/drop/a.csv', 'a\ncorrected\n');
  await t.put('/files/exports/other.csv', 'not of this run');
  cli.write('millrace.yaml', shop('n > 2'));
  expect((await cli.run('diff')).stdout).toMatch(/- +keep: n > 1\n +\+ +keep: n > 2[^~]+$/);
  expect(await cli.json('run', '.', 'parent')).toMatchObject({ code: 0, exports: ['exports/all.csv'] });
  expect(cli.read('exports/all.csv').trim().split(/\s+/)).toEqual(['n', '3']);
  expect(await t.get('/files/inbox/drop/a.csv')).toContain('corrected');
  expect((await t.get('/datasets/numbers')).version).toBe(1);

  await t.put('/calendars/kept', {});
  cli.write('millrace.yaml', { projects: {}, jobs: {} });
  expect(summary(await cli.json('apply'))).toEqual([]);
  expect(summary(await cli.json('apply', '--prune'))).toEqual([
    'remove jobs parent',
    'remove jobs publish',
    'remove projects large',
  ]);
  await t.get('/calendars/kept');
});

test('a project that is applied from a file of its own reaches the job of another file', async () => {
  const { t, cli } = await withShop();
  await cli.run('apply');
  cli.write('project.yaml', { projects: shop('n > 2').projects });
  cli.write('job.yaml', { jobs: shop().jobs });
  for (const file of ['project.yaml', 'job.yaml']) expect((await cli.run('apply', file)).code).toBe(0);
  await t.run('publish');
  expect(await t.rows('all')).toEqual([[3]]);
});

test('a job that names a project version keeps it in its own workspace, and can move to another', async () => {
  const { t, cli } = await withShop();
  await cli.run('apply');
  await t.put('/projects/large', shop('n > 2').projects.large);
  await t.put('/jobs/publish', { steps: { publish: { ...shop().jobs.publish.steps.publish, projectVersion: 2 } } });
  await cli.run('export', '-o', 'same.yaml');
  expect(await cli.json('diff', 'same.yaml')).toEqual({ code: 0, changes: [] });
  await cli.run('export', '-o', 'moved/millrace.yaml', '--data');
  const other = await server.tenant();
  cli.env.MILLRACE_KEY = other.key;
  expect((await cli.run('run', 'moved', 'publish')).code).toBe(0);
  expect(await other.rows('all')).toEqual([[3]]);
  expect(await cli.json('diff', 'moved')).toEqual({ code: 0, changes: [] });
});

test('apply neither duplicates nor drops rows after more were added by hand', async () => {
  const { t, cli } = await withShop();
  cli.write('millrace.yaml', {
    datasets: { added: { file: 'numbers.csv', mode: 'keep' }, plain: { file: 'numbers.csv' } },
  });
  await cli.run('apply');
  for (const name of ['added', 'plain']) await t.upload(name, 'n\n4\n', 'filename=more.csv&mode=keep');
  await cli.run('apply');
  for (const name of ['added', 'plain']) expect((await t.rows(name)).flat()).toEqual([1, 2, 3, 4]);
  cli.write('millrace.yaml', { datasets: { added: { file: 'numbers.csv', mode: 'keep', maxRejected: 1 } } });
  expect((await cli.run('apply')).stderr).toMatch(/is not added again/);
  expect((await t.rows('added')).flat()).toEqual([1, 2, 3, 4]);
});

test('a job on an older version of its project keeps those steps when it moves to another workspace', async () => {
  const { t, cli } = await withShop();
  await cli.run('apply');
  await t.put('/jobs/publish', { steps: { publish: { ...shop().jobs.publish.steps.publish, projectVersion: 1 } } });
  await t.put('/projects/large', shop('n > 2').projects.large);
  await cli.run('export', '-o', 'moved/millrace.yaml', '--data');
  const other = await server.tenant();
  cli.env.MILLRACE_KEY = other.key;
  await cli.run('run', 'moved', 'publish');
  expect(await other.rows('all')).toEqual([[2], [3]]);
  expect(await other.get('/projects/large')).toEqual(shop('n > 2').projects.large);
});

test('an invalid file changes nothing, and each issue is reported with its line', async () => {
  const { t, cli } = await withShop();
  const jobs = {
    good: quickJob,
    late: { ...quickJob, triggers: [{ once: '2001-01-01T00:00:00Z' }] },
    lost: { ...quickJob, environment: 'absent' },
  };
  cli.write('millrace.yaml', { ...shop(), jobs });
  const { code, error } = await cli.json('apply');
  const lines = cli.read('millrace.yaml').split('\n');
  expect([code, error.errors.map(({ line }) => lines[line - 1].trim())]).toEqual([
    2,
    ['"once": "2001-01-01T00:00:00Z"', '"environment": "absent"'],
  ]);
  for (const list of ['jobs', 'projects', 'datasets', 'files/inbox'])
    expect((await t.get(`/${list}`)).items).toEqual([]);

  cli.write('millrace.yaml', shop('m > 1'));
  expect((await cli.json('apply')).error.errors).toMatchObject([{ path: 'projects.large.steps[0].keep' }]);
  expect((await cli.run('validate')).code).toBe(2);
  for (const list of ['jobs', 'datasets']) expect((await t.get(`/${list}`)).items).toEqual([]);

  cli.write('numbers.csv', 'm\n5\n');
  expect((await cli.run('validate')).code).toBe(0);
  expect((await t.get('/datasets')).items).toEqual([]);
  expect((await cli.run('apply')).code).toBe(0);

  // Only the data changes: one file loses a column that a project names, and then another cannot be read.
  cli.write('numbers.csv', 'renamed\n6\n');
  expect((await cli.json('apply')).error.errors).toMatchObject([{ path: 'projects.large.steps[0].keep' }]);
  cli.write('empty.csv', '');
  cli.write('millrace.yaml', { datasets: { numbers: { file: 'numbers.csv' }, empty: { file: 'empty.csv' } } });
  expect((await cli.json('apply')).error.errors).toMatchObject([{ path: 'datasets.empty' }]);
  expect(await t.rows('numbers')).toEqual([[5]]);
});

test("a dataset's file is read with its options, and merged once for each change", async () => {
  const t = await server.tenant();
  const cli = commandFor(t);
  await t.upload('codes', 'code,n\n01,1\n02,2\n');
  cli.write('codes.txt', '02\t-\n');
  const options = { separator: '\t', headerRows: 0, columnNames: ['code', 'n'], nullWords: ['-'], quote: '' };
  const rules = { write: 'upsert', identifiers: ['code'], allowEmpty: false, columnTypes: { code: 'text' } };
  cli.write('millrace.yaml', { datasets: { codes: { file: 'codes.txt', ...options, ...rules } } });
  expect([summary(await cli.json('apply')), summary(await cli.json('apply'))]).toEqual([['change datasets codes'], []]);
  expect(await t.rows('codes')).toEqual([
    ['01', 1],
    ['02', null],
  ]);
});

test('a role that may not save all of a file saves none of it', async () => {
  const t = await server.tenant();
  const cli = commandFor(await clientWithRole(t, 'editor'));
  cli.write('millrace.yaml', { calendars: { bank: {} }, usageNotifications: { recipients: [] } });
  expect((await cli.run('apply')).code).toBe(3);
  expect((await t.get('/calendars')).items).toEqual([]);
});

test.each([
  ['jobs:\n  a: {}\n  a: {}\n', ':3:3: This name is used twice.'],
  ['jobs:\n\ta: {}\n', ':2:1: Indent with spaces'],
  ['# nothing\n', ':1:1: The file is empty.'],
  [
    '\ufeffjobs:\r\ncalendars:\r\n  bank:\r\n    holiday: []\r\n',
    ':4:5: calendars.bank.holiday: This field is not known',
  ],
  ['datasets:\n  a: { file: absent.csv }\n', ':2:8: datasets.a.file: absent.csv: There is no such file'],
  ['# Old line ends\rcalendars:\r  bank:\r    description:\r', ':4:5: calendars.bank.description: This field is empty'],
  ['```yaml\njobs: {}\n```\n', ':1:1: Remove the ``` lines'],
  ['calendars:\n\u00a0\u00a0bank: {}\n', ':2:1: This is a no-break space'],
  ['jobs: &self\n  a: *self\n', 'refers to itself'],
  [Buffer.from('# caf\xe9\n', 'latin1'), 'not UTF-8'],
])('a file that cannot be used is refused with the cause: %j', async (text, cause) => {
  const cli = commandFor(await server.tenant());
  cli.write('millrace.yaml', text);
  expect(await cli.run('diff')).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});

test('environment variables fill in strings and numbers, long integers stay exact, and diff shows no secret', async () => {
  const t = await server.tenant();
  const cli = commandFor(t, { PORT: '5433', PASSWORD: '123456', HOST: 'db' });
  cli.write(
    'millrace.yaml',
    `connections:
  db: { type: postgres, host: "\${env:HOST}.example.com", port: "\${env:PORT}", database: d, user: u, password: "\${env:PASSWORD}" }
jobs:
  job: { variables: { id: 12345678901234567891 }, steps: ${JSON.stringify(quickJob.steps)} }
`,
  );
  expect(JSON.stringify([await cli.run('diff'), await cli.json('diff'), await cli.json('apply')])).not.toMatch(
    /123456\b/,
  );
  expect(await t.get('/connections/db')).toMatchObject({ host: 'db.example.com', port: 5433 });
  expect((await t.get('/jobs/job')).variables.id).toBe('12345678901234567891');
  expect((await cli.run('diff')).code).toBe(0);
  cli.env.HOST = '';
  expect((await cli.run('apply')).stderr).toMatch(
    /:2:\d+: connections.db.host: The environment variable HOST is not set/,
  );
});

test('an export, applied to another tenant, behaves the same there', async () => {
  const web = await webServer();
  onTestFinished(web.close);
  web.routes.set('*', (response) => response.end('code,n\n007,1\n008,2\n'));
  const from = await server.tenant({ timeZone: 'Asia/Tokyo' });
  await from.put('/connections/web', { type: 'http', url: web.url, token: 'the-token' });
  await from.post('/datasets/sales/imports', { from: { connection: 'web', path: 'sales.csv' } });
  await from.upload('prices', 'code,price\n007,1.50\n008,2.25\n');
  await from.patch('/datasets/prices', { retention: { age: '900d' } });
  await from.put('/service-accounts/loader', { role: 'editor' });
  await from.put('/environments/robot', { preferences: { serviceAccount: 'loader' } });
  await from.put('/calendars/bank', { holidays: ['12-25'] });
  await from.put('/usage/notifications', { recipients: [{ email: 'a@example.com' }] });
  const lookup = { type: 'lookup', dataset: 'prices', on: { code: 'code' } };
  await from.put('/projects/priced', { base: 'sales', steps: [lookup, { type: 'lens', name: 'all' }] });
  const soon = { once: new Date(Date.now() + 1500).toISOString() };
  await from.put('/jobs/spent', {
    ...quickJob,
    triggers: [soon, { daily: { at: '07:00' } }, { hourly: { minute: 1 } }],
  });
  await from.post('/jobs/spent/deactivate', { trigger: 2, reason: 'Too often' });
  await from.put('/jobs/nightly', {
    description: 'Costs ${env:HOME} nothing',
    environment: 'robot',
    triggers: [{ monthly: { on: { workingDay: 3 }, at: '07:00' }, calendar: 'bank' }],
    steps: {
      load: { type: 'import', dataset: 'sales' },
      publish: {
        type: 'publish',
        after: ['load'],
        project: 'priced',
        inputs: { prices: 'current' },
        lenses: [exported],
      },
      tell: { type: 'call', after: ['publish'], url: `${web.url}/done`, headers: { 'x-api-key': 'typed-in' } },
    },
  });
  await from.runsOf('spent', 1);

  const cli = commandFor(from);
  const { secrets } = await cli.json('export', '-o', 'out/millrace.yaml', '--data');
  expect(secrets).toEqual(['MILLRACE_SECRET_WEB_TOKEN', 'MILLRACE_SECRET_NIGHTLY_STEPS_TELL_HEADERS_X_API_KEY']);
  expect(cli.read('out/millrace.yaml')).not.toMatch(/the-token|typed-in/);

  async function behaviourOf(t) {
    web.requests.length = 0;
    const { state } = await t.run('nightly');
    const liveTriggers = async (job) =>
      (await t.get(`/jobs/${job}/status`)).triggers
        .filter(({ nextAt, active }) => nextAt || !active)
        .map(({ position: _, ...trigger }) => trigger);
    return {
      state,
      requests: [
        ...new Set(web.requests.map(({ path, headers }) => `${path} ${headers.authorization ?? headers['x-api-key']}`)),
      ],
      file: await t.get('/files/exports/all.csv'),
      columns: (await t.get('/datasets/all')).columns,
      triggers: [await liveTriggers('nightly'), await liveTriggers('spent')],
      description: (await t.get('/jobs/nightly')).description,
      retention: (await t.get('/datasets/prices')).retention,
      warned: await t.get('/usage/notifications'),
    };
  }
  const original = await behaviourOf(from);
  expect(original).toMatchObject({ state: 'success', requests: ['/sales.csv Bearer the-token', '/done typed-in'] });

  // Secrets that are already saved are kept.
  expect((await cli.run('apply', 'out')).code).toBe(0);
  expect(await behaviourOf(from)).toEqual(original);

  const to = await server.tenant();
  cli.env.MILLRACE_KEY = to.key;
  expect((await cli.json('apply', 'out')).error.errors).toHaveLength(2);
  Object.assign(cli.env, { [secrets[0]]: 'the-token', [secrets[1]]: 'typed-in' });
  expect(await cli.run('apply', 'out')).toMatchObject({ code: 0 });
  expect(await behaviourOf(to)).toEqual(original);
  expect(await to.get('/tenant/definitions')).toEqual(await from.get('/tenant/definitions'));
  expect((await cli.run('diff', 'out')).code).toBe(0);
});

test('a file with a chain of jobs is applied in order, and a wrong name of a result is reported', async () => {
  const { t, cli } = await withShop();
  const chain = { type: 'chain', next: 'publish → parent', task: { type: 'job', job: '${task}' } };
  const withChain = (value) => {
    const note = { type: 'expression', after: ['chain'], assignments: [{ variable: 'n', value }] };
    return { ...shop(), jobs: { all: { steps: { chain, note } }, ...shop().jobs } };
  };
  cli.write('millrace.yaml', withChain('steps.chain.succeded'));
  expect((await cli.run('validate')).stderr).toContain('has no result named "succeded". Did you mean succeeded?');
  cli.write('millrace.yaml', withChain('steps.chain.succeeded'));
  expect((await cli.run('apply')).code).toBe(0);
  expect(await cli.json('run', 'all')).toMatchObject({ code: 0, variables: { n: 2 } });
  expect(cli.read('exports/all.csv')).toContain('3');
  expect((await t.get('/datasets/all/lineage')).upstream).toMatchObject([{ job: 'publish' }]);
});
