import { Plus } from 'lucide-react';
import type { Step, Steps } from '../../core/model/step.ts';
import { Scope, useField } from '../forms/draft.tsx';
import { CheckField, More, TextField, WordsField } from '../forms/fields.tsx';
import { Entry } from '../forms/list-field.tsx';
import { YamlField } from '../forms/yaml-field.tsx';
import { inWords } from '../text/labels.ts';
import { Button } from '../ui/button.tsx';
import { Badge } from '../ui/state.tsx';
import { ImportFields } from './import-fields.tsx';
import { PublishFields } from './publish-fields.tsx';

const mostInForm = 20;

const starters: [label: string, name: string, step: Step][] = [
  ['Import', 'load', { type: 'import', dataset: '', from: { connection: 'inbox' } }],
  ['Publish', 'publish', { type: 'publish', project: '' }],
  [
    'Script',
    'script',
    { type: 'script', code: 'export default async ({ params, variables }) => {\n  return {};\n};\n' },
  ],
  ['Approval', 'approve', { type: 'wait', approval: true }],
  ['Call', 'call', { type: 'call', method: 'POST', url: 'https://' }],
];

function formOf(step: Step) {
  if (step.type === 'import' && !step.stream) return <ImportFields step={step} />;
  if (step.type === 'publish') return <PublishFields step={step} />;
  if (step.type !== 'script' || step.writes?.some((each) => typeof each !== 'string')) return undefined;
  return (
    <>
      <TextField at="code" label="Code" lines={10} className="mono" full />
      <WordsField at="reads" label="Datasets that it reads" placeholder="None" />
      <WordsField at="writes" label="Datasets that it writes" placeholder="None" />
      <WordsField at="hosts" label="Hosts that it may reach" placeholder="None" />
    </>
  );
}

function StepFields({ step, hasOthers }: { step: Step; hasOthers: boolean }) {
  const own = formOf(step);
  if (!own) return <YamlField at={[]} label="Step definition" />;
  return (
    <>
      {own}
      {hasOthers && (
        <More label={step.after ? `Runs after ${step.after.join(', ')}` : 'Runs at the start'}>
          <WordsField
            at="after"
            label="After"
            full
            hint="Steps, with commas between. load.error is the error output of load."
          />
          <CheckField at="ignoreError" label="Go on as if it succeeded when it fails" />
          <CheckField at="skip" label="Skip this step" />
        </More>
      )}
    </>
  );
}

function withoutStep(steps: Steps, gone: string): Steps {
  const rest = Object.entries(steps).filter(([name]) => name !== gone);
  return Object.fromEntries(
    rest.map(([name, step]) => {
      const after = [
        ...new Set(step.after?.flatMap((entry) => (entry.split('.')[0] === gone ? (steps[gone]!.after ?? []) : entry))),
      ];
      return [name, { ...step, after: after.length > 0 ? after : undefined }];
    }),
  );
}

export function StepsFields() {
  const { value: steps = {}, set } = useField<Steps>('steps');
  const names = Object.keys(steps);
  if (names.length > mostInForm) return <YamlField at="steps" label="Steps" />;
  function add(stem: string, step: Step) {
    let name = stem;
    for (let number = 2; names.includes(name); number++) name = `${stem} ${number}`;
    set({ ...steps, [name]: { ...step, after: names.length > 0 ? names.slice(-1) : undefined } });
  }
  return (
    <>
      {Object.entries(steps).map(([name, step]) => (
        <Scope key={name} at={['steps', name]}>
          <Entry removeLabel={`Remove the step ${name}`} onRemove={() => set(withoutStep(steps, name))}>
            <h3 className="line">
              {name} <Badge>{inWords(String(step.type))}</Badge>
            </h3>
            <StepFields step={step} hasOthers={names.length > 1} />
          </Entry>
        </Scope>
      ))}
      <div className="row">
        {starters.map(([label, name, step]) => (
          <Button key={label} icon={Plus} onClick={() => add(name, step)}>
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}
