import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { RetryOutlook, RunView } from '../../../core/api/responses/runs.ts';
import { api, createApi } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { confirmAction } from '../../ui/forms/confirm.tsx';
import { JobLink, ProjectLink, RunLink, ServerMessage } from '../../ui/links.tsx';
import { StateBadge, stateTone } from '../../ui/state.tsx';

/** Asks whether a run can be retried. The key is the job's, since the answer changes with the job and its other runs. */
export const useRetryOutlook = ({ id, job, kind, state, finishedAt }: RunView) =>
  useQuery({
    queryKey: ['jobs', job, 'retry', id],
    queryFn: ({ signal }) => createApi({ signal }).call('GET /runs/{id}/retry', { id }),
    enabled: kind === 'production' && finishedAt !== undefined && state !== 'success' && state !== 'skipped',
    // Projects and limits send no live updates, and are often changed just before coming back to a failed run.
    staleTime: 0,
  }).data;

export function useOpenRun() {
  const navigate = useNavigate();
  return ({ id }: RunView) => navigate({ to: '/runs/$id', params: { id } });
}

function OutdatedPins({ runId, pins }: { runId: string; pins: RetryOutlook['outdatedPins'] }) {
  const openRun = useOpenRun();
  const confirmUpdate = () =>
    confirmAction({
      title: 'Update the job and retry?',
      description: [
        ...pins.map(({ job, project, latest }) => `From now on, ${job} runs version ${latest} of ${project}.`),
        "You can undo this on the job's Versions tab.",
      ].join(' '),
      submitLabel: 'Update and retry',
      onSubmit: async () => openRun(await api.call('POST /runs/{id}/update-and-retry', { id: runId })),
    });
  const action = (
    <Button minRole="editor" tone="primary" onClick={confirmUpdate}>
      Update the job and retry…
    </Button>
  );
  return (
    <Notice tone="warn" title="The project has changed, but the job does not use the change" action={action}>
      {pins.map(({ job, project, pinned, latest }) => (
        <p key={`${job}/${project}/${pinned}`}>
          The job <JobLink name={job} className="link" /> still runs version {pinned} of{' '}
          <ProjectLink name={project} className="link" />, and so would a retry. An editor can update it to version{' '}
          {latest}.
        </p>
      ))}
    </Notice>
  );
}

const UnusedDraft = ({ kind, name }: RetryOutlook['drafts'][number]) =>
  kind === 'job' ? (
    <p>
      The job <JobLink name={name} className="link" /> has a draft. A retry uses it only once it is deployed.
    </p>
  ) : (
    <p>
      The project <ProjectLink name={name} className="link" /> has a draft. A retry can use it only once it is saved.
    </p>
  );

/** Says what became of a failed run, why it cannot be retried, or why a retry would miss a fix. */
export function RetryNotices({ run }: { run: RunView }) {
  const outlook = useRetryOutlook(run);
  if (!outlook || outlook.reason === 'not-retryable') return null;
  const { retriedBy, message, outdatedPins, drafts } = outlook;
  if (retriedBy) {
    const action = (
      <RunLink id={retriedBy.id} className="button">
        Open the retry
      </RunLink>
    );
    return (
      <Notice tone={stateTone(retriedBy.state)} title="This run has been retried" action={action}>
        <p className="row">
          <span>
            Its work went on in the run <RunLink id={retriedBy.id} className="link" />.
          </span>
          <StateBadge state={retriedBy.state} />
        </p>
      </Notice>
    );
  }
  return (
    <>
      {message && (
        <Notice tone="plain">
          <p>
            <ServerMessage text={message} />
          </p>
        </Notice>
      )}
      {outdatedPins.length > 0 && <OutdatedPins runId={run.id} pins={outdatedPins} />}
      {drafts.length > 0 && (
        <Notice tone="plain">
          {drafts.map((draft) => (
            <UnusedDraft key={`${draft.kind}/${draft.name}`} {...draft} />
          ))}
        </Notice>
      )}
    </>
  );
}
