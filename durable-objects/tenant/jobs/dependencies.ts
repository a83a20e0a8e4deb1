import { getJob, liveDefinition } from '../store/jobs.ts';
import type { Transaction } from '../store/transaction.ts';
import { jobNamesThat, type Use, usesBy } from '../store/uses.ts';

/** Returns the chain of jobs by which a job with these `uses` would start itself again, if there is one. */
export function findJobCycle(job: string, uses: Use[]): string[] | undefined {
  const subscriptions = new Set(
    uses.flatMap(({ noun, name, role }) => (role === 'listens' ? [`${noun}/${name}`] : [])),
  );
  const listenersOf = (noun: 'job' | 'dataset', name: string) => [
    ...jobNamesThat('listens', noun, name).filter((listener) => listener !== job),
    ...(subscriptions.has(`${noun}/${name}`) ? [job] : []),
  ];
  /** The jobs that a run of this one can start: its children, and those triggered by it or by what it writes. */
  const startedBy = (each: string): string[] => [
    ...listenersOf('job', each),
    ...(each === job ? uses : usesBy('job', each)).flatMap(({ noun, name, role }) => {
      if (role === 'runs') return [name];
      return noun === 'dataset' && role === 'writes' ? listenersOf('dataset', name) : [];
    }),
  ];
  const cameFrom = new Map<string, string>();
  const queue = [job];
  for (const each of queue) {
    for (const next of startedBy(each).filter((name) => !cameFrom.has(name))) {
      cameFrom.set(next, each);
      queue.push(next);
    }
    if (cameFrom.has(job)) {
      const cycle = [job];
      do cycle.unshift(cameFrom.get(cycle[0]!)!);
      while (cycle[0] !== job);
      return cycle;
    }
  }
  return undefined;
}

export const describeJobCycle = (cycle: string[]) =>
  `These jobs would start each other in a cycle: ${cycle.join(' → ')}.`;

/** Returns the jobs that keep a dataset fresh. One-off jobs are left out, since they would undo that work. */
export const jobsRefreshing = (tx: Transaction, dataset: string) =>
  jobNamesThat('writes', 'dataset', dataset).filter((job) => !liveDefinition(getJob(tx, job)).oneOff);

/** Returns the jobs that write what this one reads, or whose success triggers it. */
export const upstreamJobs = (tx: Transaction, job: string): string[] =>
  [
    ...new Set(
      usesBy('job', job).flatMap(({ noun, name, role }) => {
        if (noun === 'job') return role === 'listens' ? [name] : [];
        return noun === 'dataset' && (role === 'reads' || role === 'listens') ? jobsRefreshing(tx, name) : [];
      }),
    ),
  ].filter((name) => name !== job);
