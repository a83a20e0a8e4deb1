import { issuePath } from '../../../core/fault.ts';
import type { JobStatus } from '../../api/response-types.ts';
import { confirmDeleteDraft, DeployDialog, TestDialog } from '../../features/jobs/deploy-dialogs.tsx';
import { type JobDraft, type StoredJob, useJobEditor, useStoredJob } from '../../features/jobs/drafts.ts';
import { ConflictNotice } from '../../features/jobs/job-changes.tsx';
import { JobFields } from '../../features/jobs/job-fields.tsx';
import { StepsSection } from '../../features/workflows/steps-section.tsx';
import { Button } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { showEarlierDrafts } from '../../ui/editor/earlier-drafts.tsx';
import { LostDraftNotice } from '../../ui/editor/lost-drafts.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { FieldScope } from '../../ui/forms/form-state.tsx';
import { PageForm } from '../../ui/forms/page-form.tsx';
import { IssueLine } from '../../ui/forms/submit-error.tsx';
import { FormOrYaml } from '../../ui/forms/yaml-field.tsx';
import { RequireRole } from '../../ui/roles.tsx';
import { describePath } from '../../ui/text/form-words.ts';
import { Time } from '../../ui/time.tsx';
import { toast } from '../../ui/toasts.tsx';

/** Shows the dialog, unless the server found validation issues (`flaws`) in the draft. */
function showIfValid(draft: JobDraft, dialog: React.ReactNode) {
  if (draft.flaws.length === 0) showDialog(dialog);
  else toast(`The draft is saved, but has an error. ${draft.flaws[0]!.message}`, 'bad');
}

const showTestDialog = (draft: JobDraft) =>
  showIfValid(draft, <TestDialog job={draft.job} definition={draft.definition} />);
const showDeployDialog = (draft: JobDraft) => showIfValid(draft, <DeployDialog {...draft} />);

function DraftNotice({ draft, onDelete }: { draft: JobDraft; onDelete(): void }) {
  const { savedAt, flaws: issues } = draft;
  const actions = (
    <RequireRole minRole="editor">
      <Button onClick={onDelete}>Delete the draft</Button>
      {issues.length === 0 && <Button onClick={() => showTestDialog(draft)}>Test the draft…</Button>}
      {issues.length === 0 && (
        <Button tone="primary" onClick={() => showDeployDialog(draft)}>
          Deploy the draft…
        </Button>
      )}
    </RequireRole>
  );
  return (
    <Notice tone={issues.length > 0 ? 'warn' : 'busy'} title="This is a draft, and is not live" action={actions}>
      <p>
        Saved <Time at={savedAt} />. Runs use version {draft.liveVersion} until it is deployed.
      </p>
      {issues.slice(0, 10).map(({ path, message }) => (
        <IssueLine key={path + message} place={describePath(path)} message={message} />
      ))}
    </Notice>
  );
}

function SettingsForm({ name, opened }: { name: string; opened: StoredJob }) {
  const editor = useJobEditor(name, opened);
  const { base, definition, change } = editor;
  const { draft } = editor.stored;
  const saveDraft = async () => (await editor.save()).draft!;
  return (
    <>
      <ConflictNotice editor={editor} />
      <LostDraftNotice editor={editor} />
      {draft && <DraftNotice draft={draft} onDelete={() => confirmDeleteDraft(editor)} />}
      <PageForm
        saved={{ definition: base }}
        editor={{ document: { definition }, change: (edit) => change((old) => edit({ definition: old }).definition) }}
        errors={draft?.flaws.map((flaw) => ({
          ...flaw,
          path: issuePath(flaw.path),
          keys: ['definition', ...flaw.path],
        }))}
        minRole="editor"
        actions={{
          'Save as a draft': () => saveDraft().then(() => toast('The draft is saved.')),
          'Test…': () => saveDraft().then(showTestDialog),
          'Deploy…': () => saveDraft().then(showDeployDialog),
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
  return <Loaded query={useStoredJob(name)}>{(opened) => <SettingsForm key={name} {...{ name, opened }} />}</Loaded>;
}
