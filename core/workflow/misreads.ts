import { Fault } from '../fault.ts';
import { findMisreads } from './check.ts';
import { type Cursor, definitionPath } from './cursor.ts';
import type { Graph } from './graph.ts';

const misreadsByJob = new WeakMap<Graph, Map<string, string>>();

/**
 * Throws if a step reads a result that does not exist where the step is. Such a job cannot be saved, but an earlier
 * release may have stored one, and the null that it would read could send the run down the wrong path.
 */
export function rejectMisreads(job: Graph, cursor: Cursor) {
  if (!misreadsByJob.has(job))
    misreadsByJob.set(job, findMisreads(Object.fromEntries(job.nodes.map(({ name, step }) => [name, step]))));
  const misreads = misreadsByJob.get(job)!;
  const message = misreads.size > 0 && misreads.get(definitionPath(cursor).join('/'));
  if (message) throw new Fault('invalid-expression', message);
}
