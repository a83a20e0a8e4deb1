import type { RunView } from '../../../core/api/responses/runs.ts';
import { issuePath, type ValidationIssue } from '../../../core/fault.ts';
import type { Restoration } from '../../../core/model/draft.ts';
import { withLiveOwner } from '../../../core/model/job-owner.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { useGet } from '../../api/queries.ts';
import { Notice } from '../../ui/feedback.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { RunLink, ServerMessage } from '../../ui/links.tsx';
import { toast } from '../../ui/toasts.tsx';
import { explainIfChanged, type JobDraft, useDrafts } from './drafts.ts';
import { DraftAuthors, JobChanges } from './job-changes.tsx';

const acceptColumns = { label: 'Accept the new columns and deploy', change: { acceptColumns: true } };

/** Shows a toast if a deploy succeeded, and otherwise throws. The server records each deploy as a finished run. */
export function reportDeploy({ id, state, reason, message, steps }: RunView) {
  if (state !== 'success') {
    const issues = Object.values(steps).flatMap(({ result }) => (result?.flaws ?? []) as unknown as ValidationIssue[]);
    throw new ApiError(422, {
      code: reason,
      detail: message,
      errors: issues.map(({ path, message }) => ({ path: issuePath(path), keys: path, message })),
      remedies: reason === 'schema-changed' ? [acceptColumns] : [],
    });
  }
  toast(
    <>
      Deployed. Runs that have started are not changed. <RunLink id={id}>View the checks</RunLink>
    </>,
  );
}

const useVersion = (name: string, version: number | null) =>
  useGet('GET /jobs/{name}/versions/{version}', { name, version: version!, enabled: version !== null }).data
    ?.definition;

/** Deploys exactly this revision of the draft, over exactly the live version that the dialog compares it with. */
export function DeployDialog({ draft }: { draft: JobDraft }) {
  const { job: name, definition, revision, basedOn, liveVersion, warnings } = draft;
  const live = useVersion(name, liveVersion);
  const before = liveVersion === null ? { steps: {} } : live;
  const force = basedOn !== liveVersion;
  async function deploy(options: Restoration) {
    const body = { ...options, revision, replaces: force ? (liveVersion ?? 0) : undefined };
    reportDeploy(await api.call('POST /jobs/{name}/deploy', { name, body }).catch(explainIfChanged('deployed')));
  }
  return (
    <FormDialog
      title={`Deploy ${name}`}
      description="The draft is checked, and then goes live with the current versions of its pinned inputs."
      submitLabel={force ? 'Deploy anyway' : 'Deploy'}
      onSubmit={deploy}
    >
      <DraftAuthors draft={draft} />
      {force && (
        <Notice tone="warn">Version {liveVersion} went live after this draft was begun. Deploying replaces it.</Notice>
      )}
      {before && <JobChanges before={before} after={definition} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <ServerMessage text={warning} />
        </Notice>
      ))}
    </FormDialog>
  );
}

export function RestoreDialog({ job: name, version }: { job: string; version: number }) {
  const [before, after] = [useGet('GET /jobs/{name}', { name }).data, useVersion(name, version)];
  const hasDraft = useDrafts().some(({ job }) => job === name);
  return (
    <FormDialog
      title={`Restore version ${version}?`}
      description="It is checked and deployed again as a new version, with the projects and inputs that it had pinned."
      submitLabel="Restore"
      onSubmit={(body: Restoration) =>
        api.call('POST /jobs/{name}/versions/{version}/restore', { name, version, body }).then(reportDeploy)
      }
    >
      {before && after && <JobChanges before={before} after={withLiveOwner(after, before)} />}
      {hasDraft && (
        <Notice>The job's draft stays as it is, so Settings and the canvas will still show the draft.</Notice>
      )}
    </FormDialog>
  );
}
