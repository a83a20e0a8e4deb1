import {
  type ClipboardEvent,
  type ComponentProps,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { secretMask } from '../../../core/model/secret-mask.ts';
import { joinList, splitList } from '../text/lists.ts';
import { FieldError } from './field-error.tsx';
import { type FieldKey, useField } from './form-state.tsx';

interface LabelProps {
  label: string;
  hint?: ReactNode;
  /** Spans the whole width of the form. */
  full?: boolean;
  /** Spans two columns of the form. */
  wide?: boolean;
}
/** `at` is the key or path of the field's value in the JSON document that the enclosing form edits. */
export type FieldProps = LabelProps & { at: FieldKey };

interface ControlProps {
  id: string;
  'aria-invalid'?: boolean;
  'aria-describedby'?: string;
}

export function LabelledField({
  label,
  hint,
  full,
  wide,
  error,
  laterErrors,
  children,
}: LabelProps & { error?: string; laterErrors?: string[]; children(props: ControlProps): ReactNode }) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={`field ${full ? 'full' : wide ? 'span-2' : ''}`}>
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-invalid': error ? true : undefined, 'aria-describedby': note ? `${id}-note` : undefined })}
      {error && <FieldError id={`${id}-note`} label={label} message={error} laterErrors={laterErrors} />}
      {!error && hint && (
        <p id={`${id}-note`} className="field-hint">
          {hint}
        </p>
      )}
    </div>
  );
}

type InputProps = Pick<
  ComponentProps<'input'>,
  'type' | 'placeholder' | 'required' | 'className' | 'min' | 'max' | 'step' | 'autoComplete' | 'onPaste'
> & { suggestions?: string[] };

interface TextFormat<Value> {
  write(value: Value): string;
  read(text: string): Value | undefined;
  isList?: boolean;
}

/** An input turns pasted line breaks into spaces, which would make one item of a whole column. */
function pasteList(event: ClipboardEvent<HTMLInputElement>) {
  const [input, text] = [event.currentTarget, event.clipboardData.getData('text/plain')];
  if (!/[\t\n\r]/.test(text)) return;
  event.preventDefault();
  const items = text.split(/[\t\n\r]/).flatMap((item) => item.trim() || []);
  input.setRangeText(items.join(', '), input.selectionStart!, input.selectionEnd!, 'end');
  input.dispatchEvent(new Event('input', { bubbles: true }));
}

/** The text of a field whose value `format` prints and parses. What the user types is not reformatted. */
export function useParsedText<Value>(at: FieldKey, format: TextFormat<Value>, isRequired = false) {
  const { value, set, error, errors } = useField<Value>(at);
  const [typedText, setTyped] = useState<string>();
  // An empty required field stays in the document, because forms choose their layout by which keys are present.
  const read = (text: string) => (text === '' && !isRequired ? undefined : format.read(text));
  const isCurrent = typedText !== undefined && JSON.stringify(read(typedText)) === JSON.stringify(value);
  function setText(text: string) {
    setTyped(text);
    set(read(text));
  }
  const text = isCurrent ? typedText : value == null ? '' : format.write(value);
  return { text, setText, error, laterErrors: errors.slice(1).map(({ message }) => message) };
}

/** A text input for a value that `format` prints and parses. */
export function ParsedField<Value>({
  at,
  label,
  hint,
  full,
  wide,
  suggestions,
  format,
  lines,
  ...input
}: FieldProps & InputProps & { format: TextFormat<Value>; lines?: number }) {
  const { text, setText, error, laterErrors } = useParsedText(at, format, input.required);
  const inputState = {
    value: text,
    spellCheck: false,
    // The mask of a saved secret stays selected, so that typing replaces it and is never added to it.
    onSelect({ currentTarget }: { currentTarget: { select(): void } }) {
      if (text === secretMask) currentTarget.select();
    },
    onChange: ({ target }: { target: { value: string } }) => setText(target.value),
  };
  return (
    <LabelledField {...{ label, hint, full, wide, error, laterErrors }}>
      {(control) =>
        lines ? (
          <textarea
            {...control}
            {...inputState}
            rows={lines}
            placeholder={input.placeholder}
            className={input.className}
          />
        ) : (
          <>
            <input
              autoComplete="off"
              onPaste={format.isList ? pasteList : undefined}
              {...control}
              {...input}
              {...inputState}
              list={suggestions && `${control.id}-list`}
            />
            {suggestions && (
              <datalist id={`${control.id}-list`}>
                {suggestions.map((each) => (
                  <option key={each} value={each} />
                ))}
              </datalist>
            )}
          </>
        )
      }
    </LabelledField>
  );
}

const textFormat: TextFormat<string> = { write: String, read: String };
const trimmedFormat: TextFormat<string> = { write: String, read: (text) => text.trim() };
const numberFormat: TextFormat<number> = { write: String, read: Number };
const commaListFormat: TextFormat<string[]> = {
  isList: true,
  write: (items) => joinList([items].flat().map(String)),
  read(text) {
    const items = splitList(text);
    return items.length > 0 ? items : undefined;
  },
};
export const integerListFormat: TextFormat<number[]> = {
  write: (numbers) => numbers.join(', '),
  read: (text) => text.match(/\d+/g)?.map(Number),
};
const localTimeFormat: TextFormat<string> = {
  write: (instant) =>
    new Date(Date.parse(instant) - new Date(instant).getTimezoneOffset() * 60_000).toISOString().slice(0, 16),
  read: (text) => new Date(text).toJSON() ?? undefined,
};

/** Spaces around one line of text are dropped, since a paste often brings them and nobody can see them. */
export const TextField = ({
  keepSpaces,
  ...props
}: FieldProps & InputProps & { lines?: number; keepSpaces?: boolean }) => (
  <ParsedField {...props} format={keepSpaces || props.lines ? textFormat : trimmedFormat} />
);
export const NumberField = (props: FieldProps & InputProps) => (
  <ParsedField type="number" {...props} format={numberFormat} />
);
export const CommaListField = (props: FieldProps & InputProps) => <ParsedField {...props} format={commaListFormat} />;
export const InstantField = (props: FieldProps) => (
  <ParsedField type="datetime-local" {...props} format={localTimeFormat} />
);
/** An input that CSS masks. With a real password input, the browser would offer to save the secret as a login. */
export const SecretField = (props: FieldProps & InputProps) => <TextField className="secret" keepSpaces {...props} />;

export const ZoneField = (props: FieldProps & InputProps) => (
  <TextField suggestions={['UTC', ...Intl.supportedValuesOf('timeZone')]} {...props} />
);

export type Options<Value> = (readonly [value: Value, label: string])[];

export const labelOptions = <Value extends string>(labels: Record<Value, string>) =>
  Object.entries(labels) as [Value, string][];
export const toOptions = (names: readonly string[]): Options<string> => names.map((name) => [name, name]);

interface SelectProps<Value> extends LabelProps {
  options: Options<Value | undefined>;
  value: Value | undefined;
  error?: string;
  onChange(value: Value): void;
}

/** A dropdown. An unlisted `value` is added to the options, so that opening a form never changes the form's data. */
export function Select<Value>({ options, value, onChange, ...labelProps }: SelectProps<Value>) {
  const getKey = (each: unknown) => JSON.stringify(each) ?? '';
  const isListed = options.some(([each]) => getKey(each) === getKey(value));
  const all: typeof options = isListed
    ? options
    : [[value, value === undefined ? 'Choose…' : typeof value === 'string' ? value : getKey(value)], ...options];
  return (
    <LabelledField {...labelProps}>
      {(control) => (
        <select
          {...control}
          value={getKey(value)}
          onChange={({ target }) => onChange(all[target.selectedIndex]![0] as Value)}
        >
          {all.map(([each, label]) => (
            <option key={getKey(each)} value={getKey(each)}>
              {label}
            </option>
          ))}
        </select>
      )}
    </LabelledField>
  );
}

/** `unset` is the label of an extra option that removes the field from the document. */
export function SelectField<Value>({
  at,
  options,
  unset,
  ...labelProps
}: FieldProps & { options: Options<Value>; unset?: string }) {
  const { value, set, error } = useField<Value>(at);
  return (
    <Select
      {...labelProps}
      {...{ value, error }}
      onChange={set}
      options={unset ? [[undefined, unset], ...options] : options}
    />
  );
}

export function CheckField({ at, label, hint, defaultValue = false }: FieldProps & { defaultValue?: boolean }) {
  const { value = defaultValue, set, error } = useField<boolean>(at);
  return (
    <Checkbox
      {...{ label, hint, error }}
      checked={value}
      onChange={(isChecked) => set(isChecked === defaultValue ? undefined : isChecked)}
    />
  );
}

export function Checkbox({
  label,
  hint,
  error,
  checked,
  onChange,
}: LabelProps & { error?: string; checked: boolean; onChange(isChecked: boolean): void }) {
  return (
    <div className="check full">
      <LabelledField {...{ label, hint, error }}>
        {(control) => (
          <input type="checkbox" {...control} checked={checked} onChange={({ target }) => onChange(target.checked)} />
        )}
      </LabelledField>
    </div>
  );
}

interface ChoicesProps<Value> {
  label: string;
  options: Options<Value>;
  chosen: Value[];
  multiple?: boolean;
  error?: string;
  onChange(chosen: Value[]): void;
}

/** A segmented control: radio buttons side by side, or checkboxes with `multiple`. */
export function Choices<Value extends string>({
  label,
  options,
  chosen,
  multiple,
  error,
  onChange,
}: ChoicesProps<Value>) {
  const group = useId();
  const toggled = (value: Value) =>
    options.map(([each]) => each).filter((each) => (each === value) !== chosen.includes(each));
  return (
    <fieldset className="field full">
      <legend>{label}</legend>
      <div className="choices">
        {options.map(([value, text]) => (
          <label key={value}>
            <input
              type={multiple ? 'checkbox' : 'radio'}
              name={group}
              checked={chosen.includes(value)}
              onChange={() => onChange(multiple ? toggled(value) : [value])}
            />
            {text}
          </label>
        ))}
      </div>
      {error && <FieldError label={label} message={error} />}
    </fieldset>
  );
}

export const Fields = ({ children }: { children: ReactNode }) => <div className="fields">{children}</div>;

interface CollapsibleProps {
  label: string;
  /** True expands the section. A change to false does not collapse it, since the user may be editing a field inside. */
  open?: boolean;
  className?: string;
  children: ReactNode;
}

/** A collapsed group of fields. It expands by itself when one of them has an error. */
export function Collapsible({ label, open, className = '', children }: CollapsibleProps) {
  const details = useRef<HTMLDetailsElement>(null);
  const { error } = useField();
  useLayoutEffect(() => {
    if (open || (error && details.current!.querySelector('[aria-invalid]'))) details.current!.open = true;
  }, [open, error]);
  return (
    <details ref={details} className={`collapsible full ${className}`}>
      <summary>{label}</summary>
      <Fields>{children}</Fields>
    </details>
  );
}
