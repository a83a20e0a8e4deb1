const prefix = 'refresh:';

/** The job name that the refreshes of a job or a dataset are filed under. No saved job can have such a name. */
export const refreshJobName = (subject: string) => prefix + subject;

/** Returns the job or dataset that a run of `job` refreshes, or undefined if `job` is an ordinary job. */
export const refreshSubject = (job: string) => (job.startsWith(prefix) ? job.slice(prefix.length) : undefined);
