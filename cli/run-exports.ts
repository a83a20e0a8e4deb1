import { join, posix } from 'node:path';
import type { RunView } from '../core/api/responses/runs.ts';
import { allSteps } from '../core/model/step.ts';
import { jobReferences } from '../core/runs/references.ts';
import { activeLenses } from '../core/workflow/steps/publish.ts';
import { flattenSteps } from '../core/workflow/view.ts';
import type { Client } from './client.ts';
import { saveResponse } from './save-response.ts';
import { print } from './terminal.ts';

/** Returns the fixed start of each path that a job or its child jobs export to, up to the first placeholder. */
async function exportPrefixes(client: Client, { job, steps }: RunView): Promise<Set<string>> {
  // Only the run knows the jobs that a chain found in a dataset.
  const jobs = new Set([job, ...flattenSteps(steps).flatMap(({ view }) => (view.result?.job as string) ?? [])]);
  const prefixes = new Set<string>();
  for (const name of jobs) {
    const definition = await client.call('GET /jobs/{name}', { name });
    for (const reference of jobReferences(definition)) if (reference.role === 'runs') jobs.add(reference.name);
    for (const [step] of allSteps(definition.steps)) {
      for (const { export: target } of step.type === 'publish' ? activeLenses(step) : []) {
        if (target?.connection !== 'exports' || target.path === undefined) continue;
        const path = posix.join('/', target.path).slice(1);
        const fixed = path.replace(/\$?\{.*/s, '');
        prefixes.add(target.uniqueName ? fixed.replace(/\.[^/]*$/, '') : fixed);
      }
    }
  }
  return prefixes;
}

/** Downloads a run's exported files into ./exports, and returns their paths. */
export async function downloadExports(client: Client, run: RunView): Promise<string[]> {
  const { startedAt } = run;
  if (!startedAt) return [];
  const paths = new Set<string>();
  for (const prefix of client.isThrowAway ? [''] : await exportPrefixes(client, run)) {
    const stored = await client.list('GET /files/{connection}', { connection: 'exports', query: { prefix } });
    for (const { path, modifiedAt } of stored) if (modifiedAt >= startedAt) paths.add(path);
  }
  const files: string[] = [];
  for (const path of paths) {
    // Joining to the root first keeps a path with ".." inside the folder.
    const file = join('exports', join('/', path));
    await saveResponse(await client.open('GET /files/{connection}/{path}', { connection: 'exports', path }), file);
    print(`Wrote ${file}`);
    files.push(file);
  }
  return files;
}
