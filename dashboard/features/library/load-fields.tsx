import type { LoadRules, MaxRejected, ProcessMode, WriteStrategy } from '../../../core/model/load-rules.ts';
import { CheckField, CommaListField, labelOptions, ParsedField, Select, TextField } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { modeLabels, strategyLabels } from '../../ui/text/form-words.ts';

const modeEffects: Record<ProcessMode, string> = {
  'drop-and-replace': 'Each load replaces all rows.',
  'replace-date-range': 'The days in range are replaced; others stay.',
  'add-new-and-replace-modified': 'New sources are added; changed ones replace their rows.',
  'add-new-only': 'Only sources that were never loaded are read.',
  keep: 'Everything is read, and nothing is removed.',
};

/** Edits the write strategy: what happens when an incoming row has the same key (`identifiers`) as an existing row. */
export function WriteFields({ unset, columns }: { unset: string; columns?: string[] }) {
  const { value: rules = {}, set } = useField<LoadRules>();
  const needsKey = (write?: WriteStrategy) => write !== undefined && write !== 'insert-all';
  return (
    <>
      <Select<WriteStrategy>
        label="Write strategy"
        options={[[undefined, unset], ...labelOptions(strategyLabels)]}
        value={rules.write}
        onChange={(write) => set({ ...rules, write, identifiers: needsKey(write) ? rules.identifiers : undefined })}
      />
      {needsKey(rules.write) && (
        <CommaListField
          at="identifiers"
          label="Identifiers"
          placeholder="id"
          suggestions={columns}
          hint="The columns that tell one row from another."
        />
      )}
    </>
  );
}

interface LoadFieldsProps {
  columns?: string[];
  /** Set for a load by hand, which has no job to take a date range from. */
  asksForDays?: boolean;
}

/** Edits how rows are loaded. The process mode decides which sources are read and which existing rows are removed. */
export function LoadFields({ columns, asksForDays }: LoadFieldsProps) {
  const { value: { mode, write, allowEmpty } = {} } = useField<LoadRules>();
  const modeField = useField<ProcessMode>('mode');
  const rangeField = useField('dateRange');
  const current = mode ?? (write ? 'keep' : 'drop-and-replace');
  return (
    <>
      <Select
        label="Process mode"
        hint={modeEffects[current]}
        options={labelOptions(modeLabels)}
        value={current}
        error={modeField.error}
        onChange={(next) => {
          modeField.set(next);
          if (asksForDays) rangeField.set(undefined);
        }}
      />
      {asksForDays && current === 'replace-date-range' && (
        <>
          <TextField at={['dateRange', 'from']} label="First day" type="date" required />
          <TextField at={['dateRange', 'to']} label="Last day" type="date" required />
        </>
      )}
      <WriteFields unset="Default (insert all)" columns={columns} />
      <TextField
        at="dateColumn"
        label="Date column"
        suggestions={columns}
        placeholder="None"
        hint="The column that says which day a row belongs to."
      />
      {(current === 'drop-and-replace' || allowEmpty) && (
        <CheckField at="allowEmpty" label="Allow a load that leaves no rows" />
      )}
    </>
  );
}

const maxRejectedFormat = {
  write: String,
  read: (text: string) => (/^\d+$/.test(text.trim()) ? Number(text) : text.replaceAll(' ', '')),
};

export const MaxRejectedField = ({ isStream }: { isStream?: boolean }) => (
  <ParsedField<MaxRejected>
    at="maxRejected"
    label="Rejected rows allowed"
    format={maxRejectedFormat}
    placeholder={isStream ? 'Any number' : 'None'}
    hint="A number, or a share such as 1%. With more, nothing is loaded."
  />
);
