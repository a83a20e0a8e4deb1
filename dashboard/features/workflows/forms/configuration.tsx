import { useState } from 'react';
import type { ChainStep, Step } from '../../../../core/model/step.ts';
import { commonFields } from '../../../../core/workflow/step-rule.ts';
import { type WaitStep, waitKinds } from '../../../../core/workflow/steps/wait.ts';
import { Checkbox, Fields, Select } from '../../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../../ui/forms/form-state.tsx';
import { TemplateEditorContext } from '../../../ui/forms/template-text.tsx';
import { OwnErrors } from '../../../ui/schema-form/object-field.tsx';
import { SchemaNodeFields } from '../../../ui/schema-form/schema-form.tsx';
import { optionForTag } from '../../../ui/schema-form/schema-node.ts';
import type { FormFor } from '../../../ui/steps/step-form.ts';
import { stepForms } from '../../../ui/steps/step-kinds.ts';
import { getWaitKind, waits } from '../../../ui/steps/wait.ts';
import { modeLabels, optionLabels, strategyLabels } from '../../../ui/text/form-words.ts';
import { ImportFields } from '../../jobs/import-fields.tsx';
import { PublishFields } from '../../jobs/publish-fields.tsx';
import { isLoop } from '../model/step-tree.ts';
import { stepSchemaNode } from '../model/structure-check.ts';
import { widgets } from '../widgets/widgets.tsx';
import { ChainTaskFields } from './chain-fields.tsx';

const commonOverrides: FormFor<Step>['fields'] = {
  dataset: { widget: 'dataset' },
  steps: { widget: 'yaml' },
  timeLimit: { placeholder: 'None', hint: 'The step fails after this time.' },
  every: { label: 'Check every' },
  mode: { label: 'Process mode', options: modeLabels },
  write: { label: 'Write strategy', options: strategyLabels },
  allowEmpty: { label: optionLabels.allowEmpty },
  maxRejected: {
    label: optionLabels.maxRejected,
    options: { number: 'A number of rows', text: 'A share, such as 1%' },
  },
  exact: { label: optionLabels.exact },
};

function GeneratedForm({ step, omit = [] }: { step: Step; omit?: readonly string[] }) {
  const fields = { ...commonOverrides };
  for (const [schemaPath, override] of Object.entries(stepForms[step.type].fields))
    fields[schemaPath] = { ...fields[schemaPath], ...override };
  return (
    <SchemaNodeFields
      node={optionForTag(stepSchemaNode, step.type)!}
      {...{ fields, widgets }}
      omit={[...Object.keys(commonFields), ...omit]}
    />
  );
}

/** Shows a simplified form (`children`) that omits rare fields, with a checkbox that switches to the full form. */
function GuidedOrFullForm({ step, children }: { step: Step; children: React.ReactNode }) {
  const isStream = step.type === 'import' && step.stream !== undefined;
  const [showsAll, setShowsAll] = useState(isStream);
  return (
    <>
      {showsAll || isStream ? (
        <GeneratedForm step={step} />
      ) : (
        <Fields>
          <OwnErrors />
          <TemplateEditorContext value={widgets.template}>{children}</TemplateEditorContext>
        </Fields>
      )}
      {!isStream && <Checkbox label="Show every field" checked={showsAll} onChange={setShowsAll} />}
    </>
  );
}

function WaitFields({ step }: { step: WaitStep }) {
  const { set } = useField<WaitStep>();
  const kind = getWaitKind(step);
  const cleared = Object.fromEntries(waitKinds.map((each) => [each, undefined]));
  return (
    <>
      <Select
        label="Kind of wait"
        options={Object.entries(waits).map(([each, { label }]) => [each as keyof typeof waits, label])}
        value={kind}
        onChange={(next) => set({ ...step, ...cleared, ...(waits[next].initial as WaitStep) })}
      />
      <GeneratedForm step={step} omit={waitKinds.filter((each) => each !== kind && step[each] === undefined)} />
    </>
  );
}

const LoopFields = ({ step }: { step: Step }) => (
  <>
    <GeneratedForm step={step} omit={['steps']} />
    <FieldScope at="steps">
      <OwnErrors />
    </FieldScope>
  </>
);

const ChainFields = ({ step }: { step: ChainStep }) => (
  <>
    <GeneratedForm step={step} omit={['task']} />
    <ChainTaskFields step={step}>
      <Configuration key={step.task.type} step={step.task} isTask />
    </ChainTaskFields>
  </>
);

/** The Configuration tab. `isTask` marks the step that a task chain repeats, whose loop body is not on the canvas. */
export function Configuration({ step, isTask }: { step: Step; isTask?: boolean }) {
  switch (step.type) {
    case 'import':
      return (
        <GuidedOrFullForm step={step}>
          <ImportFields step={step} />
        </GuidedOrFullForm>
      );
    case 'publish':
      return (
        <GuidedOrFullForm step={step}>
          <PublishFields step={step} />
        </GuidedOrFullForm>
      );
    case 'wait':
      return <WaitFields step={step} />;
    case 'chain':
      return <ChainFields step={step} />;
    default:
      return isLoop(step) && !isTask ? <LoopFields step={step} /> : <GeneratedForm step={step} />;
  }
}
