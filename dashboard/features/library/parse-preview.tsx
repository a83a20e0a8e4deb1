import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { RouteRequest } from '../../../core/api/client-types.ts';
import { columnTypes, type Field } from '../../../core/columns/column.ts';
import { effectiveMode, type LoadRules } from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import { withChange } from '../../../core/remedy.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { neverStale, useFullList } from '../../api/queries.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { RejectTable } from '../../ui/data/reject-table.tsx';
import { SampleTable } from '../../ui/data/sample-table.tsx';
import { Notice, Skeleton } from '../../ui/feedback.tsx';
import { Collapsible } from '../../ui/forms/fields.tsx';
import { useField } from '../../ui/forms/form-state.tsx';
import { ServerMessage } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { RemedyButtons } from '../../ui/remedy-buttons.tsx';
import { pluralize } from '../../ui/text/numbers.ts';
import { ParseFields, RedetectField } from './parse-fields.tsx';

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

interface PreviewProps {
  source: NonNullable<RouteRequest<'POST /previews/file'>['query']>;
  dataset?: string;
  isTable?: boolean;
  /** Freezes the preview during a load, which changes the dataset and deletes the upload. */
  isPaused?: boolean;
}

/** Edits `parse`, and previews how the upload or source would be read when it is loaded into `dataset`. */
export function ParsePreview({ source, dataset, isTable, isPaused }: PreviewProps) {
  const target = useFullList('GET /datasets').data?.find(({ name }) => name === dataset);
  const { value: load = {}, set: setLoad } = useField<LoadRules & { parse?: ParseOptions }>();
  const { parse, ...rules } = load;
  const mode = parse?.redetect ? effectiveMode(rules) : undefined;
  const request = useDebounced({ query: { ...source, dataset: target?.name, mode, limit: 50 }, options: parse });
  const { data, error } = useQuery({
    queryKey: ['preview', 'file', request, target?.latest],
    queryFn: ({ signal }) => api.call('POST /previews/file', { ...request, signal }),
    enabled: !isPaused,
    placeholderData: keepPreviousData,
    // An upload is immutable and is deleted after the load, so its preview is never refetched.
    ...(source.upload ? neverStale : {}),
  });
  const title = data?.path
    ? `Preview of ${data.path}${data.fileCount! > 1 ? `, the first of ${data.fileCount} files` : ''}`
    : 'Preview';
  return (
    <>
      {!isTable && (
        <Collapsible label="Parse options" className="dense" open={Boolean(error)}>
          <ParseFields guesses={data?.guesses} />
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
