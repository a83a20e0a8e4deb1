import { History, RotateCcw, Square } from 'lucide-react';
import type { RunView } from '../../../core/api/responses/runs.ts';
import { refreshTarget } from '../../../core/runs/run.ts';
import { api } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { MenuItem, MoreMenu } from '../../ui/menu.tsx';
import { useAction } from '../../ui/use-action.ts';
import { useOpenRun, useRetryOutlook } from './retry.tsx';

function useRetry({ id }: RunView) {
  const openRun = useOpenRun();
  return useAction(async (definition: 'current' | 'original') =>
    openRun(await api.call('POST /runs/{id}/retry', { id, body: { definition } })),
  );
}

export function RunActions({ run }: { run: RunView }) {
  const retry = useRetry(run);
  const outlook = useRetryOutlook(run);
  if (!run.finishedAt) {
    const confirmCancel = () =>
      confirmAction({
        title: 'Stop this run?',
        description: 'Steps under way are stopped and add nothing. What finished steps wrote stays.',
        submitLabel: 'Cancel the run',
        dismissLabel: 'Let it run',
        danger: true,
        onSubmit: () => api.call('POST /runs/{id}/cancel', { id: run.id }),
      });
    return (
      <Button icon={Square} minRole="operator" onClick={confirmCancel}>
        Cancel run
      </Button>
    );
  }
  if (!outlook?.possible) return null;
  return (
    <>
      <Button
        tone={outlook.outdatedPins.length > 0 ? undefined : 'primary'}
        icon={RotateCcw}
        minRole="operator"
        title="Resumes at the failed steps, with the job's current settings"
        busy={retry.isPending}
        onClick={() => retry.mutate('current')}
      >
        Retry
      </Button>
      {refreshTarget(run.job) === undefined && (
        <MoreMenu minRole="operator" label="More ways to retry">
          <MenuItem label="Retry with the original settings" icon={History} onSelect={() => retry.mutate('original')} />
        </MoreMenu>
      )}
    </>
  );
}
