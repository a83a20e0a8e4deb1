import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Fault } from '../core/fault.ts';
import { isFinal, type RunView } from '../core/runs/run.ts';
import { Client, pathOf } from './client.ts';
import { applyDefinitions, type Definitions, readDefinitions } from './definitions-file.ts';
import { startServer } from './server.ts';

function chooseJob({ jobs = {}, file }: Definitions, wanted: string | undefined): string {
  const names = Object.keys(jobs);
  const name = wanted ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined && names.includes(name)) return name;
  throw new Fault(
    'no-job',
    names.length === 0 ? `${file} has no jobs.` : `Name the job to run. ${file} has: ${names.join(', ')}.`,
  );
}

/** Prints the log as it grows, until the run ends. */
async function follow(client: Client, id: string): Promise<RunView> {
  for (let offset = 0; ; ) {
    const run = await client.json<RunView>('GET', `${pathOf('runs', id)}?wait=0.5`);
    const text = await (await client.send('GET', `${pathOf('runs', id, 'log')}?offset=${offset}`)).text();
    process.stdout.write(text);
    offset += text.length;
    if (isFinal(run.state)) return run;
  }
}

async function downloadExports(client: Client) {
  for await (const { path } of client.list<{ path: string }>('/files/exports')) {
    const target = join('exports', path);
    mkdirSync(dirname(target), { recursive: true });
    await writeFile(target, (await client.send('GET', pathOf('files', 'exports', ...path.split('/')))).body ?? '');
    console.log(`Wrote ${target}`);
  }
}

export async function run(file: string, wanted: string | undefined, { allowHost }: { allowHost?: string[] }) {
  const definitions = await readDefinitions(file);
  const job = chooseJob(definitions, wanted);
  const data = mkdtempSync(join(tmpdir(), 'millrace-'));
  process.on('exit', () => rmSync(data, { recursive: true, force: true }));
  const server = await startServer({ port: 0, data, allowHost });
  try {
    const client = new Client(server.url, await new Client(server.url, server.operatorKey).createTenant('Local run'));
    // Only the job that was asked for is to run, whatever the schedules and triggers in the file say.
    await client.json('POST', '/tenant/deactivate');
    await applyDefinitions(client, definitions);
    const { state } = await follow(client, (await client.launch(job)).id);
    await downloadExports(client);
    process.exitCode = state === 'success' ? 0 : 1;
  } finally {
    await server.stop();
  }
}
