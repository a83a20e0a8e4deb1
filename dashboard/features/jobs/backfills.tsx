import type { RequestBody } from '../../../core/api/client-types.ts';
import { daysInRange } from '../../../core/calendar/date-range.ts';
import type { DayRange } from '../../../core/model/date-range.ts';
import { api } from '../../api/client.ts';
import { useGet, usePreview } from '../../api/queries.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Fields, labelOptions, NumberField, SelectField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { RunLink, ServerMessage } from '../../ui/links.tsx';
import { formatCount, percent, pluralize } from '../../ui/text/numbers.ts';
import { formatRange } from '../../ui/text/time.ts';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { DayFields, daysAgo } from './date-range-fields.tsx';

type BackfillRequest = RequestBody<'POST /jobs/{name}/backfills'>;

const maxListed = 8;

const listSome = (items: string[]) =>
  items.slice(0, maxListed).join(', ') +
  (items.length > maxListed ? `, and ${formatCount(items.length - maxListed)} more` : '');

function NoFile({ ranges }: { ranges: DayRange[] }) {
  const days = ranges.flatMap(daysInRange).length;
  return (
    days > 0 && <p>{`${pluralize(days, 'day has', 'days have')} no file: ${listSome(ranges.map(formatRange))}.`}</p>
  );
}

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
  const { missing, runs, cost, remaining, fits, noFile, futureDays, isComplete } = plan;
  const runsLeft = Math.min(...Object.values(remaining).map((each) => each ?? Infinity));
  return (
    <Notice tone={fits ? 'plain' : 'warn'} title={`${pluralize(missing.length, 'day is', 'days are')} missing`}>
      {missing.length > 0 && <p>{listSome(missing)}</p>}
      <NoFile ranges={noFile} />
      {futureDays > 0 && <p>{pluralize(futureDays, 'day after today is', 'days after today are')} left out.</p>}
      {runs === 0 ? (
        <p>There is nothing to run.</p>
      ) : (
        <p>
          {pluralize(runs, 'run')} will count {!isComplete && 'at least '}
          {formatCount(cost)} against the guardrails
          {runsLeft === Infinity ? ', which set no limit.' : `, which leave ${formatCount(runsLeft)}.`}
          {!fits && ' The backfill will stop at the limit, and can be resumed later.'}
        </p>
      )}
    </Notice>
  );
}

export function BackfillDialog({ job }: { job: string }) {
  async function start(request: BackfillRequest) {
    const { runs, noFile } = await api.call('POST /jobs/{name}/backfills', { name: job, body: request });
    const whyNone = noFile.length > 0 ? 'None of those days has a file' : 'No day is missing';
    toast(runs > 0 ? `Started a backfill of ${pluralize(runs, 'run')}.` : `${whyNone}, so nothing ran.`);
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

const verbLabels = { cancel: 'Cancel the backfill', resume: 'Resume the backfill', dismiss: 'Dismiss the backfill' };
type Verb = keyof typeof verbLabels;

/** Shows the job's latest backfill (a series of runs for past days), until it is dismissed or has loaded every day. */
export function Backfills({ job }: { job: string }) {
  const latest = useGet('GET /jobs/{name}/backfills', { name: job }).data?.items.find(({ runs }) => runs > 0);
  const change = useAction((verb: Verb) => api.call(`POST /backfills/{id}/${verb}`, { id: latest!.id }));
  if (!latest || latest.dismissed) return null;
  const { state, done, runs, next, message, stillMissing = [], runId } = latest;
  if (state === 'done' && stillMissing.length === 0) return null;
  const isRunning = state === 'running';
  const verbs: Verb[] = isRunning ? ['cancel'] : state === 'done' ? ['dismiss'] : ['resume', 'dismiss'];
  const action = verbs.map((verb) => (
    <Button key={verb} minRole="operator" busy={change.isPending} onClick={() => change.mutate(verb)}>
      {verbLabels[verb]}
    </Button>
  ));
  return (
    <Notice
      tone={isRunning ? 'busy' : state === 'cancelled' ? 'plain' : 'warn'}
      title={`Backfill ${state}: ${formatCount(done)} of ${pluralize(runs, 'run')} done`}
      action={action}
    >
      {next && (
        <p>
          {isRunning ? 'Now at' : 'Next is'} {formatRange(next)}. {message && <ServerMessage text={message} />}{' '}
          {state === 'stopped' && runId && <RunLink id={runId}>View run</RunLink>}
        </p>
      )}
      <NoFile ranges={stillMissing} />
      {isRunning && (
        <span className="progress">
          <i style={{ width: percent(done, runs) }} />
        </span>
      )}
    </Notice>
  );
}
