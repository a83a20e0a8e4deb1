import { CalendarRange, FlaskConical, GitMerge, Pause, Play, SlidersHorizontal, Trash2 } from 'lucide-react';
import { api } from '../../api/client.ts';
import { isNotFound } from '../../api/errors.ts';
import { refreshAll } from '../../api/queries.ts';
import type { JobSummary } from '../../api/response-types.ts';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { WhoseDraft } from '../../ui/editor/replace-draft.tsx';
import { confirmDelete } from '../../ui/forms/confirm.tsx';
import { confirmDeactivate } from '../../ui/forms/deactivate-dialog.tsx';
import { MenuItem, MenuSeparator, MoreMenu } from '../../ui/menu.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import { toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { BackfillDialog } from './backfills.tsx';
import { showTestDialog } from './draft-actions.tsx';
import { useDrafts } from './drafts.ts';
import { ExecuteDialog } from './execute-dialog.tsx';
import { launchJob, toastLaunch } from './launch.tsx';

/** Applies `act` to every job, even after a failure, then throws one error that lists the failures. */
async function forEachJob(names: string[], act: (name: string) => Promise<unknown>) {
  const failures: string[] = [];
  for (const name of names)
    await act(name).catch(({ message }) => failures.push(names.length > 1 ? `${name}: ${message}` : message));
  if (failures.length === 0) return;
  refreshAll();
  const summary = names.length > 1 ? [`${names.length - failures.length} of ${names.length} succeeded.`] : [];
  throw new Error([...summary, ...failures.slice(0, 3)].join('\n'));
}

const describeJobs = (names: string[]) => (names.length === 1 ? names[0]! : pluralize(names.length, 'job'));

const deactivate = (names: string[]) =>
  confirmDeactivate(describeJobs(names), (values) =>
    forEachJob(names, (name) => api.call('POST /jobs/{name}/deactivate', { name, body: values })),
  );

const useReactivate = () =>
  useAction((names: string[]) => forEachJob(names, (name) => api.call('POST /jobs/{name}/reactivate', { name })));

/** A job that another job uses cannot be deleted before that one, so the rest are tried again while any succeed. */
async function deleteInAnyOrder(names: string[]) {
  const left = new Set(names);
  async function remove(name: string) {
    if (!left.has(name)) return;
    await api.call('DELETE /jobs/{name}', { name }).catch((error) => isNotFound(error) || Promise.reject(error));
    left.delete(name);
  }
  for (;;) {
    const before = left.size;
    try {
      return await forEachJob(names, remove);
    } catch (error) {
      if (left.size === before) throw error;
    }
  }
}

function DraftsOf({ names }: { names: string[] }) {
  const authors = useDrafts().flatMap((draft) => (names.includes(draft.job) ? draft.authors : []));
  return <WhoseDraft authors={[...new Set(authors)]} />;
}

const deleteJobs = (names: string[]) =>
  confirmDelete(
    describeJobs(names),
    <>
      The definition is deleted permanently, with its versions and drafts. <DraftsOf names={names} />
      Runs under way are cancelled. Past runs and all data stay.
    </>,
    () => deleteInAnyOrder(names),
  );

export function JobMenu({ job: { name, active } }: { job: JobSummary }) {
  const reactivate = useReactivate();
  const test = useAction(showTestDialog);
  const refresh = useAction(async () => toastLaunch(await api.call('POST /jobs/{name}/refresh', { name })));
  return (
    <MoreMenu label={`More for ${name}`} minRole="operator">
      <MenuItem
        label="Execute with options…"
        icon={SlidersHorizontal}
        onSelect={() => showDialog(<ExecuteDialog job={name} />)}
      />
      <MenuItem label="Test…" icon={FlaskConical} onSelect={() => test.mutate(name)} />
      <MenuItem label="Refresh with upstream" icon={GitMerge} onSelect={refresh.mutate} />
      <MenuItem label="Backfill…" icon={CalendarRange} onSelect={() => showDialog(<BackfillDialog job={name} />)} />
      <MenuSeparator />
      <MenuItem
        label={active ? 'Deactivate…' : 'Reactivate'}
        icon={active ? Pause : Play}
        onSelect={() => (active ? deactivate([name]) : reactivate.mutate([name]))}
      />
      <MenuItem label="Delete…" icon={Trash2} minRole="editor" danger onSelect={() => deleteJobs([name])} />
    </MoreMenu>
  );
}

export function BulkBar({ jobs, clear }: { jobs: JobSummary[]; clear(): void }) {
  const getNames = (some: JobSummary[]) => some.map(({ name }) => name);
  const [active, inactive] = [true, false].map((state) => getNames(jobs.filter((job) => job.active === state))) as [
    string[],
    string[],
  ];
  const reactivate = useReactivate();
  const launch = useAction(async () => {
    await forEachJob(getNames(jobs), async (name) => {
      const { state, message } = await launchJob(name);
      if (state === 'over-limit' || state === 'error') throw new Error(message);
    });
    toast(`Added ${describeJobs(getNames(jobs))} to the queue.`);
    clear();
  });
  return (
    <section className="floating bulk-bar row" aria-label="Bulk actions">
      <b>{jobs.length} selected</b>
      <Button icon={Play} busy={launch.isPending} onClick={() => launch.mutate()}>
        Add to Queue
      </Button>
      {active.length > 0 && (
        <Button icon={Pause} onClick={() => deactivate(active)}>
          Deactivate
        </Button>
      )}
      {inactive.length > 0 && (
        <Button busy={reactivate.isPending} onClick={() => reactivate.mutate(inactive)}>
          Reactivate
        </Button>
      )}
      <Button icon={Trash2} minRole="editor" onClick={() => deleteJobs(getNames(jobs))}>
        Delete
      </Button>
      <Button tone="quiet" onClick={clear}>
        Clear
      </Button>
    </section>
  );
}
