import { X } from 'lucide-react';
import type { Job } from '../../../../core/model/job.ts';
import { IconButton } from '../../../ui/button.tsx';
import { CheckField, Fields, Select, TextField } from '../../../ui/forms/fields.tsx';
import { useField } from '../../../ui/forms/form-state.tsx';
import { EnvironmentAndPreferences } from '../../jobs/preference-fields.tsx';
import type { Commands } from '../canvas/commands.ts';
import { childId, isLoop, isWithin, nameFromId, parentId, stepAt, stepsIn, walkSteps } from '../model/step-tree.ts';
import {
  afterEntryParser,
  branchTags,
  downstreamIds,
  isLostInput,
  type StepOutput,
  toAfterEntry,
  withInput,
} from '../model/wires.ts';

const describeOutput = ({ from, output }: StepOutput) =>
  `${nameFromId(from)} ${{ success: 'succeeds', error: 'fails' }[output] ?? `takes ${output}`}`;

function describeEntry(entry: string) {
  const [from = '', output = ''] = entry.split('.');
  return isLostInput(entry) ? `${describeOutput({ from, output })} (removed)` : entry;
}

/** Edits a step's incoming wires as a list, as an alternative to drawing them. */
function InputsField({ job, id }: { job: Job; id: string }) {
  const { value: entries = [], set, errors } = useField<string[]>('after');
  const parent = parentId(id);
  const steps = stepsIn(job, parent);
  const outputs = entries.map(afterEntryParser(steps, parent));
  const [taken, later] = [outputs.map((stepOutput) => stepOutput && toAfterEntry(stepOutput)), downstreamIds(job, id)];
  const options = Object.entries(steps)
    .filter(([name]) => !later.has(childId(parent, name)))
    .flatMap(([name, step]) =>
      [...branchTags(step), 'success', 'error'].map((output) => ({ from: childId(parent, name), output })),
    )
    .map((stepOutput) => [toAfterEntry(stepOutput), describeOutput(stepOutput)] as const)
    .filter(([entry]) => !taken.includes(entry));
  return (
    <fieldset className="field full inputs">
      <legend>Runs after</legend>
      {entries.length === 0 && (
        <p className="muted">Nothing: it starts with {parent ? 'each iteration of its loop' : 'the run'}.</p>
      )}
      <ul>
        {[...entries.keys()].map((at) => {
          const text = outputs[at] ? describeOutput(outputs[at]) : describeEntry(entries[at]!);
          return (
            <li key={at} className="line">
              <span className="grow clip">{text}</span>
              <IconButton
                icon={X}
                label={`Remove the input ${text}`}
                onClick={() => set(entries.length > 1 ? entries.toSpliced(at, 1) : undefined)}
              />
            </li>
          );
        })}
      </ul>
      {errors.map(({ message }) => (
        <p key={message} className="field-error">
          {message}
        </p>
      ))}
      {options.length > 0 && (
        <Select<string>
          label="Add an input"
          options={options}
          value={undefined}
          onChange={(entry) => set(withInput(entries, entry))}
        />
      )}
    </fieldset>
  );
}

export const FailureFields = () => (
  <>
    <CheckField at="ignoreError" label="Continue on error" />
    <CheckField at="skip" label="Skip this step" hint="The steps after it go on." />
  </>
);

/** The Execution tab: the settings that every step has, such as its inputs and error handling. */
export function Execution({ job, id, commands }: { job: Job; id: string; commands: Commands }) {
  const loops = [...walkSteps(job.steps)].filter(([each, step]) => isLoop(step) && !isWithin(each, id));
  return (
    <Fields>
      <InputsField {...{ job, id }} />
      {loops.length > 0 && (
        <Select
          label="Inside the loop"
          full
          options={[['', 'None'], ...loops.map(([each]) => [each, each] as const)]}
          value={parentId(id)}
          onChange={commands.moveInto}
        />
      )}
      <FailureFields />
      <TextField
        at="description"
        label={stepAt(job, id)!.type === 'import' ? 'Dataset description' : 'Description'}
        lines={2}
        full
      />
      <hr />
      <div className="full">
        <h3>Preferences</h3>
        <p className="field-hint">The job's own preferences override these.</p>
      </div>
      <EnvironmentAndPreferences isForStep />
    </Fields>
  );
}
