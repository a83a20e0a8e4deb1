import { Link } from '@tanstack/react-router';
import { BellOff } from 'lucide-react';
import type { AlertKind } from '../../../core/model/notification.ts';
import { usePagedList } from '../../api/queries.ts';
import { Empty } from '../../ui/feedback.tsx';
import { JobLink, RunLink, ServerMessage } from '../../ui/links.tsx';
import { Page, useTabs } from '../../ui/page.tsx';
import { QueryTable } from '../../ui/query-table.tsx';
import { RetriedBadge } from '../../ui/retried-badge.tsx';
import { useHasRole } from '../../ui/roles.tsx';
import { Badge, type Tone } from '../../ui/state.tsx';
import { humanize } from '../../ui/text/labels.ts';
import { Time } from '../../ui/time.tsx';
import { DeliveriesTab, UndeliveredNotice } from './deliveries-tab.tsx';
import { Mailbox, useMailbox } from './mailbox.tsx';

const tones: Partial<Record<AlertKind, Tone>> = { errors: 'bad', recovery: 'good', deadline: 'warn', usage: 'warn' };

function Alerts() {
  return (
    <QueryTable
      query={usePagedList('GET /alerts', {})}
      empty={
        <Empty icon={BellOff} title="All quiet">
          Failures, recoveries, missed deadlines and requests for approval are listed here as they happen.
        </Empty>
      }
      label="Alerts"
      getKey={({ id }) => id}
      columns={[
        {
          head: 'Alert',
          className: 'grow wrap',
          cell: ({ job, runId, kind, message, retriedBy, waiting }) => (
            <>
              <div className="line">
                {runId ? (
                  <RunLink id={runId} className="row-link">
                    {job}
                  </RunLink>
                ) : job ? (
                  <JobLink name={job} className="row-link" />
                ) : (
                  <Link to="/settings" search={{ tab: 'usage' }} className="row-link">
                    This workspace
                  </Link>
                )}
                <Badge tone={tones[kind]}>{humanize(kind)}</Badge>
                <RetriedBadge retry={retriedBy} />
                {waiting !== undefined && (
                  <Badge tone={waiting ? 'busy' : 'plain'}>{waiting ? 'Waiting' : 'No longer waiting'}</Badge>
                )}
              </div>
              <p className="muted message">
                <ServerMessage text={message} />
              </p>
            </>
          ),
        },
        { head: 'When', className: 'number muted', cell: ({ at }) => <Time at={at} /> },
      ]}
    />
  );
}

export default function AlertsPage() {
  const mails = useMailbox('GET /mailbox', useHasRole('admin'));
  const [tab, tabs] = useTabs({
    alerts: 'Alerts',
    deliveries: 'Deliveries',
    mailbox: mails !== undefined && 'Mailbox',
  });
  return (
    <Page title="Alerts" tabs={tabs}>
      {tab === 'alerts' && <UndeliveredNotice />}
      {tab === 'alerts' && <Alerts />}
      {tab === 'deliveries' && <DeliveriesTab />}
      {tab === 'mailbox' && <Mailbox mails={mails!} />}
    </Page>
  );
}
