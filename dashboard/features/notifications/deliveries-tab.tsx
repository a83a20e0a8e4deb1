import { Link } from '@tanstack/react-router';
import { Send } from 'lucide-react';
import type { DeliveryState } from '../../../core/model/delivery.ts';
import { api, type Item } from '../../api/client.ts';
import { usePagedList } from '../../api/queries.ts';
import { IconButton } from '../../ui/button.tsx';
import { Empty, Notice } from '../../ui/feedback.tsx';
import { RunLink, ServerMessage } from '../../ui/links.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { Badge, type Tone } from '../../ui/state.tsx';
import { humanize, listNames } from '../../ui/text/labels.ts';
import { Time } from '../../ui/time.tsx';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';

type Delivery = Item<'GET /deliveries'>;

const tones: Record<DeliveryState, Tone> = { pending: 'busy', delivered: 'good', failed: 'bad', refused: 'warn' };

const pendingPollMs = 3000;

/** A delivery stays pending between its retries, which can be days. */
const isFailing = ({ state, reason }: Delivery) => state === 'pending' && reason !== 'queued';

const useDeliveries = () =>
  usePagedList('GET /deliveries', {}, (rows) => rows.some(({ state }) => state === 'pending') && pendingPollMs);

/** Says so if the latest message to any recipient has not arrived. */
export function UndeliveredNotice() {
  const settled = useDeliveries().data?.filter((each) => each.state !== 'pending' || isFailing(each)) ?? [];
  const latest = new Map(settled.toReversed().map((each) => [each.to, each.state]));
  const unreached = [...latest].flatMap(([to, state]) => (state === 'delivered' ? [] : to));
  if (unreached.length === 0) return null;
  const isOne = unreached.length === 1;
  return (
    <Notice tone="warn">
      <p>
        The latest {isOne ? 'message' : 'messages'} to {listNames(unreached)} {isOne ? 'has' : 'have'} not arrived.{' '}
        <Link to="/alerts" search={{ tab: 'deliveries' }}>
          See why
        </Link>
        .
      </p>
    </Notice>
  );
}

function StateBadge({ delivery }: { delivery: Delivery }) {
  if (isFailing(delivery)) return <Badge tone="warn">Failing</Badge>;
  if (delivery.attempts.at(-1)?.code === 'kept-in-mailbox') return <Badge>Not sent</Badge>;
  return <Badge tone={tones[delivery.state]}>{humanize(delivery.state)}</Badge>;
}

function Outcome({ delivery }: { delivery: Delivery }) {
  const { channel, to, message, attempts, nextAttemptAt } = delivery;
  return (
    <>
      <div className="subtitle">
        {humanize(channel)} to {to}. <ServerMessage text={message} />
      </div>
      {isFailing(delivery) && (
        <div className="subtitle">
          {attempts.length > 0 && `Tried ${attempts.length === 1 ? 'once' : `${attempts.length} times`}. `}
          Next try: <Time at={nextAttemptAt} exact />
        </div>
      )}
    </>
  );
}

export function DeliveriesTab() {
  const deliveries = useDeliveries();
  const retry = useAction((id: string) =>
    api.call('POST /deliveries/{id}/retry', { id }).then(() => toast('Trying again. Its row will show the outcome.')),
  );
  return (
    <QueryTable
      query={deliveries}
      empty={
        <Empty icon={Send} title="Nothing has been sent">
          Add recipients in the settings of a job. Each email or message is listed here, with its delivery state.
        </Empty>
      }
      label="Deliveries"
      getKey={({ id }) => id}
      columns={[
        {
          head: 'Message',
          className: 'grow wrap',
          cell: (delivery) => (
            <>
              {delivery.runId ? (
                <RunLink id={delivery.runId} className="row-link">
                  {delivery.subject}
                </RunLink>
              ) : (
                <b>{delivery.subject}</b>
              )}
              <Outcome delivery={delivery} />
            </>
          ),
        },
        { head: 'State', cell: (delivery) => <StateBadge delivery={delivery} /> },
        { head: 'When', className: 'number muted hide-sm', cell: ({ createdAt }) => <Time at={createdAt} /> },
      ]}
      actions={({ id, state }) =>
        state !== 'delivered' && (
          <IconButton minRole="editor" icon={Send} label="Send it again" onClick={() => retry.mutate(id)} />
        )
      }
    />
  );
}
