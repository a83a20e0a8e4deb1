import { useContext } from 'react';
import { parseJson } from '../../../core/json.ts';
import { Checkbox, ParsedField, SelectField, TextField } from '../forms/fields.tsx';
import { useField } from '../forms/form-state.tsx';
import { constantLabel, OverridesContext, overrideAt, type WidgetProps } from './overrides.ts';

/** Picks the widget props that the inputs in `forms/fields.tsx` accept. */
export const inputProps = ({ at, label, hint, placeholder, required }: WidgetProps) => ({
  at,
  label,
  hint,
  placeholder,
  required,
});

export function StringField(props: WidgetProps) {
  // A single-line input would strip the line breaks of a multi-line value.
  const lines = useField<string>(props.at).value?.split('\n').length ?? 1;
  // Free text, such as a prefix, may need its spaces. Text with a set format, such as a name, does not.
  const keepSpaces = !(props.node.kind === 'text' && props.node.hasFormat);
  return (
    <TextField
      {...inputProps(props)}
      full
      keepSpaces={keepSpaces}
      lines={lines > 1 ? Math.min(lines, 12) : undefined}
    />
  );
}

export const DurationField = (props: WidgetProps) => (
  <TextField {...inputProps(props)} placeholder={props.placeholder ?? 'Such as 30s, 5m or 2h'} />
);

const optionalNumber = { write: String, read: (text: string) => (text === '' ? undefined : Number(text)) };

export function NumericField(props: WidgetProps<'number'>) {
  const { min, max, isWhole } = props.node;
  // A list element cannot be undefined, so an empty input reads as zero.
  const format = typeof props.at === 'number' ? { write: String, read: Number } : optionalNumber;
  return (
    <ParsedField {...inputProps(props)} type="number" min={min} max={max} step={isWhole ? 1 : 'any'} {...{ format }} />
  );
}

export function BooleanField({ at, label, hint, required, node, schemaPath }: WidgetProps) {
  const defaultValue = Boolean(overrideAt(useContext(OverridesContext), schemaPath).defaultValue ?? node.defaultValue);
  const { value = defaultValue, set, error } = useField<boolean>(at);
  return (
    <Checkbox
      {...{ label, hint, error }}
      checked={value}
      onChange={(isChecked) => set(isChecked === defaultValue && !required ? undefined : isChecked)}
    />
  );
}

/** Whether a half-width dropdown would truncate any of these options. */
export const needsFullWidth = (texts: string[]) => texts.some((text) => text.length > 20);

export function EnumField({ at, label, hint, required, node, schemaPath }: WidgetProps<'choice'>) {
  const override = overrideAt(useContext(OverridesContext), schemaPath);
  const defaultValue = node.values.find((value) => value === (override.defaultValue ?? node.defaultValue));
  const unset =
    override.options?.unset ??
    (defaultValue === undefined ? 'Default' : `${constantLabel(defaultValue, override)} (default)`);
  const options = node.values.map((value) => [value, constantLabel(value, override)] as const);
  return (
    <SelectField
      {...{ at, label, hint, options }}
      full={needsFullWidth([unset, ...options.map(([, text]) => text)])}
      unset={required ? undefined : unset}
    />
  );
}

function readJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** Any JSON value. A string is quoted only if it would otherwise parse as JSON. */
export const jsonFormat = {
  read: readJson,
  write: (value: unknown) =>
    typeof value === 'string' && readJson(value) === value ? value : JSON.stringify(value, undefined, 2),
};

export function JsonField(props: WidgetProps) {
  const { value } = useField(props.at);
  const lines = value === undefined ? 1 : Math.min(jsonFormat.write(value).split('\n').length, 12);
  return (
    <ParsedField
      {...inputProps(props)}
      placeholder={value === null ? 'null' : (props.placeholder ?? 'Text, a number or JSON')}
      {...{ lines }}
      full
      className="mono"
      format={jsonFormat}
    />
  );
}
