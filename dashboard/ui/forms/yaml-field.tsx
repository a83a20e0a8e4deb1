import { CatchBoundary } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import YAML from 'yaml';
import { parseYaml } from '../../../core/definitions/yaml-document.ts';
import { describeIssue } from '../../../core/fault.ts';
import { useHasPendingText, usePendingText } from '../editor/pending-text.ts';
import { Notice } from '../feedback.tsx';
import { Choices, type FieldProps, LabelledField, labelOptions } from './fields.tsx';
import { useField } from './form-state.tsx';

const write = (value: unknown) =>
  value === undefined ? '' : YAML.stringify(value, { aliasDuplicateObjects: false, lineWidth: 0 });

function read(text: string): { value?: object; error?: string } {
  try {
    const value = parseYaml(text) ?? undefined;
    return value === undefined || typeof value === 'object'
      ? { value }
      : { error: 'Write fields as name: value, one a line.' };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** Edits a value as YAML. While the text is invalid, the last valid value is kept and the form cannot be submitted. */
export function YamlField({ at, placeholder, ...labelProps }: FieldProps & { placeholder?: string }) {
  const {
    value,
    set,
    errors: [issue],
  } = useField<object>(at);
  const error = issue && describeIssue({ path: issue.keys, message: issue.message });
  const [typed, setTyped] = useState<{ text: string; parsed: string; error?: string }>();
  const current = typed?.parsed === JSON.stringify(value ?? {}) ? typed : { text: write(value), error: undefined };
  usePendingText(current.error !== undefined, () => current.error);
  return (
    <LabelledField {...labelProps} full error={current.error ?? error}>
      {(control) => (
        <textarea
          {...control}
          ref={(box) => box?.setCustomValidity(current.error ?? '')}
          className="mono"
          spellCheck={false}
          placeholder={placeholder}
          rows={Math.min(30, Math.max(3, current.text.split('\n').length))}
          value={current.text}
          onChange={({ target: { value: text } }) => {
            const found = read(text);
            setTyped({ text, parsed: JSON.stringify((found.error ? value : found.value) ?? {}), error: found.error });
            if (!found.error) set(found.value);
          }}
        />
      )}
    </LabelledField>
  );
}

export const FormCrashNotice = () => (
  <Notice tone="warn">The form cannot show this definition. Edit it as YAML.</Notice>
);

/** Lets the user switch between a form and its document as YAML, where every field of the API is available. */
export function FormOrYaml({ at = [], children }: { at?: FieldProps['at']; children: ReactNode }) {
  const [mode, setMode] = useState('form');
  const hasUnreadText = useHasPendingText();
  const modes = labelOptions({ form: 'Form', yaml: 'YAML' });
  return (
    <>
      <div className="mode-switch">
        <Choices
          label="Edit as"
          options={modes}
          chosen={[mode]}
          onChange={([chosen]) => (!hasUnreadText || confirm('Drop the YAML that cannot be read?')) && setMode(chosen!)}
        />
      </div>
      {mode === 'yaml' ? (
        <YamlField at={at} label="Definition" />
      ) : (
        <CatchBoundary getResetKey={() => mode} errorComponent={FormCrashNotice}>
          {children}
        </CatchBoundary>
      )}
    </>
  );
}
