import { Link } from '@tanstack/react-router';
import { useState } from 'react';
import type { ApprovalView } from '../../../core/api/responses/runs.ts';
import { useWaitingApprovals } from '../../api/approvals.ts';
import { useFullList, useGet } from '../../api/queries.ts';
import type { JobSummary } from '../../api/response-types.ts';
import { RunLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { RetriedBadge } from '../../ui/retried-badge.tsx';
import { Badge, StateBadge } from '../../ui/state.tsx';
import { ShowMore } from '../../ui/table.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import { ListTime } from '../../ui/time.tsx';

const pageSize = 6;
const maxApprovals = 1000;
const failedStates = ['error', 'completed-with-errors', 'over-limit'];

/** Shows the approvals that wait in one run. */
function WaitingRun({ approvals }: { approvals: ApprovalView[] }) {
  const { runId, job, kind, step, message, since } = approvals[0]!;
  return (
    <li>
      <Link to="/runs/$id" params={{ id: runId }} search={{ step }} className="row-link clip">
        {job}
      </Link>
      {kind === 'test' && <Badge>Test</Badge>}
      <span className="muted grow clip">
        <span className="hide-sm">
          {approvals.length > 1 ? pluralize(approvals.length, 'step') : (message ?? step)}
        </span>
      </span>
      <Badge tone="busy">Needs approval</Badge>
      <ListTime at={since} />
    </li>
  );
}

const lastRunFailed = ({ lastState }: JobSummary) => failedStates.includes(lastState ?? '');

/** Returns the job's last run if that failed, or else an earlier one whose failed steps have not run since. */
function failedRunOf(job: JobSummary) {
  const { lastState, lastFinishedAt, recentRuns, openFailure } = job;
  const last = lastRunFailed(job) && (recentRuns.find(({ state }) => state === lastState) ?? recentRuns[0]);
  return last ? { id: last.id, state: lastState!, finishedAt: lastFinishedAt! } : openFailure;
}

function FailedJob({ job }: { job: JobSummary }) {
  const { name, liveRun } = job;
  const { id, state, finishedAt } = failedRunOf(job)!;
  // A retry that has ended has settled the failure or taken its place, so only a live run can be news.
  const { data: run } = useGet('GET /runs/{id}', { id, enabled: liveRun !== undefined });
  const retry = liveRun && run?.retriedBy;
  return (
    <li>
      <RunLink id={retry?.id ?? id} className="row-link grow clip">
        {name}
      </RunLink>
      {retry ? <RetriedBadge retry={retry} /> : <StateBadge state={state} />}
      <ListTime at={finishedAt} />
    </li>
  );
}

/** Lists the runs that wait for approval, the Events that cannot look for files, and the jobs with a failure. */
export function NeedsAttention({ jobs }: { jobs: JobSummary[] }) {
  const [limit, setLimit] = useState(pageSize);
  const approvals = useWaitingApprovals({ limit: maxApprovals }).data?.items ?? [];
  const waiting = [...Map.groupBy(approvals, ({ runId }) => runId)];
  const failing = jobs
    .filter(failedRunOf)
    .sort((one, other) => failedRunOf(other)!.finishedAt.localeCompare(failedRunOf(one)!.finishedAt));
  const events = useFullList('GET /events').data?.filter(({ status }) => status.state === 'failing') ?? [];
  if (failing.length + waiting.length + events.length === 0) return null;
  // The list of jobs filters by the last run alone.
  const lastFailed = failing.filter(lastRunFailed).length;
  const aside = lastFailed > 0 && (
    <Link to="/schedules" search={{ state: failedStates.join() }}>
      {`${pluralize(lastFailed, 'job')} with errors`}
    </Link>
  );
  return (
    <Card title="Needs attention" aside={aside}>
      <ul className="items">
        {waiting.slice(0, limit).map(([runId, ofRun]) => (
          <WaitingRun key={runId} approvals={ofRun} />
        ))}
        {events.slice(0, limit).map(({ name, status }) => (
          <li key={name}>
            <Link to="/events" className="row-link grow clip">
              {name}
            </Link>
            <Badge tone="bad">Event failing</Badge>
            <ListTime at={status.failingSince} />
          </li>
        ))}
        {failing.slice(0, limit).map((job) => (
          <FailedJob key={job.name} job={job} />
        ))}
      </ul>
      {Math.max(waiting.length, events.length, failing.length) > limit && (
        <ShowMore onClick={() => setLimit(limit * 4)} />
      )}
    </Card>
  );
}
