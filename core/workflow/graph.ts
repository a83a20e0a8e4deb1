import type { Step, Steps } from '../model/step.ts';

/** An incoming edge, from an output of the step at position `from`. A branch names its outputs with tags. */
export interface Input {
  from: number;
  output: 'success' | 'error' | { tag: string };
}

export interface Node {
  name: string;
  step: Step;
  inputs: Input[];
  dependants: number[];
  handlesError: boolean;
  /** The graph of a loop's steps. */
  body?: Graph;
}

export interface Graph {
  nodes: Node[];
  names: string[];
  roots: number[];
}

/** An entry of `after` such as `route.Large.removed` marks a step that an edit has cut off from that output. */
export const lostInputSuffix = 'removed';

function lostInputMessage(source: string, output: string) {
  const when =
    output === 'success'
      ? `after "${source}"`
      : `only when "${source}" ${output === 'error' ? 'failed' : `took "${output}"`}`;
  return `This step ran ${when}, and an edit has removed that wire. Choose what it runs after now, and remove this input.`;
}

/** Resolves an entry of `after` to an edge, or returns an error message. */
export function resolveInput(entry: string, positions: Map<string, number>, steps: Steps): Input | string {
  const [stepName = '', output, ...rest] = entry.split('.');
  if (rest.join('.') === lostInputSuffix) return lostInputMessage(stepName, output!);
  const from = positions.get(stepName);
  if (from === undefined || rest.length > 0) return `There is no step named "${stepName}" beside this one.`;
  if (output === undefined || output === 'success' || output === 'error') return { from, output: output ?? 'success' };
  const source = steps[stepName]!;
  if (source.type !== 'branch') return `"${stepName}" has the outputs success and error, not "${output}".`;
  const tags = [...new Set(source.conditions.map(({ tag }) => tag))];
  const matches = tags.includes(output)
    ? [output]
    : tags.filter((tag) => output !== '' && tag.toLowerCase().startsWith(output.toLowerCase()));
  if (matches.length === 1) return { from, output: { tag: matches[0]! } };
  return matches.length === 0
    ? `"${stepName}" has no output "${output}". Its tags are: ${tags.join(', ')}.`
    : `"${output}" could mean any of ${matches.join(', ')}. Write the whole tag.`;
}

export function linkNodes(parts: Pick<Node, 'name' | 'step' | 'inputs' | 'body'>[]): Graph {
  const nodes: Node[] = parts.map((part) => ({ ...part, dependants: [], handlesError: false }));
  nodes.forEach((node, position) => {
    for (const { from, output } of node.inputs) {
      nodes[from]!.dependants.push(position);
      if (output === 'error') nodes[from]!.handlesError = true;
    }
  });
  const roots = nodes.flatMap((node, position) => (node.inputs.length === 0 ? [position] : []));
  // Roots start together. Breaks go last, so that the waits which they interrupt have already begun.
  const isBreak = (position: number) => Number(nodes[position]!.step.type === 'break');
  return { nodes, names: nodes.map(({ name }) => name), roots: roots.sort((a, b) => isBreak(a) - isBreak(b)) };
}

/** Unresolved entries of `after` are left out. `checkWorkflow` reports them when the job is saved. */
export function compileGraph(steps: Steps): Graph {
  const positions = new Map(Object.keys(steps).map((name, position) => [name, position]));
  return linkNodes(
    Object.entries(steps).map(([name, step]) => ({
      name,
      step,
      inputs: (step.after ?? [])
        .map((entry) => resolveInput(entry, positions, steps))
        .filter((input) => typeof input !== 'string'),
      body: 'steps' in step ? compileGraph(step.steps) : undefined,
    })),
  );
}

/** Sorts the steps' positions topologically. Steps in or after a cycle are left out. */
export function dependencyOrder({ nodes, roots }: Graph): number[] {
  const unmetInputs = nodes.map((node) => node.inputs.length);
  const order = [...roots];
  for (const position of order) {
    for (const dependant of nodes[position]!.dependants) if (--unmetInputs[dependant]! === 0) order.push(dependant);
  }
  return order;
}

/** Returns the names of the steps in one cycle, with the first repeated at the end. */
export function findCycle(graph: Graph): string[] | undefined {
  const ordered = new Set(dependencyOrder(graph));
  let position = graph.nodes.findIndex((_, each) => !ordered.has(each));
  if (position < 0) return undefined;
  const visited: number[] = [];
  while (!visited.includes(position)) {
    visited.push(position);
    position = graph.nodes[position]!.inputs.find(({ from }) => !ordered.has(from))!.from;
  }
  return [...visited.slice(visited.indexOf(position)), position].reverse().map((each) => graph.names[each]!);
}
