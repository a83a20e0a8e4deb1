import { jobsThat, usesBy } from '../uses.ts';

/** The jobs that a run of this one can start: its children, and those triggered by it or by what it writes. */
const startedBy = (job: string): string[] => [
  ...jobsThat('listens', 'job', job),
  ...usesBy('job', job).flatMap(({ noun, name, role }) => {
    if (role === 'runs') return [name];
    return noun === 'dataset' && role === 'writes' ? jobsThat('listens', 'dataset', name) : [];
  }),
];

/** The way by which a job starts itself again, if there is one. */
export function cycleThrough(job: string): string[] | undefined {
  const cameFrom = new Map<string, string>();
  const queue = [job];
  for (const each of queue) {
    for (const next of startedBy(each).filter((name) => !cameFrom.has(name))) {
      cameFrom.set(next, each);
      queue.push(next);
    }
    if (cameFrom.has(job)) {
      const trail = [job];
      do trail.unshift(cameFrom.get(trail[0]!)!);
      while (trail[0] !== job);
      return trail;
    }
  }
  return undefined;
}

/** The jobs that write what this one reads, or whose success triggers it. */
export const feedersOf = (job: string): string[] =>
  [
    ...new Set(
      usesBy('job', job).flatMap(({ noun, name, role }) => {
        if (noun === 'job') return role === 'listens' ? [name] : [];
        return noun === 'dataset' && (role === 'reads' || role === 'listens')
          ? jobsThat('writes', 'dataset', name)
          : [];
      }),
    ),
  ].filter((name) => name !== job);
