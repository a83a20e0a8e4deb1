export type ChangeKind = 'runs' | 'jobs' | 'datasets';

/** What a live socket says: the ids of runs and the names of jobs and datasets that changed, or `all` for too many. */
export type Changes = Record<ChangeKind, string[] | 'all'>;
