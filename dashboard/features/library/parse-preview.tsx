import { columnTypes, type Field } from '../../../core/columns/column.ts';
import { withChange } from '../../../core/remedy.ts';
import { ApiError } from '../../api/errors.ts';
import { RejectTable } from '../../ui/data/reject-table.tsx';
import { SampleTable } from '../../ui/data/sample-table.tsx';
import { Notice, Skeleton } from '../../ui/feedback.tsx';
import { Collapsible, Fields } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { RemedyButtons } from '../../ui/remedy-buttons.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import { type PreviewSubject, useFilePreview } from './file-preview.ts';
import { ParseFields, RedetectField, SheetField } from './parse-fields.tsx';

function TypeChoice({ field }: { field: Field }) {
  const { value, set } = useField<string>(['parse', 'columnTypes', field.name]);
  return (
    <select
      aria-label={`Type of ${field.name}`}
      value={value ?? ''}
      onChange={({ target }) => set(target.value || undefined)}
    >
      <option value="">{value ? 'Detect' : `${field.type} (detected)`}</option>
      {columnTypes.map((type) => (
        <option key={type}>{type}</option>
      ))}
    </select>
  );
}

/** Edits `parse`, and previews how the upload or source would be read when it is loaded into `dataset`. */
export function ParsePreview({ isTable, ...subject }: PreviewSubject & { isTable?: boolean }) {
  const { value: load = {}, set: setLoad } = useField<object>();
  const { data, error, target, sheets } = useFilePreview(subject);
  const title = data?.path
    ? `Preview of ${data.path}${data.fileCount! > 1 ? `, the first of ${data.fileCount} files` : ''}`
    : 'Preview';
  return (
    <>
      {sheets.length > 1 && (
        <Fields>
          <SheetField sheets={sheets} guess={data?.guesses.sheet} />
        </Fields>
      )}
      {!isTable && (
        <Collapsible label="Parse options" className="dense" open={Boolean(error)}>
          <ParseFields guesses={data?.guesses} hasSheetList={sheets.length > 1} />
        </Collapsible>
      )}
      {target && <RedetectField />}
      {error && (
        <Notice tone="warn" title="This cannot be read yet">
          <p>
            <ServerMessage text={error.message} />
          </p>
          <RemedyButtons
            remedies={error instanceof ApiError ? error.remedies : []}
            onChoose={({ change }) => setLoad(withChange(load, change))}
          />
        </Notice>
      )}
      {!error && !data && <Skeleton />}
      {data && data.messages.length > 0 && (
        <Notice>
          <ServerMessage text={data.messages.join('\n')} />
        </Notice>
      )}
      {data && (
        <Card title={title} note={pluralize(data.columns.length, 'column')}>
          <SampleTable
            label="The first rows"
            {...data}
            renderSubheader={isTable ? undefined : (field) => <TypeChoice field={field} />}
          />
        </Card>
      )}
      {data && data.rejects.length > 0 && (
        <Card title="Rows that cannot be read">
          <RejectTable rejects={data.rejects.slice(0, 5)} />
        </Card>
      )}
    </>
  );
}
