import { effectiveMode } from '../../../core/model/load-rules.ts';
import type { ImportStep } from '../../../core/workflow/steps/import.ts';
import { Choices, Fields, labelOptions } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { Section } from '../../ui/forms/page-form.tsx';

export const addingMode = 'add-new-and-replace-modified';

const answers = labelOptions({ add: 'Add to the rows', replace: 'Replace the rows' });

/** Asks the one question about an import step's process mode that decides whether the dataset's present rows stay. */
export function LaterFiles({ dataset }: { dataset: string }) {
  const { value: rules, set } = useField<ImportStep>();
  if (rules?.type !== 'import' || rules.dataset !== dataset) return null;
  const replaces = effectiveMode(rules) === 'drop-and-replace';
  return (
    <Section
      title="Later files"
      about={`${dataset} was uploaded by hand, so the job needs a place to find later files. Put them in the inbox below, or choose a connection.`}
    >
      <Fields>
        <Choices
          label="Do later files add or replace?"
          options={answers}
          chosen={[replaces ? 'replace' : 'add']}
          onChange={([answer]) => set({ ...rules, mode: answer === 'add' ? addingMode : 'drop-and-replace' })}
        />
        <p className="field-hint full">
          {replaces
            ? `The rows that ${dataset} has now are removed by the first run. After each run it holds only the rows of the files that the path matches.`
            : `The rows that ${dataset} has now stay, and each new file adds its own. A file that comes again under the same name replaces its own earlier rows.`}
        </p>
      </Fields>
    </Section>
  );
}
