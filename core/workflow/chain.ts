import Papa from 'papaparse';
import { Fault } from '../fault.ts';
import { type ChainStep, type Step, workflowLimits } from '../model/step.ts';
import { findCycle, type Graph, linkNodes } from './graph.ts';

/** A chain's tasks, and for each the positions of the tasks that it follows. */
export interface ChainLinks {
  tasks: string[];
  parents: number[][];
}

export type TableRows = (string | null)[][];

const invalid = (message: string) => new Fault('invalid-chain', message);
const headings = /^(first|next|start|from|to|parent|child|task)s?([ _](task|app)s?)?([ _](id|name)s?)?$/i;

/** Reads a table as it comes off a clipboard: tabs, commas, semicolons or arrows, with or without a heading. */
function pastedRows(text: string, width: 1 | 2): TableRows {
  const tabbed = text.replace(/→|->/g, '\t');
  const delimiter = width === 1 ? '\t' : (['\t', ';', '|'].find((mark) => tabbed.includes(mark)) ?? ',');
  const { data } = Papa.parse<string[]>(tabbed, { delimiter, skipEmptyLines: 'greedy' });
  const heading = data.slice(0, 5).findIndex((row) => row.every((cell) => headings.test(cell.trim())));
  return data.slice(heading + 1);
}

/** The rows of a table that is written in the step; undefined for one that must be read from a dataset. */
export function writtenRows(step: ChainStep, table: 'first' | 'next'): TableRows | undefined {
  const written = step[table] ?? [];
  if (typeof written === 'string') return pastedRows(written, table === 'first' ? 1 : 2);
  return Array.isArray(written) ? written.map((row) => [row].flat()) : undefined;
}

export function chainGraph({ tasks, parents }: ChainLinks, task: Step): Graph {
  return linkNodes(
    tasks.map((name, position) => ({
      name,
      step: task,
      inputs: parents[position]!.map((from) => ({ from, output: 'success' })),
    })),
  );
}

/** With no list of first tasks, those that follow nothing are first. */
export function linkChain(step: ChainStep, firstRows: TableRows, nextRows: TableRows): ChainLinks {
  const positions = new Map<string, number>();
  const parents: Set<number>[] = [];
  const place = (task: string) => {
    if (!positions.has(task)) positions.set(task, parents.push(new Set()) - 1);
    if (positions.size > workflowLimits.chainTasks)
      throw invalid(`A chain has at most ${workflowLimits.chainTasks} tasks.`);
    return positions.get(task)!;
  };
  const cellsOf = (row: TableRows[number]) => row.map((cell) => cell?.trim() ?? '');
  const first = new Set(firstRows.flatMap(cellsOf).filter(Boolean).map(place));
  nextRows.map(cellsOf).forEach(([parent, child, ...rest], row) => {
    if (rest.some(Boolean) || (!parent && child))
      throw invalid(`Row ${row + 1} of the First → Next table is not a pair of tasks.`);
    const from = parent ? place(parent) : undefined;
    if (from !== undefined && child) parents[place(child)]!.add(from);
  });
  const links = { tasks: [...positions.keys()], parents: parents.map((each) => [...each]) };
  if (links.tasks.length === 0) throw invalid('The chain has no tasks.');
  const cycle = findCycle(chainGraph(links, step.task));
  if (cycle) throw invalid(`The tasks form a cycle: ${cycle.join(' → ')}.`);
  links.tasks.forEach((task, position) => {
    const [parent] = links.parents[position]!;
    if (first.has(position) && parent !== undefined)
      throw invalid(`"${task}" is a first task, but also follows "${links.tasks[parent]}".`);
    if (first.size > 0 && !first.has(position) && parent === undefined) {
      throw invalid(`"${task}" would never start: it is not a first task and follows no other.`);
    }
  });
  return links;
}
