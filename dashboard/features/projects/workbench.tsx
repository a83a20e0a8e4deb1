import { useState } from 'react';
import { maxSteps } from '../../../core/model/project.ts';
import type { DraftCheck } from '../../../core/recipe/check-draft.ts';
import { toast } from '../../ui/toasts.tsx';
import { DataPane } from './data/data-pane.tsx';
import type { Datasets } from './model/definition.ts';
import { type Definition, firstSteps, type Recipe, type Step, stepNumber } from './model/definition.ts';
import { insertionIndex } from './model/lenses.ts';
import { type PreviewPoint, usePointPreview } from './model/preview.ts';
import { type AddStepHandler, createStep } from './model/step-kinds.ts';
import { useRenamePropagation } from './model/use-rename-propagation.ts';
import { AddStep } from './steps/add-step.tsx';
import { BaseForm, StepForm } from './steps/step-form.tsx';
import { StepList } from './steps/step-list.tsx';

interface Props {
  name: string;
  recipe: Recipe;
  check: DraftCheck;
  datasets: Datasets;
  selected: number;
  select(number: number): void;
  /** Undefined when the project is read-only. */
  edit?(change: (old: Definition) => Definition, group?: string): void;
}

/** The project editor's main view: the step list, the selected step's form, and a preview of its output. */
export function Workbench({ name, recipe, check, datasets, selected, select, edit }: Props) {
  const { steps } = recipe;
  const [fullSample, setFullSample] = useState(false);
  const [added, setAdded] = useState<{ number: number }>();
  const pointAt = (count: number): PreviewPoint => ({ project: firstSteps(recipe, count), datasets, fullSample });

  const invalidSteps = check.issues.map(stepNumber).filter((number) => number <= selected && !steps[number - 1]?.muted);
  const invalidStep = invalidSteps.length > 0 ? Math.min(...invalidSteps) : undefined;
  const latest = pointAt(invalidStep === undefined ? selected : Math.max(0, invalidStep - 1));
  // While the step being edited is invalid, the grid keeps its last valid rows instead of flickering.
  const previewKey = JSON.stringify([selected, added, steps[selected - 1]?.type, firstSteps(recipe, selected - 1)]);
  const [lastGood, setLastGood] = useState<{ previewKey: string; project: Recipe }>();
  if (invalidStep === undefined && JSON.stringify(lastGood) !== JSON.stringify({ previewKey, project: latest.project }))
    setLastGood({ previewKey, project: latest.project });
  const showsLastValid = invalidStep === selected && selected > 0 && lastGood?.previewKey === previewKey;
  const preview = usePointPreview(showsLastValid ? { ...latest, project: lastGood.project } : latest);

  const propagateRenames = useRenamePropagation(datasets);
  const changeSteps = (change: (old: Step[]) => Step[], editedAt?: number) =>
    edit!(
      (old) => ({ ...old, steps: propagateRenames(old as Recipe, change(old.steps as Step[]), editedAt) }),
      editedAt === undefined ? undefined : `step ${editedAt + 1}`,
    );
  const add: AddStepHandler = (type, fields, column) => {
    if (steps.length >= maxSteps) return toast(`A project may have ${maxSteps} steps.`, 'bad');
    const columns = check.schemas[selected] ?? preview.data?.columns ?? [];
    const at = insertionIndex(steps, selected, type);
    changeSteps((old) => old.toSpliced(at, 0, { ...createStep(type, { name, recipe, columns, column }), ...fields }));
    select(at + 1);
    setAdded({ number: at + 1 });
  };
  const show = (number: number) => {
    select(number);
    setAdded(undefined);
  };
  const issues = check.issues.filter((issue) => stepNumber(issue) === selected);
  return (
    <div className="workbench">
      <div className="recipe-pane">
        <StepList
          {...{ recipe, check, selected }}
          select={show}
          reports={preview.data?.reports ?? []}
          change={edit && changeSteps}
        >
          {edit && <AddStep onChoose={add} />}
        </StepList>
        {selected === 0 ? (
          <BaseForm {...{ recipe, issues, edit }} />
        ) : (
          <StepForm
            key={`${selected} ${steps[selected - 1]!.type}`}
            {...{ recipe, issues }}
            number={selected}
            before={pointAt(selected - 1)}
            after={invalidStep === undefined ? latest : undefined}
            isReachable={invalidStep === undefined || invalidStep === selected}
            schema={check.schemas[selected - 1] ?? undefined}
            report={
              invalidStep === undefined ? preview.data?.reports.find(({ step }) => step === selected - 1) : undefined
            }
            isNew={added?.number === selected}
            change={
              edit &&
              ((change) => changeSteps((old) => old.with(selected - 1, change(old[selected - 1]!)), selected - 1))
            }
          />
        )}
      </div>
      <DataPane
        {...{ preview, selected, invalidStep, showsLastValid, fullSample, setFullSample }}
        step={steps[selected - 1]}
        before={check.schemas[selected - 1] ?? undefined}
        add={edit && invalidStep === undefined ? add : undefined}
        showStep={show}
      />
    </div>
  );
}
