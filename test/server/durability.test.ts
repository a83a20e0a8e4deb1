import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath, startServer } from '../support/server.ts';

const canTrace = spawnSync('strace', ['-e', 'trace=none', 'true']).status === 0;

/** The paths that were synced, in the order in which the calls returned. */
function syncedPaths(trace) {
  const open = new Map();
  return trace.split('\n').flatMap((line) => {
    const [, thread, path] = /^(\d+) +(?:f(?:data)?sync\(\d+<(.*?)>)?/.exec(line) ?? [];
    if (path) open.set(thread, path);
    return / = 0$/.test(line) ? [open.get(thread)] : [];
  });
}

test.runIf(canTrace)("a version's files and their folder are on disk before the catalogue commits it", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-trace-'));
  const [cli, trace] = [join(folder, 'traced.cjs'), join(folder, 'trace')];
  const strace = ['-f', '-y', '--seccomp-bpf', '-e', 'trace=fsync,fdatasync', '-o', trace, process.execPath, cliPath];
  const command = `[...${JSON.stringify(strace)}, ...process.argv.slice(2)]`;
  writeFileSync(cli, `require('node:child_process').spawn('strace', ${command}, { stdio: 'inherit' });`);
  const server = await startServer({ cli });
  onTestFinished(() => server.stop().then(() => rmSync(folder, { recursive: true })));
  await (await server.tenant()).upload('orders', 'id\n1\n');

  const synced = syncedPaths(readFileSync(trace, 'utf8'));
  const bucket = join(realpathSync(server.data), 'state/r2');
  const blobs = readdirSync(bucket, { recursive: true }).filter((name) => name.includes('/blobs/'));
  const commit = synced.findLastIndex((path) => /state\/do\/.*Tenant.*-wal$/.test(path));
  expect(blobs.length).toBeGreaterThanOrEqual(2);
  for (const path of blobs.flatMap((name) => [join(bucket, name), dirname(join(bucket, name))]))
    expect(synced.slice(0, commit)).toContain(path);
});
