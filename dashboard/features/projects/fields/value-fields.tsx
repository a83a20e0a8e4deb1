import {
  Checkbox,
  Choices,
  integerListFormat,
  labelOptions,
  ParsedField,
  TextField,
} from '../../../ui/forms/fields.tsx';
import { useField } from '../../../ui/forms/form-state.tsx';
import { Entries } from '../../../ui/schema-form/collection-fields.tsx';
import type { WidgetProps } from '../../../ui/schema-form/overrides.ts';
import { inputProps } from '../../../ui/schema-form/scalar-fields.tsx';
import { pluralize } from '../../../ui/text/numbers.ts';
import { useStep } from './step-context.ts';

export const DescriptionField = (props: WidgetProps) => <TextField {...inputProps(props)} full lines={2} />;

/** A cell value, which the step converts to its column's type. A value of only spaces gets a hint with their count. */
export function CellField(props: WidgetProps) {
  const text = String(useField(props.at).value);
  return (
    <TextField
      {...inputProps(props)}
      keepSpaces
      hint={/^ +$/.test(text) ? pluralize(text.length, 'space') : props.hint}
    />
  );
}

export function NullableCellField(props: WidgetProps) {
  const { value, set, error } = useField<unknown>(props.at);
  const { step } = useStep();
  const isNull = value === null;
  return (
    <>
      {!isNull && <CellField {...props} />}
      {(isNull || step.type !== 'replace' || step.match === 'cell') && (
        <Checkbox
          label={`${props.label} null`}
          error={isNull ? error : undefined}
          checked={isNull}
          onChange={(isChecked) => set(isChecked ? null : '')}
        />
      )}
    </>
  );
}

const oneFormatPerLine = {
  write: (formats: string | string[]) => [formats].flat().join('\n'),
  read(text: string) {
    const formats = text.split('\n').filter((line) => line.trim() !== '');
    return formats.length > 1 ? formats : formats[0];
  },
};

export function FormatsField(props: WidgetProps) {
  const isWriting = useStep().step.to === 'text';
  return (
    <ParsedField
      {...inputProps(props)}
      full
      lines={isWriting ? 1 : 2}
      className="mono"
      format={oneFormatPerLine}
      placeholder={isWriting ? '#,##0.00' : 'dd/MM/yyyy'}
      hint={
        isWriting
          ? 'How numbers or dates are to be written.'
          : 'How the text is written, unless it is ISO. Give several, one a line, to try each.'
      }
    />
  );
}

export const LengthsField = (props: WidgetProps) => (
  <ParsedField
    {...inputProps(props)}
    full
    format={integerListFormat}
    hint="Characters in each part but the last, as in 2, 3."
  />
);

export function IntoField({ at }: WidgetProps) {
  const { value, set, errors } = useField<string[] | 'rows'>(at);
  return (
    <>
      <Choices
        label="Into"
        options={labelOptions({ columns: 'Columns', rows: 'Rows' })}
        chosen={[value === 'rows' ? 'rows' : 'columns']}
        error={errors.find(({ keys }) => keys.length === 0)?.message}
        onChange={([chosen]) => set(chosen === 'rows' ? 'rows' : ['part_1', 'part_2'])}
      />
      {Array.isArray(value) && (
        <Entries items={value} noun="part" blank={`part_${value.length + 1}`} onChange={set}>
          {(index) => <TextField at={[at, index].flat()} label={`Name of part ${index + 1}`} required full />}
        </Entries>
      )}
    </>
  );
}
