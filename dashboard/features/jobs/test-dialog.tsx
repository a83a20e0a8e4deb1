import { useNavigate } from '@tanstack/react-router';
import type { Job } from '../../../core/model/job.ts';
import type { TestLaunch } from '../../../core/model/launch.ts';
import { useGet } from '../../api/queries.ts';
import { CheckField, Collapsible, Fields, NumberField, SelectField } from '../../ui/forms/fields.tsx';
import { FormDialog } from '../../ui/forms/form-dialog.tsx';
import { useMe } from '../../ui/roles.tsx';
import { explainIfChanged, type StoredJob } from './drafts.ts';
import { RunOptions } from './execute-dialog.tsx';
import { DraftAuthors, JobChanges } from './job-changes.tsx';
import { launchJob } from './launch.tsx';

export type TestSettings = Omit<TestLaunch, 'kind' | 'revision' | 'version'>;

export interface TestDialogProps {
  job: string;
  stored: StoredJob;
  /** Set if no editor shows the draft. The dialog then lists its changes, and offers the live job too. */
  isUnseen?: boolean;
  initial?: TestSettings;
  onStart?(runId: string): void;
}

/** This searches the text, because `allSteps` would bring the schemas into the bundle of the list of jobs. */
const guardsColumns = ({ steps }: Job) => JSON.stringify(steps).includes('"failOnSchemaChange":true');

/** Tests exactly `stored`, even if somebody else saves the job while the dialog is open. */
export function TestDialog({ job, stored, isUnseen, initial = { recordLimit: 1000 }, onStart }: TestDialogProps) {
  const { draft, liveVersion } = stored;
  const navigate = useNavigate();
  const me = useMe().data?.name;
  const hasBoth = Boolean(draft && liveVersion);
  const live = useGet('GET /jobs/{name}/versions/{version}', { name: job, version: liveVersion, enabled: hasBoth }).data
    ?.definition;
  async function test({ subject, ...options }: TestSettings & { subject: string }) {
    const tested = subject === 'draft' ? { revision: draft!.revision } : { version: liveVersion };
    const { id } = await launchJob(job, { ...options, ...tested, kind: 'test' }).catch(explainIfChanged('tested'));
    if (onStart) onStart(id);
    // This is not awaited, because the promise stays pending if the user cancels the navigation to keep their edits.
    else void navigate({ to: '/runs/$id', params: { id } });
  }
  const subjects: [string, string][] = [
    ['draft', 'The draft'],
    ['live', `Version ${liveVersion}, which is live`],
  ];
  const what = !draft ? `version ${liveVersion}, which is live` : isUnseen && hasBoth ? 'the job' : 'the draft';
  return (
    <FormDialog
      title={`Test ${job}`}
      description={`This runs ${what}. A test does not change datasets, export, notify anybody, trigger other jobs or count towards your run limits.`}
      size="medium"
      initial={{ ...initial, subject: draft ? 'draft' : 'live' }}
      submitLabel="Run the test"
      onSubmit={test}
    >
      {({ subject }) => {
        const definition = subject === 'live' && live ? live : stored.definition;
        return (
          <>
            {isUnseen && hasBoth && <SelectField at="subject" label="What to test" options={subjects} />}
            {subject === 'draft' && <DraftAuthors draft={draft!} />}
            {subject === 'draft' && live && (
              <Collapsible label="What the draft changes" open={isUnseen || draft!.savedBy !== me}>
                <div className="full">
                  <JobChanges before={live} after={definition} />
                </div>
              </Collapsible>
            )}
            <Fields>
              <NumberField at="recordLimit" label="Rows to read" min={1} placeholder="All" />
              <NumberField at="fileLimit" label="Files to read" min={1} placeholder="All" />
              <NumberField at="previewLimit" label="Rows to preview" min={1} placeholder="100" />
              <RunOptions job={definition} />
              <CheckField at="calls" label="Let steps call outside systems" />
              {guardsColumns(definition) && (
                <CheckField at="acceptColumns" label="Go on if an input's columns have changed" />
              )}
            </Fields>
          </>
        );
      }}
    </FormDialog>
  );
}
