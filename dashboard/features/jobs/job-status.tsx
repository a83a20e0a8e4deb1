import { CircleHelp } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useGet } from '../../api/queries.ts';
import type { JobStatus, JobSummary } from '../../api/response-types.ts';
import { Loaded } from '../../ui/feedback.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Badge, StateBadge } from '../../ui/state.tsx';
import { Time } from '../../ui/time.tsx';

export const useJobStatus = (name: string) => useGet('GET /jobs/{name}/status', { name });

/** Lists the server's explanations of what the job is doing, or why it is not running. */
export const IdleReasons = ({ job }: { job: JobStatus }) =>
  job.why.map(({ message }) => (
    <p key={message}>
      <ServerMessage text={message} />
    </p>
  ));

const JobIdleReasons = ({ name }: { name: string }) => (
  <Loaded query={useJobStatus(name)}>{(job) => <IdleReasons job={job} />}</Loaded>
);

function NextRunLabel({ job }: { job: JobSummary }) {
  if (job.liveRun) return <StateBadge state={job.liveRun.state} />;
  if (!job.active) return <Badge>Deactivated</Badge>;
  if (job.willNotFire) return <Badge tone="warn">Will not fire</Badge>;
  if (job.nextRunAt) return <Time at={job.nextRunAt} />;
  return <span className="muted">{job.triggerCount > 0 ? 'On a trigger' : 'Manual'}</span>;
}

/** Shows when the job runs next. A click opens a popover that explains why it is not running now. */
export function NextRun({ job }: { job: JobSummary }) {
  const title = job.liveRun ? 'What it is doing' : 'Why it is not running';
  return (
    <Popover.Root>
      <Popover.Trigger className="next-run">
        <NextRunLabel job={job} />
        <CircleHelp role="img" aria-label={title} />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating popover"
          aria-label={title}
          align="start"
          sideOffset={6}
          collisionPadding={8}
        >
          <h2>{title}</h2>
          <JobIdleReasons name={job.name} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
