import { History } from 'lucide-react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { useNames, usePagedList } from '../../api/queries.ts';
import { Empty, NoMatch } from '../../ui/feedback.tsx';
import { ClearFilters, Filter, spanOptions, timeFromNow, useUrlParams } from '../../ui/filters.tsx';
import { RunLink, ServerMessage } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { RetriedBadge } from '../../ui/retried-badge.tsx';
import { Badge, StateBadge, StateIcon } from '../../ui/state.tsx';
import {
  jobTypeLabels,
  runJobLabel,
  runKindLabels,
  runStateLabels,
  shortId,
  triggerLabels,
} from '../../ui/text/labels.ts';
import { formatRange } from '../../ui/text/time.ts';
import { Elapsed, Time } from '../../ui/time.tsx';
import { rowsWritten } from './results.ts';
import { useDeletedJobs } from './run-job.tsx';

const filterNames = ['job', 'state', 'type', 'kind', 'trigger', 'started', 'finished'];

/** The choice of the Job filter that stands for every deleted job. No job's name has a colon. */
const anyDeletedJob = ':deleted';

function JobFilter() {
  const [{ job }] = useUrlParams();
  const deleted = useDeletedJobs();
  const options = new Map(useNames('jobs').map((name) => [name, name]));
  if (deleted.length > 0 || job === anyDeletedJob) options.set(anyDeletedJob, 'All deleted jobs');
  for (const name of deleted) options.set(name, `${name} (deleted)`);
  if (job && !options.has(job)) options.set(job, runJobLabel(job));
  return options.size > 0 && <Filter name="job" label="Job" options={Object.fromEntries(options)} />;
}

const runSummary = (run: RunView) =>
  run.message ? (
    <ServerMessage text={run.message} />
  ) : (
    [rowsWritten(run), run.dateRange && formatRange(run.dateRange)].filter(Boolean).join(' · ')
  );

/** Lists the runs of one job, or of all jobs. */
export function RunList({ job }: { job?: string }) {
  const [params] = useUrlParams();
  const { state, type, kind, trigger, started, finished } = params;
  const deletedJobs = useDeletedJobs();
  const chosenJob = job ?? params.job;
  const runs = usePagedList('GET /runs', {
    query: {
      ...(chosenJob === anyDeletedJob ? { jobDeleted: 'true' } : { job: chosenJob }),
      state,
      type,
      kind,
      trigger,
      startedAfter: timeFromNow(started, -1),
      finishedAfter: timeFromNow(finished, -1),
    },
  });
  const empty = filterNames.some((name) => params[name]) ? (
    <NoMatch what="runs" />
  ) : (
    <Empty icon={History} title="No runs yet">
      A run appears here as soon as a trigger fires or someone presses Add to Queue.
    </Empty>
  );
  return (
    <>
      <div className="row">
        {!job && <JobFilter />}
        <Filter name="state" label="State" options={runStateLabels} multiple />
        {!job && <Filter name="type" label="Type" options={jobTypeLabels} multiple />}
        <Filter name="kind" label="Kind" options={runKindLabels} multiple />
        <Filter name="trigger" label="Started by" options={triggerLabels} multiple />
        <Filter name="started" label="Started" options={spanOptions('Last')} />
        <Filter name="finished" label="Finished" options={spanOptions('Last')} />
        <ClearFilters names={filterNames} />
      </div>
      <Card>
        <QueryTable
          query={runs}
          empty={empty}
          withoutCard
          label="Runs"
          getKey={({ id }) => id}
          columns={[
            {
              head: job ? 'Run' : 'Job',
              className: 'name',
              cell: (run) => (
                <span className="line">
                  <span className="show-sm">
                    <StateIcon state={run.state} reason={run.reason} />
                  </span>
                  <RunLink id={run.id} className="row-link clip">
                    {job ? undefined : runJobLabel(run.job)}
                  </RunLink>
                  {!job && <span className="mono faint hide-md">{shortId(run.id)}</span>}
                  {run.kind !== 'production' && <Badge>{runKindLabels[run.kind]}</Badge>}
                  {deletedJobs.includes(run.job) && <span className="muted hide-sm">deleted</span>}
                </span>
              ),
            },
            {
              head: 'State',
              className: 'hide-sm',
              cell: (run) => (
                <span className="line">
                  <StateBadge state={run.state} reason={run.reason} />
                  <RetriedBadge retry={run.retriedBy} />
                </span>
              ),
            },
            { head: 'Result', className: 'grow muted hide-sm', cell: runSummary },
            { head: 'Started by', className: 'hide-md muted', cell: ({ trigger }) => triggerLabels[trigger] },
            { head: 'Started', className: 'number', cell: (run) => <Time at={run.startedAt ?? run.queuedAt} /> },
            { head: 'Duration', className: 'number', cell: (run) => <Elapsed span={run} /> },
          ]}
        />
      </Card>
    </>
  );
}
