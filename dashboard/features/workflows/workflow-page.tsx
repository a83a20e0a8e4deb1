import '../../styles/schema-form.css';
import '../../styles/canvas.css';
import '../../styles/workflow.css';
import { CatchBoundary, Link, useParams } from '@tanstack/react-router';
import { FlaskConical, Plus, Redo2, Rocket, Undo2 } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import type { TestOptions } from '../../../core/model/launch.ts';
import { useTenant } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { useEditorKeys } from '../../ui/editor/history.ts';
import { LostDraftNotice } from '../../ui/editor/lost-drafts.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { useUrlParams } from '../../ui/filters.tsx';
import { Choices, labelOptions } from '../../ui/forms/fields.tsx';
import { FormState } from '../../ui/forms/form-state.tsx';
import { FormCrashNotice } from '../../ui/forms/yaml-field.tsx';
import { JobLink } from '../../ui/links.tsx';
import { Page, Scroller } from '../../ui/page.tsx';
import { useHasRole, useMe } from '../../ui/roles.tsx';
import { Badge } from '../../ui/state.tsx';
import { jobBackupKey, type StoredJob, useJobEditor, useStoredJob } from '../jobs/drafts.ts';
import { ConflictNotice } from '../jobs/job-changes.tsx';
import { JobFields } from '../jobs/job-fields.tsx';
import { testAgain } from '../runs/test-notices.tsx';
import { BottomPanel, type PanelTab } from './bottom-panel.tsx';
import { Canvas } from './canvas/canvas.tsx';
import { useCommands } from './canvas/commands.ts';
import { type StepError, validateJob } from './model/validation.ts';
import { SidePane } from './side-pane.tsx';
import { type PaneTab, tabForError, undoGroup } from './step-pane.tsx';
import { useShownRun } from './test-run.tsx';
import { useDraftActions } from './use-draft-actions.tsx';
import { WorkflowMenu } from './workflow-menu.tsx';
import { YamlView } from './yaml-view.tsx';

const views = { canvas: 'Canvas', yaml: 'YAML', settings: 'Triggers and settings' };
type View = keyof typeof views;

function SaveStatus({ stored: { draft, liveVersion }, isChanged }: { stored: StoredJob; isChanged: boolean }) {
  const me = useMe().data?.name;
  if (isChanged) return <Badge tone="warn">Unsaved changes</Badge>;
  if (draft)
    return (
      <Badge tone="busy">
        Draft saved{draft.savedBy && draft.savedBy !== me && <span className="hide-sm"> by {draft.savedBy}</span>}
      </Badge>
    );
  return liveVersion ? <Badge tone="good">Live, version {liveVersion}</Badge> : <Badge>New</Badge>;
}

function Editor({ name, tenant, found }: { name: string; tenant: string; found: StoredJob }) {
  const canEdit = useHasRole('editor');
  const [params, setParams] = useUrlParams();
  const editor = useJobEditor(name, found, jobBackupKey(tenant, name));
  const { stored, definition: job, change } = editor;
  const commands = useCommands(job, change);
  const validation = useMemo(() => validateJob(job, stored.draft), [job, stored.draft]);
  const shown = useShownRun(job);
  const [tab, setTab] = useState<PaneTab>('configuration');
  const [panelTab, setPanelTab] = useState<PanelTab>();
  const view = editor.hasInvalidYaml
    ? 'yaml'
    : ((Object.keys(views) as View[]).find((each) => each === params.view) ?? 'canvas');
  const setView = (next: View) => setParams({ view: next === 'canvas' ? undefined : next });
  const draftActions = useDraftActions({
    ...{ editor, validation },
    onErrors: () => setPanelTab('errors'),
    onTest: showTest,
  });
  function showTest(run: string) {
    setParams({ run, view: undefined });
    setPanelTab('run');
    setTab('result');
  }
  /** A job that has been edited since the test is tested as it is now, which needs a save and the dialog. */
  async function repeatTest(options: TestOptions) {
    if (!shown.isOfJob) draftActions.start('test', { ...options, dateRange: shown.run!.dateRange });
    else showTest((await testAgain(shown.run!, options)).id);
  }
  useEditorKeys({ ...editor, save: () => canEdit && draftActions.start('save') });
  const revealStepFromUrl = useEffectEvent(() => params.step && commands.selectAndReveal(params.step));
  useEffect(() => void revealStepFromUrl(), []);

  function goTo(error: StepError) {
    setView(error.id || error.keys[0] === 'steps' ? 'canvas' : 'settings');
    if (error.id) commands.selectAndReveal(error.id, false);
    setTab(tabForError(error));
    setTimeout(() => document.querySelector<HTMLElement>('.workflow [aria-invalid]')?.focus());
  }

  const action = (which: Parameters<typeof draftActions.start>[0]) => ({
    busy: draftActions.busyWith === which,
    onClick: () => draftActions.start(which),
  });
  const actions = (
    <>
      <Button minRole="editor" disabled={!draftActions.isUnsaved} {...action('save')}>
        Save draft
      </Button>
      <Button minRole="operator" icon={FlaskConical} {...action('test')}>
        Test…
      </Button>
      <Button minRole="editor" tone="primary" icon={Rocket} {...action('deploy')}>
        Deploy…
      </Button>
      <WorkflowMenu editor={editor} onImported={commands.zoomToFit} />
    </>
  );
  return (
    <Page
      title={stored.liveVersion ? 'Canvas' : name}
      parent={stored.liveVersion ? <JobLink name={name} /> : <Link to="/schedules">Schedules</Link>}
      badges={<SaveStatus stored={stored} isChanged={draftActions.isUnsaved} />}
      actions={actions}
      fill
    >
      <ConflictNotice editor={editor} />
      <LostDraftNotice editor={editor} />
      <div className="workflow" data-view={view}>
        <div className="workflow-bar line">
          <fieldset className="mode-switch" disabled={editor.hasInvalidYaml}>
            <Choices
              label="Edit as"
              options={labelOptions(views)}
              chosen={[view]}
              onChange={([next]) => setView(next!)}
            />
          </fieldset>
          <span className="grow" />
          {canEdit && <IconButton icon={Undo2} label="Undo" disabled={!editor.canUndo} onClick={editor.undo} />}
          {canEdit && <IconButton icon={Redo2} label="Redo" disabled={!editor.canRedo} onClick={editor.redo} />}
          {canEdit && view === 'canvas' && (
            <Button icon={Plus} onClick={commands.openStepPicker}>
              Add step
            </Button>
          )}
        </div>
        {view === 'canvas' && (
          <Canvas {...{ commands, canEdit }} errors={validation.errors} stepStates={shown.stepStates} />
        )}
        {view === 'yaml' && <YamlView {...{ editor, canEdit }} errors={validation.errors} />}
        {view === 'settings' && (
          <Scroller label={views.settings} className="job-settings">
            <fieldset className="form" disabled={!canEdit}>
              <FormState
                value={job}
                onChange={(edit) => change(edit, undoGroup())}
                errors={validation.errors.filter(({ id }) => !id)}
              >
                <CatchBoundary getResetKey={() => view} errorComponent={FormCrashNotice}>
                  <JobFields />
                </CatchBoundary>
              </FormState>
            </fieldset>
          </Scroller>
        )}
        {view !== 'yaml' && (panelTab || commands.geometry.boxes.size > 0) && (
          <BottomPanel
            errors={validation.errors}
            shown={shown}
            open={panelTab}
            onOpen={setPanelTab}
            onChoose={goTo}
            onTestAgain={repeatTest}
          />
        )}
        {view === 'canvas' && (
          <SidePane {...{ name, job, change, commands, validation, canEdit, shown, tab }} onTab={setTab} />
        )}
      </div>
    </Page>
  );
}

export default function WorkflowPage() {
  const { name } = useParams({ from: '/workflows/$name' });
  const query = useStoredJob(name);
  const tenant = useTenant();
  return (
    <Loaded query={tenant}>
      {({ id }) => <Loaded query={query}>{(found) => <Editor {...{ name, found }} tenant={id} />}</Loaded>}
    </Loaded>
  );
}
