import { Fault } from '../fault.ts';
import type { ChainStep, Step } from '../model/step.ts';
import { parseList, parsePairs, type TableRows } from './chain-tables.ts';
import { compileGraph, findCycle, type Graph, linkNodes } from './graph.ts';
import { workflowLimits } from './limits.ts';

/**
 * A chain is a step that runs named tasks in order. Its table `first` lists the tasks that start at once, and its table
 * `next` pairs each task with a successor. `parents` holds, for each task, the positions of its predecessors.
 */
export interface ChainLinks {
  tasks: string[];
  parents: number[][];
}

const longRowAdvice = ' Write a longer path as a → b → c, or head two of the columns First and Next.';
const chainFault = (message: string) => new Fault('invalid-chain', message);

/** Returns the rows of a table that is written in the step, or undefined if the table is a dataset. */
export function inlineRows(step: ChainStep, table: 'first' | 'next'): TableRows | undefined {
  const value = step[table] ?? [];
  if (typeof value === 'string') return (table === 'first' ? parseList : parsePairs)(value);
  return Array.isArray(value) ? value.map((row) => [row].flat()) : undefined;
}

export function chainGraph({ tasks, parents }: ChainLinks, task: Step): Graph {
  const body = 'steps' in task ? compileGraph(task.steps) : undefined;
  return linkNodes(
    tasks.map((name, position) => ({
      name,
      step: task,
      body,
      inputs: parents[position]!.map((from) => ({ from, output: 'success' })),
    })),
  );
}

/** Builds and validates a chain's graph. If no first tasks are listed, the tasks with no predecessor are first. */
export function linkChain(step: ChainStep, firstRows: TableRows, nextRows: TableRows): ChainLinks {
  const positions = new Map<string, number>();
  const parents: Set<number>[] = [];
  const addTask = (task: string) => {
    if (!positions.has(task)) positions.set(task, parents.push(new Set()) - 1);
    if (positions.size > workflowLimits.chainTasks)
      throw chainFault(`A chain has at most ${workflowLimits.chainTasks} tasks.`);
    return positions.get(task)!;
  };
  const trimCells = (row: TableRows[number]) => row.map((cell) => cell?.trim() ?? '');
  const paired = new Set(nextRows.flatMap(trimCells));
  // A pasted line may list several first tasks, or be one task with a comma in its name.
  const splitTaskNames = (cell: string) =>
    typeof step.first === 'string' && !paired.has(cell) ? cell.split(/\s*[,;|]\s*/) : cell;
  const first = new Set(firstRows.flatMap(trimCells).flatMap(splitTaskNames).filter(Boolean).map(addTask));
  nextRows.map(trimCells).forEach(([parent, child, ...rest], row) => {
    if (rest.some(Boolean) || (!parent && child))
      throw chainFault(
        `Row ${row + 1} of the First → Next table is not a pair of tasks.${rest.some(Boolean) ? longRowAdvice : ''}`,
      );
    const from = parent ? addTask(parent) : undefined;
    if (from !== undefined && child) parents[addTask(child)]!.add(from);
  });
  const links = { tasks: [...positions.keys()], parents: parents.map((each) => [...each]) };
  if (links.tasks.length === 0) throw chainFault('The chain has no tasks.');
  const cycle = findCycle(chainGraph(links, step.task));
  if (cycle) throw chainFault(`The tasks form a cycle: ${cycle.join(' → ')}.`);
  links.tasks.forEach((task, position) => {
    const [parent] = links.parents[position]!;
    if (first.has(position) && parent !== undefined)
      throw chainFault(`"${task}" is a first task, but also follows "${links.tasks[parent]}".`);
    if (first.size > 0 && !first.has(position) && parent === undefined) {
      throw chainFault(`"${task}" would never start: it is not a first task and follows no other.`);
    }
  });
  return links;
}

/** Returns the links of a chain whose tables are written in the step, or undefined if they are not, or are invalid. */
export function inlineLinks(step: ChainStep): ChainLinks | undefined {
  const [first, next] = [inlineRows(step, 'first'), inlineRows(step, 'next')];
  try {
    return first && next && linkChain(step, first, next);
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}
