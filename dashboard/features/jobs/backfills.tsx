import type { RequestBody } from '../../../core/api/client-types.ts';
import { api } from '../../api/client.ts';
import { useGet, usePreview } from '../../api/queries.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Fields, labelOptions, NumberField, SelectField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { formatCount, percent, pluralize } from '../../ui/text/numbers.ts';
import { formatRange } from '../../ui/text/time.ts';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { DayFields, daysAgo } from './date-range-fields.tsx';

type BackfillRequest = RequestBody<'POST /jobs/{name}/backfills'>;

const maxDaysListed = 8;

function BackfillPreview({ job, request }: { job: string; request: BackfillRequest }) {
  const { data: plan, error } = usePreview('POST /jobs/{name}/backfills/preview', {
    name: job,
    body: useDebounced(request),
  });
  if (error)
    return (
      <Notice tone="warn">
        <ServerMessage text={error.message} />
      </Notice>
    );
  if (!plan) return <Notice>Looking for missing days…</Notice>;
  const { missing, runs, cost, remaining, fits } = plan;
  const runsLeft = Math.min(...Object.values(remaining).map((each) => each ?? Infinity));
  return (
    <Notice tone={fits ? 'plain' : 'warn'} title={`${pluralize(missing.length, 'day is', 'days are')} missing`}>
      <p>
        {missing.slice(0, maxDaysListed).join(', ')}
        {missing.length > maxDaysListed && `, and ${formatCount(missing.length - maxDaysListed)} more`}
      </p>
      <p>
        {pluralize(runs, 'run')} will count {formatCount(cost)} against the guardrails
        {runsLeft === Infinity ? ', which set no limit.' : `, which leave ${formatCount(runsLeft)}.`}
        {!fits && ' The backfill will stop at the limit, and can be resumed later.'}
      </p>
    </Notice>
  );
}

export function BackfillDialog({ job }: { job: string }) {
  async function start(request: BackfillRequest) {
    const { runs } = await api.call('POST /jobs/{name}/backfills', { name: job, body: request });
    toast(runs > 0 ? `Started a backfill of ${pluralize(runs, 'run')}.` : 'No day is missing, so nothing ran.');
  }
  return (
    <FormDialog
      title={`Backfill ${job}`}
      description="Runs the job for past days, oldest first."
      initial={{ from: daysAgo(14), to: daysAgo(1) }}
      submitLabel="Start the backfill"
      onSubmit={start}
    >
      {(request) => (
        <>
          <Fields>
            <DayFields required />
            <SelectField at="only" label="Days" unset="Only missing days" options={labelOptions({ all: 'All days' })} />
            <NumberField at="daysPerRun" label="Days per run" min={1} placeholder="1" />
          </Fields>
          <BackfillPreview job={job} request={request} />
        </>
      )}
    </FormDialog>
  );
}

/** Shows the progress of the job's latest backfill (a series of runs for past days), unless that backfill is done. */
export function Backfills({ job }: { job: string }) {
  const latest = useGet('GET /jobs/{name}/backfills', { name: job }).data?.items[0];
  const change = useAction((verb: 'cancel' | 'resume') => api.call(`POST /backfills/{id}/${verb}`, { id: latest!.id }));
  if (!latest || latest.state === 'done') return null;
  const { state, done, runs, next, message } = latest;
  const isRunning = state === 'running';
  const action = (
    <Button minRole="operator" busy={change.isPending} onClick={() => change.mutate(isRunning ? 'cancel' : 'resume')}>
      {isRunning ? 'Cancel the backfill' : 'Resume the backfill'}
    </Button>
  );
  return (
    <Notice
      tone={isRunning ? 'busy' : state === 'stopped' ? 'warn' : 'plain'}
      title={`Backfill ${state}: ${formatCount(done)} of ${pluralize(runs, 'run')} done`}
      action={action}
    >
      <p>
        {next && `${isRunning ? 'Now at' : 'Next is'} ${formatRange(next)}. `}
        {message && <ServerMessage text={message} />}
      </p>
      {isRunning && (
        <span className="progress">
          <i style={{ width: percent(done, runs) }} />
        </span>
      )}
    </Notice>
  );
}
