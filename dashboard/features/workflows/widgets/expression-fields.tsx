import { type ReactNode, useContext } from 'react';
import type { Formula } from '../../../../core/model/variables.ts';
import { anyVariable } from '../../../../core/model/variables.ts';
import type { Path } from '../../../api/errors.ts';
import { useFullList } from '../../../api/queries.ts';
import { ExpressionEditor } from '../../../ui/editor/expression-editor.tsx';
import { useParsedText } from '../../../ui/forms/fields.tsx';
import { type FieldKey, useField } from '../../../ui/forms/form-state.tsx';
import { jsonFormat } from '../../../ui/schema-form/scalar-fields.tsx';
import { StepContext } from './step-context.ts';

interface Props {
  at: FieldKey;
  label: string;
  hint?: ReactNode;
  placeholder?: string;
  required?: boolean;
}

function useScope(path: Path) {
  const known = useContext(StepContext).variablesAt(path);
  const { [anyVariable]: isOpen, ...variables } = Object.fromEntries(known ?? []);
  return { variables, isOpen: Boolean(isOpen) || !known };
}

const expressionField =
  (options: { template?: boolean; expected?: 'boolean' }) =>
  ({ at, label, hint, placeholder, required }: Props) => {
    const { sampleAt, readOnly } = useContext(StepContext);
    const { value = '', set, error, path } = useField<Formula>(at);
    return (
      <ExpressionEditor
        {...{ label, hint, placeholder, error, readOnly, ...options }}
        value={String(value)}
        onChange={(text) => set(text || required ? text : undefined)}
        scope={useScope(path)}
        sample={sampleAt(path)}
      />
    );
  };

export const FormulaField = expressionField({});
export const ConditionField = expressionField({ expected: 'boolean' });
/** Edits a template: plain text with `${…}` placeholders. */
export const TemplateField = expressionField({ template: true });

/** Edits JSON whose strings are templates. They are checked with the job, since JSON's escapes are not part of them. */
export function JsonTemplateField({ at, label, hint, placeholder }: Props) {
  const { readOnly } = useContext(StepContext);
  const { path, errors } = useField(at);
  const { text, setText } = useParsedText(at, jsonFormat);
  return (
    <ExpressionEditor
      {...{ label, hint, placeholder, readOnly }}
      template
      value={text}
      onChange={setText}
      scope={useScope(path)}
      errors={errors.map(({ message }) => ({ message }))}
    />
  );
}

/** Edits a condition on the rows of the dataset that the sibling field `dataset` names. */
export function RowFilterField({ at, label, placeholder }: Props) {
  const { readOnly } = useContext(StepContext);
  const { value = '', set, error, path } = useField<string>(at);
  const { value: dataset } = useField<string>('dataset');
  const columns = useFullList('GET /datasets').data?.find(({ name }) => name === dataset)?.columns;
  const { variables, isOpen } = useScope(path);
  return (
    <ExpressionEditor
      {...{ label, placeholder, value, error, readOnly }}
      scope={{ columns, variables, isOpen }}
      // Until the dataset exists, any name may be one of its columns.
      errors={columns ? undefined : []}
      expected="boolean"
      onChange={(text) => set(text || undefined)}
    />
  );
}
