import { Link } from '@tanstack/react-router';
import { Zap } from 'lucide-react';
import { requestTarget } from '../../../client/typed-client.ts';
import type { Deactivation } from '../../../core/model/tenant.ts';
import { api } from '../../api/client.ts';
import type { JobStatus } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { Code } from '../../ui/code.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { confirmDeactivate } from '../../ui/forms/deactivate-dialog.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { Badge } from '../../ui/state.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { useAction } from '../../ui/use-action.ts';

const DeactivationNote = ({ until, reason }: Deactivation) => (
  <>
    Until <Time at={until} exact />
    {reason && `: ${reason}`}
  </>
);

function NextFiring({ active, nextAt, willNotFire, fired }: JobStatus['triggers'][number]) {
  if (!active) return <Badge>Deactivated</Badge>;
  if (fired) return <Badge tone="good">Has fired</Badge>;
  if (willNotFire) return <Badge tone="warn">Will not fire</Badge>;
  return nextAt ? <Time at={nextAt} exact /> : <span className="muted">Waiting</span>;
}

function Triggers({ job: { name, triggers } }: { job: JobStatus }) {
  const reactivate = useAction((trigger: number) =>
    api.call('POST /jobs/{name}/reactivate', { name, body: { trigger } }),
  );
  const deactivate = (trigger: number) =>
    confirmDeactivate('this trigger', (values) =>
      api.call('POST /jobs/{name}/deactivate', { name, body: { ...values, trigger } }),
    );
  if (triggers.length === 0) {
    const add = (
      <Link to="." search={{ tab: 'settings' }} className="button">
        Add a trigger
      </Link>
    );
    return (
      <Empty icon={Zap} title="No triggers" action={<RequireRole minRole="editor">{add}</RequireRole>}>
        The job runs only when it is added to the queue, here or through the API.
      </Empty>
    );
  }
  return (
    <Table
      label="Triggers"
      rows={triggers}
      getKey={({ position }) => position}
      columns={[
        {
          head: 'Trigger',
          className: 'grow wrap',
          cell: ({ text, deactivation, willNotFire }) => (
            <>
              {text}
              <div className="subtitle">
                {willNotFire ? (
                  <ServerMessage text={willNotFire.message} />
                ) : (
                  deactivation && <DeactivationNote {...deactivation} />
                )}
              </div>
            </>
          ),
        },
        {
          head: 'Next',
          cell: (trigger) => <NextFiring {...trigger} />,
        },
      ]}
      actions={({ active, position }) => (
        <Button
          tone="quiet"
          minRole="operator"
          onClick={() => (active ? deactivate(position) : reactivate.mutate(position))}
        >
          {active ? 'Deactivate' : 'Reactivate'}
        </Button>
      )}
    />
  );
}

export function TriggersTab({ job }: { job: JobStatus }) {
  const endpoint = location.origin + requestTarget('POST /jobs/{name}/runs', { name: job.name }).url;
  return (
    <>
      <Card>
        <Triggers job={job} />
      </Card>
      <Card title="Launch endpoint" padded>
        <p className="muted">
          Any outside system can add this job to the queue. The body may give <code>dateRange</code> and{' '}
          <code>variables</code>, and an <code>Idempotency-Key</code> header makes a repeated request start no second
          run.
        </p>
        <Code label="the command" text={`curl -X POST ${endpoint} \\\n  -H "Authorization: Bearer $MILLRACE_KEY"`} />
      </Card>
    </>
  );
}
