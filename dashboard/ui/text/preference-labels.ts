import { humanize } from './labels.ts';

const labels = new Map(
  Object.entries({
    retries: 'Automatic retries',
    concurrent: 'Let API launches overlap',
    stopOnFailure: 'Stop all on a failure',
    serviceAccount: 'Run as',
    workers: 'Segments at once',
    cpuLimit: 'CPU limit of a task',
  }),
);

/** The label of a preference, both in its form and where the preferences in effect are listed. */
export const preferenceLabel = (name: string) => labels.get(name) ?? humanize(name);
