import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { columnTypes } from '../../../core/columns/column.ts';
import { Button } from '../../ui/button.tsx';
import { CommaListField, Fields, LabelledField, SelectField, toOptions } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';

interface Props {
  at: string;
  label: string;
  children(column: string): ReactNode;
}

/** Edits an option that has a value for each column that the user names. */
function ByColumn({ at, label, children }: Props) {
  const { value = {} } = useField<object>(at);
  const [typed, setTyped] = useState('');
  // Keeps every column that has been listed, so that its field does not vanish when the user clears it.
  const [columns] = useState(new Set<string>());
  for (const column of Object.keys(value)) columns.add(column);
  function add() {
    if (typed.trim()) columns.add(typed.trim());
    setTyped('');
  }
  return (
    <div className="full">
      <Fields>
        <LabelledField label={label} wide>
          {(control) => (
            <div className="line">
              <input
                {...control}
                placeholder="A column's name"
                value={typed}
                onChange={({ target }) => setTyped(target.value)}
                onKeyDown={(event) => {
                  if (event.key !== 'Enter') return;
                  event.preventDefault();
                  add();
                }}
              />
              <Button icon={Plus} label={`Add to ${label.toLowerCase()}`} onClick={add} />
            </div>
          )}
        </LabelledField>
        {[...columns].map(children)}
      </Fields>
    </div>
  );
}

export const ColumnOptions = () => (
  <>
    <ByColumn at="columnTypes" label="Column types">
      {(column) => (
        <SelectField
          key={column}
          at={['columnTypes', column]}
          label={`Type of "${column}"`}
          options={toOptions(columnTypes)}
          unset="Detect"
        />
      )}
    </ByColumn>
    <ByColumn at="columnNullWords" label="Words for null in a column">
      {(column) => (
        <CommaListField key={column} at={['columnNullWords', column]} label={`Words for null in "${column}"`} />
      )}
    </ByColumn>
  </>
);
