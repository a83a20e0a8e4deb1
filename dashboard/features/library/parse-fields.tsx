import type { ParseOptions, ReadFormat } from '../../../core/model/parse-options.ts';
import {
  CheckField,
  CommaListField,
  integerListFormat,
  labelOptions,
  NumberField,
  type Options,
  ParsedField,
  SelectField,
  TextField,
  toOptions,
  ZoneField,
} from '../../ui/forms/fields.tsx';
import { FieldScope, useField } from '../../ui/forms/form-state.tsx';
import { ColumnOptions } from './column-options.tsx';

const formats: Record<ReadFormat, string> = {
  csv: 'Delimited text',
  'fixed-width': 'Fixed width',
  json: 'JSON',
  ndjson: 'JSON lines',
  xml: 'XML',
  xlsx: 'Workbook (Excel or ODS)',
  parquet: 'Parquet',
  arrow: 'Arrow',
  adobe: 'Adobe data feed',
};

export const separators = labelOptions({ ',': 'Comma', ';': 'Semicolon', '\t': 'Tab', '|': 'Pipe' });
const quotes = labelOptions({ '"': 'Double quote', "'": 'Single quote', '': 'None' });
const escapes = labelOptions({ '': 'A doubled quote', '\\': 'Backslash' });
const decimalMarks = labelOptions({ '.': 'Point', ',': 'Comma' });
const mergedCellOptions = labelOptions({ repeat: 'Value in each cell', first: 'Value in the first cell' });
const encodings = ['utf-8', 'windows-1252', 'iso-8859-15', 'utf-16le', 'utf-16be', 'shift_jis', 'gb18030'];

/** Chooses among a workbook's sheets. `guess` is the one that is read unless another is chosen. */
export const SheetField = ({ sheets, guess }: { sheets: string[]; guess?: ParseOptions['sheet'] }) => (
  <SelectField
    at={['parse', 'sheet']}
    label="Sheet"
    hint={`The workbook has ${sheets.length} sheets, and one is read.`}
    options={toOptions(sheets)}
    unset={guess === undefined ? 'Detect' : `${guess} (detected)`}
  />
);

interface Props {
  guesses?: ParseOptions;
  /** Set if the form shows a `SheetField`, so that the sheet's name need not be typed. */
  hasSheetList?: boolean;
}

/** Edits `parse`. An empty field shows the detected value as its placeholder. */
export function ParseFields({ guesses = {}, hasSheetList }: Props) {
  const format = useField<ReadFormat>(['parse', 'format']).value ?? guesses.format;
  const formatIsOneOf = (...some: ReadFormat[]) => format === undefined || some.includes(format);
  const choice = (at: keyof ParseOptions, label: string, options: Options<string>) => {
    const guess = options.find(([value]) => value === guesses[at])?.[1] ?? guesses[at];
    return <SelectField at={at} label={label} options={options} unset={guess ? `${guess} (detected)` : 'Detect'} />;
  };
  const guessed = (at: keyof ParseOptions, otherwise = 'Detect') => ({
    at,
    placeholder: guesses[at] === undefined ? otherwise : `${guesses[at]} (detected)`,
  });
  return (
    <FieldScope at="parse">
      {choice('format', 'Format', labelOptions(formats))}
      {formatIsOneOf('csv', 'fixed-width', 'json', 'ndjson', 'xml', 'adobe') && (
        <TextField at="encoding" label="Encoding" placeholder={guesses.encoding ?? 'utf-8'} suggestions={encodings} />
      )}
      {formatIsOneOf('csv') && choice('separator', 'Separator', separators)}
      {formatIsOneOf('csv') && choice('quote', 'Quote', quotes)}
      {formatIsOneOf('csv') && choice('escape', 'Escape', escapes)}
      {formatIsOneOf('xlsx') && (
        <>
          {!hasSheetList && <TextField {...guessed('sheet')} label="Sheet" />}
          <TextField {...guessed('sheetTable')} label="Table on the sheet" suggestions={['first', 'all']} />
          <SelectField
            at="mergedCells"
            label="Merged cells"
            options={mergedCellOptions}
            unset="Default: in each cell"
          />
        </>
      )}
      {formatIsOneOf('json', 'xml') && <TextField {...guessed('recordPath')} label="Record path" />}
      {format === 'fixed-width' && <ParsedField {...guessed('widths')} label="Widths" format={integerListFormat} />}
      {format === 'adobe' && <TextField at="lookup" label="Lookup table" placeholder={guesses.lookup ?? 'The hits'} />}
      {formatIsOneOf('csv', 'fixed-width', 'xlsx') && (
        <>
          <NumberField {...guessed('skipLines')} label="Lines to skip" min={0} />
          <NumberField {...guessed('headerRows')} label="Header rows" min={0} />
        </>
      )}
      {format !== 'parquet' && format !== 'arrow' && (
        <>
          {choice('decimalMark', 'Decimal mark', decimalMarks)}
          <TextField
            {...guessed('dateFormat')}
            label="Date format"
            suggestions={['dd/MM/yyyy', 'MM/dd/yyyy', 'yyyy-MM-dd']}
          />
          <CommaListField {...guessed('nullWords', 'None')} label="Words for null" />
        </>
      )}
      <ZoneField at="timeZone" label="Zone of clock times" placeholder={guesses.timeZone ?? 'None'} />
      <TextField at="member" label="Files in an archive" placeholder={guesses.member ?? 'All'} />
      <ColumnOptions />
    </FieldScope>
  );
}

export const RedetectField = () => (
  <CheckField
    at={['parse', 'redetect']}
    label="Detect everything again"
    hint="Otherwise the sheet, the parse options and the names and types of columns are those of the dataset's earlier loads."
  />
);
