import { useNavigate } from '@tanstack/react-router';
import type { RunView } from '../../../core/api/responses/runs.ts';
import type { Job } from '../../../core/model/job.ts';
import { api } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { Notice } from '../../ui/feedback.tsx';
import { confirmDelete } from '../../ui/forms/confirm.tsx';
import { CheckField, Fields, NumberField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { RunLink } from '../../ui/links.tsx';
import { toast } from '../../ui/toasts.tsx';
import type { JobDraft, JobEditor } from './drafts.ts';
import { RunOptions } from './execute-dialog.tsx';
import { JobChanges } from './job-changes.tsx';
import { launchJob } from './launch.tsx';

interface TestDialogProps {
  job: string;
  definition?: Job;
  onStart?(runId: string): void;
}

export function TestDialog({ job, definition, onStart }: TestDialogProps) {
  const navigate = useNavigate();
  async function test(options: object) {
    const { id } = await launchJob(job, { ...options, kind: 'test' });
    if (onStart) onStart(id);
    // This is not awaited, because the promise stays pending if the user cancels the navigation to keep their edits.
    else void navigate({ to: '/runs/$id', params: { id } });
  }
  return (
    <FormDialog
      title={`Test ${job}`}
      description="A test runs the draft, if there is one. It does not change datasets, export, notify anybody, trigger other jobs or count towards your run limits."
      size="medium"
      initial={{ recordLimit: 1000 }}
      submitLabel="Run the test"
      onSubmit={test}
    >
      <Fields>
        <NumberField at="recordLimit" label="Rows to read" min={1} placeholder="All" />
        <NumberField at="fileLimit" label="Files to read" min={1} placeholder="All" />
        <NumberField at="previewLimit" label="Rows to preview" min={1} placeholder="100" />
        <RunOptions variables={definition?.variables} />
        <CheckField at="calls" label="Let steps call outside systems" />
      </Fields>
    </FormDialog>
  );
}

/** Shows a toast if a deploy succeeded, and otherwise throws. The server records each deploy as a finished run. */
export function reportDeploy({ id, state, message }: RunView) {
  if (state !== 'success') throw new Error(message);
  toast(
    <>
      Deployed. Runs that have started are not changed. <RunLink id={id}>View the checks</RunLink>
    </>,
  );
}

export function DeployDialog({ job, definition, revision, basedOn, liveVersion, warnings }: JobDraft) {
  const live = useGet('GET /jobs/{name}', { name: job, enabled: liveVersion !== null }).data;
  const before = liveVersion === null ? { steps: {} } : live;
  const force = basedOn !== liveVersion;
  return (
    <FormDialog
      title={`Deploy ${job}`}
      description="The draft is checked, and then goes live."
      submitLabel={force ? 'Deploy anyway' : 'Deploy'}
      onSubmit={() => api.call('POST /jobs/{name}/deploy', { name: job, body: { revision, force } }).then(reportDeploy)}
    >
      {force && (
        <Notice tone="warn">Version {liveVersion} went live after this draft was begun. Deploying replaces it.</Notice>
      )}
      {before && <JobChanges before={before} after={definition} />}
      {warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>}
    </FormDialog>
  );
}

export function confirmDeleteDraft({ name, stored: { draft, liveVersion }, rebase, refresh }: JobEditor) {
  const consequence = `${liveVersion ? 'The live job stays as it is.' : 'It has never been deployed.'} Unsaved changes go too.`;
  confirmDelete('the draft', consequence, async () => {
    await api.call('DELETE /jobs/{name}/draft', { name, query: { revision: draft!.revision } });
    rebase(await refresh());
  });
}
