import type { ValidationIssue } from '../fault.ts';
import type { ExportTarget } from '../model/export.ts';
import { effectiveMode, type LoadRules } from '../model/load-rules.ts';
import type { Steps } from '../model/step.ts';
import { stepExports } from '../runs/references.ts';
import { compileGraph, dependencyOrder } from './graph.ts';

/** What is certain about a run whenever it reaches a given step. Steps are identified by their paths. */
interface PathFacts {
  earlier: Set<string>;
  /** For each earlier step whose output is the same on every path to this step: that output, as JSON. */
  outputs: Map<string, string>;
}

export interface JobExport extends PathFacts {
  dataset: string;
  rules: LoadRules;
  target: ExportTarget;
  step: string;
  path: ValidationIssue['path'];
}

/** Yields a job's exports in dependency order. */
export function* jobExports(steps: Steps, at = ['steps'], outer?: PathFacts): Generator<JobExport> {
  const graph = compileGraph(steps);
  const stepId = (position: number) => [...at, graph.names[position]].join('.');
  const routes: PathFacts[] = [];
  for (const position of dependencyOrder(graph)) {
    const { name, step, inputs } = graph.nodes[position]!;
    const incoming = inputs.map(({ from, output }) => ({
      earlier: [...routes[from]!.earlier, stepId(from)],
      outputs: new Map(routes[from]!.outputs).set(stepId(from), JSON.stringify(output)),
    }));
    const isOnEveryPath = ([id, output]: [string, string]) => incoming.every((edge) => edge.outputs.get(id) === output);
    const route: PathFacts = incoming[0]
      ? {
          earlier: new Set(incoming.flatMap((edge) => edge.earlier)),
          outputs: new Map([...incoming[0].outputs].filter(isOnEveryPath)),
        }
      : (outer ?? { earlier: new Set(), outputs: new Map() });
    routes[position] = route;
    if ('steps' in step) yield* jobExports(step.steps, [...at, name, 'steps'], route);
    for (const each of stepExports(step, [...at, name])) yield { ...route, ...each, step: stepId(position) };
  }
}

/** Identifies the file or table of an export. Returns undefined if the path has `${…}`, and so varies by run. */
export function destinationKey({ connection, path, table, uniqueName = false }: ExportTarget): string | undefined {
  if (path?.includes('${')) return undefined;
  return JSON.stringify([connection, path?.replace(/^\/+/, ''), table?.replaceAll('"', ''), uniqueName]);
}

function overwrites(first: JobExport, second: JobExport): boolean {
  const areAlternatives = [...first.outputs].some(([id, output]) => (second.outputs.get(id) ?? output) !== output);
  const isRepeat = first.dataset === second.dataset && first.target.sheet === second.target.sheet;
  if (areAlternatives || isRepeat) return false;
  const isInOrder = first.step === second.step || second.earlier.has(first.step);
  return !second.target.write || (!first.target.write && !isInOrder);
}

function targetIssues({ target, rules, path }: JobExport): ValidationIssue[] {
  if (target.table?.includes('${'))
    return [{ path: [...path, 'table'], message: "A table's name takes no variables." }];
  if (target.write !== 'insert-all' || target.uniqueName || effectiveMode(rules) === 'drop-and-replace') return [];
  const message = `An export sends the whole dataset, and the mode ${effectiveMode(rules)} keeps its earlier rows, so each run would add them to the table again. Give the export no write strategy (\`write\`), so that it replaces the table's rows, or the strategy upsert.`;
  return [{ path: [...path, 'write'], message }];
}

/** Reports exports that would lose or double rows. An export by HTTP POST (`takesPosts`) overwrites nothing. */
export function exportIssues(exports: JobExport[], takesPosts: (connection: string) => boolean): ValidationIssue[] {
  const byDestination = new Map<string, JobExport[]>();
  return exports.flatMap((each) => {
    const { target, path } = each;
    const key = destinationKey(target);
    if (key === undefined || takesPosts(target.connection)) return targetIssues(each);
    const others = byDestination.get(key) ?? [];
    const other = others.find((first) => overwrites(first, each));
    byDestination.set(key, [...others, each]);
    if (!other) return targetIssues(each);
    const advice = target.table ? 'its own table, or give the later one a write strategy (`write`)' : 'its own file';
    const message = `"${other.dataset}" is also exported to "${target.path ?? target.table}", and one would replace the other. Give each ${advice}.`;
    return [{ path: [...path, target.table ? 'table' : 'path'], message }];
  });
}
