import { openAsBlob, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve, sep } from 'node:path';
import YAML from 'yaml';
import { Fault } from '../core/fault.ts';
import { type DefinitionsFile, definitionsFile } from '../core/model/definitions-file.ts';
import { parse } from '../core/model/parse.ts';
import { referencesOf } from '../core/runs/references.ts';
import { type Client, pathOf } from './client.ts';

export type Definitions = DefinitionsFile & { file: string };

async function naming<Result>(what: string, act: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await act();
  } catch (error) {
    throw new Fault(error instanceof Fault ? error.code : 'unreadable', `${what}: ${(error as Error).message}`);
  }
}

export const readDefinitions = (file: string): Promise<Definitions> =>
  naming(file, () => ({ ...parse(definitionsFile, YAML.parse(readFileSync(file, 'utf8'))), file }));

/** Each job comes after those that it names. */
function inDependencyOrder(jobs: Definitions['jobs'] = {}): string[] {
  const seen = new Set<string>();
  const visit = (name: string): string[] => {
    if (seen.has(name) || !Object.hasOwn(jobs, name)) return [];
    seen.add(name);
    return [
      ...[...referencesOf(jobs[name]!)].flatMap((reference) => (reference.noun === 'job' ? visit(reference.name) : [])),
      name,
    ];
  };
  return Object.keys(jobs).flatMap(visit);
}

function filesAt(path: string, local: string): [string, string][] {
  if (!statSync(local).isDirectory()) return [[path, local]];
  return readdirSync(local, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(join(local, file)).isFile())
    .map((file) => [posix.join(path, ...file.split(sep)), join(local, file)]);
}

/** Files go up before Events and jobs exist, so that applying starts nothing. */
export async function applyDefinitions(client: Client, definitions: Definitions) {
  const local = (path: string) => resolve(dirname(definitions.file), path);
  const at = (section: string, name: string) => `${definitions.file}: ${section}.${name}`;
  for (const [name, { file, ...options }] of Object.entries(definitions.datasets ?? {})) {
    const settings = Object.entries(options).map(([key, value]) => [
      key,
      typeof value === 'object' ? JSON.stringify(value) : String(value),
    ]);
    const query = new URLSearchParams({ filename: basename(file!), ...Object.fromEntries(settings) });
    await naming(at('datasets', name), async () => {
      statSync(local(file!));
      await client.json('POST', `${pathOf('datasets', name, 'versions')}?${query}`, await openAsBlob(local(file!)));
    });
  }
  for (const [name, source] of Object.entries(definitions.inbox ?? {})) {
    await naming(at('inbox', name), async () => {
      for (const [path, file] of filesAt(name, local(source)))
        await client.json('PUT', pathOf('files', 'inbox', ...path.split('/')), await openAsBlob(file));
    });
  }
  for (const section of ['calendars', 'environments', 'connections', 'events', 'projects', 'jobs'] as const) {
    for (const name of section === 'jobs'
      ? inDependencyOrder(definitions.jobs)
      : Object.keys(definitions[section] ?? {})) {
      await naming(at(section, name), () => client.json('PUT', pathOf(section, name), definitions[section]![name]));
    }
  }
}
