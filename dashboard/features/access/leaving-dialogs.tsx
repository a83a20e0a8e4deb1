import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { api } from '../../api/client.ts';
import { neverStale, queryKey, useNames } from '../../api/queries.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { LoadError } from '../../ui/feedback.tsx';
import { SelectField, toOptions } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { useMe } from '../../ui/roles.tsx';
import { listNames } from '../../ui/text/labels.ts';
import { pluralize } from '../../ui/text/numbers.ts';
import { toast } from '../../ui/toasts.tsx';

type Holdings = ApiResponse<'Holdings'>;
type Work = Pick<Holdings, 'jobs' | 'drafts'>;

const route = 'GET /members/{name}/holdings';

/** Reads what depends on a member each time that it opens, since a decision to remove them must not rest on an old answer. */
function WithHoldings({ name, children }: { name: string; children(holdings: Holdings): ReactNode }) {
  const { data, error, refetch } = useQuery({
    queryKey: queryKey(route, { name } as object),
    queryFn: () => api.call(route, { name }),
    gcTime: 0,
    ...neverStale,
  });
  if (data) return children(data);
  return (
    error && (
      <Dialog title={name}>
        <LoadError error={error} retry={() => refetch()} />
      </Dialog>
    )
  );
}

const countWork = ({ jobs, drafts }: Work) =>
  [jobs.length > 0 && pluralize(jobs.length, 'job'), drafts.length > 0 && pluralize(drafts.length, 'draft')]
    .filter(Boolean)
    .join(' and ');

const describeWork = (work: Work) => `${countWork(work)}: ${listNames([...new Set([...work.jobs, ...work.drafts])])}`;

function HeirField({ leaver, label, unset }: { leaver: string; label: string; unset?: string }) {
  const others = useNames('members').filter((each) => each !== leaver);
  const hint =
    others.length > 0
      ? `A new owner also gets the mails that these jobs send to ${leaver}.`
      : 'There is no other member. Invite one first.';
  return <SelectField at="to" options={toOptions(others)} {...{ label, unset, hint }} />;
}

export function HandOverDialog({ name }: { name: string }) {
  const title = `Hand over the jobs of ${name}`;
  async function handOver({ to }: { to?: string }) {
    if (!to) throw new Error('Choose the new owner.');
    const moved = countWork(await api.call('POST /members/{name}/transfer', { name, body: { to } }));
    toast(moved ? `${to} has taken over ${moved}.` : `${name} had no jobs left to hand over.`);
  }
  return (
    <WithHoldings name={name}>
      {(holdings) =>
        countWork(holdings) ? (
          <FormDialog
            title={title}
            description={`They own ${describeWork(holdings)}.`}
            submitLabel="Hand over"
            onSubmit={handOver}
          >
            <HeirField leaver={name} label="New owner" />
          </FormDialog>
        ) : (
          <Dialog title={title}>They own no jobs and no drafts.</Dialog>
        )
      }
    </WithHoldings>
  );
}

function RemovalEffects({ name, holdings, heir }: { name: string; holdings: Holdings; heir?: string }) {
  const { jobs, notifiedBy, keys } = holdings;
  const unheard = notifiedBy.filter((job) => !heir || !jobs.includes(job));
  const keyNames = keys.map((key) => (key.holder === name ? key.name : `${key.name} (held by ${key.holder})`));
  return (
    <>
      {countWork(holdings) && (
        <>
          <p>They still own {describeWork(holdings)}. The jobs keep running.</p>
          <HeirField leaver={name} label="Hand them over to" unset="Nobody" />
        </>
      )}
      {unheard.length > 0 && <p>They will no longer get the mails of {listNames(unheard)}.</p>}
      {keys.length > 0 && (
        <p>
          {pluralize(keys.length, 'key')} will stop working: {listNames(keyNames)}.
        </p>
      )}
      {!countWork(holdings) && keys.length === 0 && <p>They own no jobs, and have no keys.</p>}
    </>
  );
}

export function RemoveMemberDialog({ name }: { name: string }) {
  const isMe = useMe().data?.name === name;
  return (
    <WithHoldings name={name}>
      {(holdings) => (
        <FormDialog<{ to?: string }>
          title={`Remove ${name}?`}
          description={isMe ? 'This is you. You lose access to this workspace at once.' : 'They lose access at once.'}
          submitLabel="Remove"
          danger
          onSubmit={({ to }) => api.call('DELETE /members/{name}', { name, query: { transferTo: to } })}
        >
          {({ to }) => <RemovalEffects name={name} holdings={holdings} heir={to} />}
        </FormDialog>
      )}
    </WithHoldings>
  );
}
