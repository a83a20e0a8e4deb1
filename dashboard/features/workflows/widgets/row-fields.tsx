import type { StepOf } from '../../../../core/model/step.ts';
import { CheckField, LabelledField, TextField } from '../../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../../ui/forms/form-state.tsx';
import { Entries } from '../../../ui/schema-form/collection-fields.tsx';
import { FieldGroup, OwnErrors } from '../../../ui/schema-form/object-field.tsx';
import type { WidgetProps } from '../../../ui/schema-form/overrides.ts';
import { ConditionField, FormulaField } from './expression-fields.tsx';
import { useCommittedText } from './use-committed-text.ts';

type Case = StepOf<'branch'>['conditions'][number];
type Assignment = StepOf<'expression'>['assignments'][number];

function TagField({ taken }: { taken: string[] }) {
  const { value = '', set, error } = useField<string>('tag');
  function validate(tag: string) {
    if (!/^[^.]{1,80}$/.test(tag)) return 'A tag has 1 to 80 characters and no ".".';
    return [...taken, 'success', 'error'].includes(tag) ? `There is already an output named "${tag}".` : undefined;
  }
  const { input, problem } = useCommittedText(value, validate, set);
  return (
    <LabelledField label="Tag" full error={problem ?? error}>
      {(control) => <input {...control} {...input} />}
    </LabelledField>
  );
}

export function CasesField(props: WidgetProps) {
  const { value: cases = [], set } = useField<Case[]>(props.at);
  const tags = cases.map(({ tag }) => tag);
  let number = cases.length + 1;
  while (tags.includes(`Case ${number}`)) number++;
  const blank = { tag: `Case ${number}`, when: '' };
  const isCatchAll = (each: Case | undefined) => String(each?.when).trim().toLowerCase() === 'true';
  // A new case goes before a final case whose condition is `true`, because no case after that one is ever reached.
  const onChange = (next: Case[]) =>
    set(next.at(-1) === blank && isCatchAll(cases.at(-1)) ? cases.toSpliced(-1, 0, blank) : next);
  return (
    <FieldGroup
      label="Cases"
      hint="The first true case is taken. If none is true, the step fails, so end with true for “otherwise”."
    >
      <FieldScope at={props.at}>
        <OwnErrors />
        <Entries items={cases} noun="case" max={100} {...{ blank, onChange }}>
          {(row) => (
            <FieldScope at={row} keepEmpty>
              <TagField taken={tags} />
              <ConditionField {...props} at="when" label="When" placeholder="amount > 1000" required />
            </FieldScope>
          )}
        </Entries>
      </FieldScope>
    </FieldGroup>
  );
}

export function AssignmentsField(props: WidgetProps) {
  const { value: rows = [], set } = useField<Assignment[]>(props.at);
  return (
    <FieldGroup
      label="Assignments"
      hint="They run in order, and each can use those above it. If one fails, none applies."
    >
      <FieldScope at={props.at}>
        <OwnErrors />
        <Entries items={rows} noun="assignment" max={200} blank={{ variable: '', value: '' }} onChange={set}>
          {(row) => (
            <FieldScope at={row} keepEmpty>
              <CheckField at="enabled" label="On" defaultValue />
              <div className={rows[row]!.enabled === false ? 'contents switched-off' : 'contents'}>
                <TextField at="variable" label="Variable" required full className="mono" />
                {rows[row]!.enabled === false ? (
                  <TextField at="value" label="Value" required keepSpaces full className="mono" />
                ) : (
                  <FormulaField {...props} at="value" label="Value" required />
                )}
              </div>
            </FieldScope>
          )}
        </Entries>
      </FieldScope>
    </FieldGroup>
  );
}
