import { useEffect, useEffectEvent, useRef } from 'react';
import { issuePath } from '../../../core/fault.ts';
import { useTenant } from '../../api/queries.ts';
import type { JobStatus } from '../../api/response-types.ts';
import {
  confirmDeleteDraft,
  type DraftAction,
  runDraftAction,
  testInOpenForm,
} from '../../features/jobs/draft-actions.tsx';
import {
  type JobDraft,
  type JobEditor,
  type StoredJob,
  settingsBackupKey,
  useJobEditor,
  useStoredJob,
} from '../../features/jobs/drafts.ts';
import { ConflictNotice } from '../../features/jobs/job-changes.tsx';
import { JobFields } from '../../features/jobs/job-fields.tsx';
import { StepsSection } from '../../features/workflows/steps-section.tsx';
import { Button } from '../../ui/button.tsx';
import { showEarlierDrafts } from '../../ui/editor/earlier-drafts.tsx';
import { LostDraftNotice } from '../../ui/editor/lost-drafts.tsx';
import { DraftConflict } from '../../ui/editor/use-draft.ts';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { FieldScope } from '../../ui/forms/form-state.tsx';
import { PageForm } from '../../ui/forms/page-form.tsx';
import { IssueLine } from '../../ui/forms/submit-error.tsx';
import { FormOrYaml } from '../../ui/forms/yaml-field.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { describePath } from '../../ui/text/form-words.ts';
import { Time } from '../../ui/time.tsx';
import { toast, toastError } from '../../ui/toasts.tsx';
import { useOnce } from '../../ui/use-action.ts';

const actionLabels = { save: 'Save as a draft', test: 'Test…', deploy: 'Deploy…' };

interface DraftNoticeProps {
  editor: JobEditor;
  draft: JobDraft;
  busyWith: DraftAction | undefined;
  onAction(action: DraftAction): void;
}

function DraftNotice({ editor, draft, busyWith, onAction }: DraftNoticeProps) {
  const { savedAt, savedBy, flaws: issues } = draft;
  const mayBeValid = issues.length === 0 || editor.isChanged;
  const action = (which: DraftAction) => ({ busy: busyWith === which, onClick: () => onAction(which) });
  const actions = (
    <RequireRole minRole="editor">
      <Button onClick={() => confirmDeleteDraft(editor)}>Delete the draft</Button>
      {mayBeValid && <Button {...action('test')}>Test the draft…</Button>}
      {mayBeValid && (
        <Button tone="primary" {...action('deploy')}>
          Deploy the draft…
        </Button>
      )}
    </RequireRole>
  );
  return (
    <Notice tone={issues.length > 0 ? 'warn' : 'busy'} title="This is a draft, and is not live" action={actions}>
      <p>
        Saved <Time at={savedAt} />
        {savedBy && ` by ${savedBy}`}. Runs use version {draft.liveVersion} until it is deployed.
      </p>
      {issues.slice(0, 10).map(({ path, message }) => (
        <IssueLine key={path + message} place={describePath(path)} message={message} />
      ))}
    </Notice>
  );
}

function SettingsForm({ name, tenant, opened }: { name: string; tenant: string; opened: StoredJob }) {
  const editor = useJobEditor(name, opened, settingsBackupKey(tenant, name));
  const { base, definition, change } = editor;
  const { draft } = editor.stored;
  async function run(action: DraftAction) {
    const problem = await runDraftAction(editor, action);
    if (problem) toast(problem, 'bad');
    else if (action === 'save') toast('The draft is saved.');
  }
  const outside = useOnce({
    isExclusive: true,
    mutationFn: run,
    onError: (error) => error instanceof DraftConflict || toastError(error),
  });
  const submit = useRef<(label: string) => boolean>(null);
  /** A button outside the form submits the form if that has changes, so that its fields are checked and saved. */
  function start(action: DraftAction) {
    if (!submit.current!(actionLabels[action])) outside.mutate(action);
  }
  const startTest = useEffectEvent(() => start('test'));
  useEffect(() => {
    testInOpenForm.set(() => startTest());
    return () => testInOpenForm.set(undefined);
  }, []);
  return (
    <>
      <ConflictNotice editor={editor} />
      <LostDraftNotice editor={editor} />
      {draft && (
        <DraftNotice
          {...{ editor, draft }}
          busyWith={outside.isPending ? outside.variables : undefined}
          onAction={start}
        />
      )}
      <PageForm
        submitRef={submit}
        onLeave={editor.dropBackup}
        saved={{ definition: base }}
        editor={{ document: { definition }, change: (edit) => change((old) => edit({ definition: old }).definition) }}
        errors={draft?.flaws.map((flaw) => ({
          ...flaw,
          path: issuePath(flaw.path),
          keys: ['definition', ...flaw.path],
        }))}
        minRole="editor"
        actions={{
          [actionLabels.save]: () => run('save'),
          [actionLabels.test]: () => run('test'),
          [actionLabels.deploy]: () => run('deploy'),
        }}
      >
        <FieldScope at="definition">
          <FormOrYaml>
            <StepsSection job={name} />
            <JobFields />
          </FormOrYaml>
        </FieldScope>
        <div className="row">
          <Button minRole="editor" onClick={() => showEarlierDrafts(editor)}>
            Earlier drafts…
          </Button>
        </div>
      </PageForm>
    </>
  );
}

export default function SettingsTab({ job: { name } }: { job: JobStatus }) {
  const stored = useStoredJob(name);
  return (
    <Loaded query={useTenant()}>
      {({ id }) => (
        <Loaded query={stored}>{(opened) => <SettingsForm key={name} tenant={id} {...{ name, opened }} />}</Loaded>
      )}
    </Loaded>
  );
}
