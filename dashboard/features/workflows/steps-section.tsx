import { Plus } from 'lucide-react';
import type { Step, Steps } from '../../../core/model/step.ts';
import { Button } from '../../ui/button.tsx';
import { CheckField, Collapsible, CommaListField, TextField } from '../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../ui/forms/form-state.tsx';
import { Entry } from '../../ui/forms/list-field.tsx';
import { Section } from '../../ui/forms/page-form.tsx';
import { YamlField } from '../../ui/forms/yaml-field.tsx';
import { CanvasLink } from '../../ui/links.tsx';
import { Badge } from '../../ui/state.tsx';
import { stepKinds, stepLabel } from '../../ui/steps/step-kinds.ts';
import { ImportFields } from '../jobs/import-fields.tsx';
import { PublishFields } from '../jobs/publish-fields.tsx';
import { addStep, removeSteps } from './model/edits.ts';
import { isLostInput } from './model/wires.ts';

const maxStepsInForm = 20;

const addableKinds = ['Import', 'Publish', 'Script', 'Approval', 'HTTP call'].map(
  (wanted) => stepKinds.find(({ label }) => label === wanted)!,
);

function renderGuidedForm(step: Step) {
  if (step.type === 'import' && !step.stream) return <ImportFields step={step} />;
  if (step.type === 'publish') return <PublishFields step={step} />;
  if (step.type !== 'script' || step.writes?.some((each) => typeof each !== 'string')) return undefined;
  return (
    <>
      <TextField at="code" label="Code" lines={10} className="mono" full />
      <CommaListField at="reads" label="Datasets that it reads" placeholder="None" />
      <CommaListField at="writes" label="Datasets that it writes" placeholder="None" />
      <CommaListField at="hosts" label="Hosts that it may reach" placeholder="None" />
    </>
  );
}

function StepFields({ step, hasOthers }: { step: Step; hasOthers: boolean }) {
  const guided = renderGuidedForm(step);
  if (!guided) return <YamlField at={[]} label="Step definition" />;
  return (
    <>
      {guided}
      {(hasOthers || step.after) && (
        <Collapsible
          label={step.after ? `Runs after ${step.after.join(', ')}` : 'Runs at the start'}
          open={step.after?.some(isLostInput)}
        >
          <CommaListField
            at="after"
            label="After"
            full
            hint="Steps, with commas between. load.error is the error output of load."
          />
          <CheckField at="ignoreError" label="Continue on error" />
          <CheckField at="skip" label="Skip this step" />
        </Collapsible>
      )}
    </>
  );
}

function StepsFields() {
  const { value: steps = {}, set } = useField<Steps>('steps');
  const names = Object.keys(steps);
  if (names.length > maxStepsInForm) return <YamlField at="steps" label="Steps" />;
  const last = names.at(-1);
  const insertion = { parent: '', after: last ? { from: last, output: 'success' } : undefined };
  return (
    <>
      {Object.entries(steps).map(([name, step]) => (
        <FieldScope key={name} at={['steps', name]}>
          <Entry removeLabel={`Remove the step ${name}`} onRemove={() => set(removeSteps({ steps }, [name]).steps)}>
            <h3 className="line">
              {name} <Badge>{stepLabel(step)}</Badge>
            </h3>
            <StepFields step={step} hasOthers={names.length > 1} />
          </Entry>
        </FieldScope>
      ))}
      <div className="row">
        {addableKinds.map(({ label, stem, initial }) => (
          <Button key={label} icon={Plus} onClick={() => set(addStep({ steps }, stem, initial, insertion)[0].steps)}>
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}

/** The Steps section of a job's form. `job` is set for an existing job, and adds a link to its canvas. */
export const StepsSection = ({ job }: { job?: string }) => (
  <Section title="Steps" about="What a run does. Waits, branches, loops and error paths are drawn on the canvas.">
    <StepsFields />
    {job && (
      <p>
        <CanvasLink name={job}>Edit these steps on the canvas</CanvasLink>
      </p>
    )}
  </Section>
);
