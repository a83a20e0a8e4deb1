import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Miniflare } from 'miniflare';
import { migrateDatabase } from '../cli/migrate.ts';
import { workerModules } from '../cli/server.ts';
import { apiClient } from '../test/support/api-client.ts';
import { joined } from '../test/support/cookie-client.ts';
import { clientWithKey, quickJob } from '../test/support/people.ts';
import { newSecret } from '../worker/directory/keys.ts';
import { median } from './support/prep-bench.ts';

const warmUps = 200;
const rounds = 500;

function startRuntime(folder: string, OPERATOR_KEY: string) {
  const entry = 'bench/support/unguarded/index.ts';
  execFileSync(process.execPath, [
    'node_modules/wrangler/bin/wrangler.js',
    'deploy',
    entry,
    '--dry-run',
    '--outdir',
    folder,
  ]);
  const { assets: _, ...configured } = JSON.parse(readFileSync('dist/bindings.json', 'utf8'));
  return new Miniflare({
    ...configured,
    cf: false,
    defaultPersistRoot: join(folder, 'state'),
    modulesRoot: folder,
    modules: workerModules(folder),
    bindings: { PUBLIC_URL: 'http://127.0.0.1', OPERATOR_KEY, ENCRYPTION_KEY: newSecret() },
  });
}

/** The two take turns, so that whatever else the machine does falls on both. */
async function addedMs(guarded: () => Promise<unknown>, unguarded: () => Promise<unknown>) {
  const times: number[][] = [[], []];
  for (let round = -warmUps; round < rounds; round++) {
    for (const side of round % 2 ? [0, 1] : [1, 0]) {
      const start = performance.now();
      await [guarded, unguarded][side]();
      if (round >= 0) times[side].push(performance.now() - start);
    }
  }
  return median(times[0]) - median(times[1]);
}

/** What the checks add: the same route of the same Worker, with them and without. */
export default async function () {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-bench-'));
  const operatorKey = newSecret();
  const runtime = startRuntime(folder, operatorKey);
  try {
    const { origin } = await runtime.ready;
    await migrateDatabase(await runtime.getD1Database('DB'), 'migrations/d1');
    const { id, apiKey } = await apiClient(origin, operatorKey).post('/tenants', { name: 'Bench' });
    const key = await clientWithKey(apiClient(origin, apiKey));
    const { token } = await key.post('/tokens', { key: key.keyId, secret: key.key });
    const cookie = (await joined(key, 'bench@example.com')).cookie();
    await key.put('/jobs/quick', quickJob);
    await key.put('/files/inbox/a.csv', 'a\n1\n');

    const cases = [
      ['a read, with a key', key, 'get', '/jobs/quick'],
      ['a read, with a token', apiClient(origin, token), 'get', '/jobs/quick'],
      ['a read, with a session', apiClient(origin), 'get', '/jobs/quick', { cookie }],
      ['a launch, audit included', key, 'post', '/jobs/quick/runs'],
      ['a list of files, which needs no call to the tenant of its own', key, 'get', '/files/inbox'],
    ];
    const rows = [];
    for (const [what, client, method, path, headers] of cases) {
      const ask = (by) => () => by[method](path, undefined, { 'millrace-tenant': id, ...headers });
      const ours = await addedMs(ask(client), ask(apiClient(`${origin}/unguarded`)));
      rows.push({
        work: `Authentication adds to ${what}`,
        ours,
        unit: 'ms',
        target: 'under 1 ms at the median',
        met: ours < 1,
      });
    }
    return rows;
  } finally {
    await runtime.dispose();
    rmSync(folder, { recursive: true, force: true });
  }
}
