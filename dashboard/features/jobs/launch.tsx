import { Play } from 'lucide-react';
import type { RequestBody } from '../../../core/api/client-types.ts';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { refreshTarget } from '../../../core/runs/run.ts';
import { api } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { RunLink } from '../../ui/links.tsx';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';

/** A run can end in the request that starts it, such as when its first step cannot begin. */
function describeLaunch({ job, state }: RunView) {
  const subject = refreshTarget(job);
  if (state === 'over-limit') return `${job} is over the limit and did not run.`;
  if (state === 'error') return `${subject ? `The refresh of ${subject}` : job} failed.`;
  return subject ? `Refreshing ${subject}, starting with the jobs that feed it.` : `${job} is in the queue.`;
}

export function toastLaunch(run: RunView) {
  toast(
    <>
      {describeLaunch(run)} <RunLink id={run.id}>View run</RunLink>
    </>,
    run.state === 'over-limit' || run.state === 'error' ? 'bad' : 'good',
  );
}

export const launchJob = (job: string, body?: RequestBody<'POST /jobs/{name}/runs'>) =>
  api.call('POST /jobs/{name}/runs', { name: job, body });

export const useLaunch = () => useAction(async (job: string) => toastLaunch(await launchJob(job)));

export function AddToQueue({ job, compact }: { job: string; compact?: boolean }) {
  const launch = useLaunch();
  const shared = {
    icon: Play,
    busy: launch.isPending,
    minRole: 'operator' as const,
    onClick: () => launch.mutate(job),
  };
  return compact ? (
    <Button {...shared} tone="quiet" label={`Add to Queue: ${job}`} />
  ) : (
    <Button {...shared} tone="primary">
      Add to Queue
    </Button>
  );
}
