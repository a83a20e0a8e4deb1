import { Link } from '@tanstack/react-router';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { refreshTarget } from '../../../core/runs/run.ts';
import { useFullList } from '../../api/queries.ts';
import { JobLink } from '../../ui/links.tsx';
import { runJobLabel } from '../../ui/text/labels.ts';

export const useDeletedJobs = () => useFullList('GET /deleted-jobs').data?.map(({ name }) => name) ?? [];

/** Whether a run's job can be opened. A refresh has no job, and a deleted job leaves only its runs. */
export const useHasJob = ({ job }: RunView) => !useDeletedJobs().includes(job) && refreshTarget(job) === undefined;

/** Links to a run's job or, where there is none, to the other runs of that name. */
export function RunJobLink({ run }: { run: RunView }) {
  const { job } = run;
  if (useHasJob(run)) return <JobLink name={job} />;
  return (
    <Link to="/runs" search={{ job }}>
      {refreshTarget(job) === undefined ? `${job} (deleted)` : runJobLabel(job)}
    </Link>
  );
}
