import { useNavigate } from '@tanstack/react-router';
import { CalendarClock, GitCompareArrows, History, Play, Redo2, RotateCcw, Trash2, Undo2 } from 'lucide-react';
import { useEffect } from 'react';
import type { ValidationIssue } from '../../../core/fault.ts';
import type { Project } from '../../../core/model/project.ts';
import { recipeInputs, recipeLenses } from '../../../core/recipe/project-usage.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { refreshAll } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { showDialog } from '../../ui/dialog.tsx';
import { showEarlierDrafts } from '../../ui/editor/earlier-drafts.tsx';
import { useEditorKeys } from '../../ui/editor/history.ts';
import { confirmReplace, WhoseDraft } from '../../ui/editor/replace-draft.tsx';
import { confirmAction, confirmDelete } from '../../ui/forms/confirm.tsx';
import { MenuItem, MenuSeparator, MoreMenu } from '../../ui/menu.tsx';
import { dismissUnanswered, toast } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { type Datasets, type Recipe, stepNumber } from './model/definition.ts';
import { unpublishedSteps } from './model/lenses.ts';
import { lastLensChoices, PublishDialog } from './publish-dialog.tsx';
import { showDiff } from './show-diff.tsx';
import type { ProjectEditor } from './use-project-editor.ts';

interface Props {
  editor: ProjectEditor;
  issues: ValidationIssue[];
  datasets: Datasets;
  showStep(number: number): void;
}

export function EditorActions({ editor, issues: [issue], datasets, showStep }: Props) {
  const { name, definition, saved, hasChanges } = editor;
  const navigate = useNavigate();

  /** Saves any changes, then calls `next` with the resulting version number. */
  const withSaved = useAction(async (next: (version: number) => unknown) => {
    if (editor.hasInvalidYaml) throw new Error('Fix the YAML first.');
    if (issue) {
      showStep(stepNumber(issue));
      throw new Error(
        `${stepNumber(issue) > 0 ? `Step ${stepNumber(issue)}` : 'The project'} has an error or is not finished.`,
      );
    }
    try {
      await next(await editor.versionOnScreen());
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'project-changed')) throw error;
      confirmAction({
        title: 'Save over a newer version?',
        description:
          'Somebody saved this project after the draft began, and the draft lacks their changes. Their version stays under Versions.',
        submitLabel: 'Save over it',
        danger: true,
        onSubmit: async () => next(await editor.saveVersion(true)),
      });
    }
  });
  // A save that got no response can turn out to have arrived, once the connection is back.
  useEffect(() => void (hasChanges || dismissUnanswered()), [hasChanges]);
  const sayIfSaved = (version: number) => hasChanges && toast(`Saved as version ${version}.`);
  const save = () => hasChanges && withSaved.mutate(sayIfSaved);
  useEditorKeys({ ...editor, save });

  const requireLens = (next: (version: number, lenses: string[]) => unknown) => () => {
    const lenses = issue ? undefined : recipeLenses(definition as Project);
    if (lenses?.length === 0) toast('Add a lens first. It marks the step whose rows are published.', 'bad');
    else
      withSaved.mutate((version) => {
        sayIfSaved(version);
        return next(version, lenses!);
      });
  };
  const publish = requireLens(async (version, lenses) =>
    showDialog(
      <PublishDialog
        project={name}
        inputs={recipeInputs(definition as Project)}
        lenses={await lastLensChoices(name, lenses)}
        unpublished={unpublishedSteps((definition as Recipe).steps)}
        {...{ version, datasets }}
      />,
    ),
  );
  const automate = requireLens(() => navigate({ to: '/new-job', search: { project: name } }));

  const consequence = (
    <>
      Its versions, its drafts and the job behind Publish now go too. The AnswerSets that it published stay.{' '}
      <WhoseDraft authors={editor.stored.authors} />
    </>
  );
  async function removeProject() {
    await api.call('DELETE /projects/{name}', { name });
    editor.dropBackup();
    await navigate({ to: '/projects' });
    refreshAll();
  }
  return (
    <>
      <span className="undo-redo">
        <IconButton icon={Undo2} label="Undo" disabled={!editor.canUndo} onClick={editor.undo} />
        <IconButton icon={Redo2} label="Redo" disabled={!editor.canRedo} onClick={editor.redo} />
      </span>
      <Button icon={Play} onClick={publish}>
        Publish now
      </Button>
      <Button icon={CalendarClock} onClick={automate}>
        Automate
      </Button>
      <Button tone="primary" disabled={!hasChanges} busy={withSaved.isPending} onClick={save}>
        Save
      </Button>
      <MoreMenu label={`More for ${name}`}>
        <MenuItem label="Earlier drafts…" icon={History} onSelect={() => showEarlierDrafts(editor)} />
        {saved && hasChanges && (
          <>
            <MenuItem
              label="Review changes…"
              icon={GitCompareArrows}
              onSelect={() =>
                showDiff({
                  title: 'Changes since the last save',
                  from: ['the saved version', saved],
                  to: ['the draft', definition],
                })
              }
            />
            <MenuItem
              label="Discard changes"
              icon={RotateCcw}
              onSelect={() =>
                confirmReplace(editor, { title: 'Discard the changes?', submitLabel: 'Discard' }, () =>
                  editor.replace(saved),
                )
              }
            />
            <MenuSeparator />
          </>
        )}
        <MenuItem
          label="Delete…"
          icon={Trash2}
          danger
          onSelect={() => confirmDelete(name, consequence, removeProject)}
        />
      </MoreMenu>
    </>
  );
}
