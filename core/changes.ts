export type ChangeKind = 'runs' | 'jobs' | 'datasets' | 'settings' | 'lostDrafts';

/**
 * A live-update message: the ids of runs and names of jobs and datasets that changed, or `all` if there are many.
 * `settings` has `tenant` if the workspace's settings changed, and `events` if an Event fired or changed its state.
 * `lostDrafts` names the jobs and projects whose drafts were replaced or discarded by somebody other than their author.
 */
export type Changes = Record<ChangeKind, string[] | 'all'>;
