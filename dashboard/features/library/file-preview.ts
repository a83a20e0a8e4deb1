import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { RouteRequest } from '../../../core/api/client-types.ts';
import { effectiveMode, type LoadRules } from '../../../core/model/load-rules.ts';
import type { ParseOptions } from '../../../core/model/parse-options.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { neverStale, useFullList } from '../../api/queries.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { useField } from '../../ui/forms/form-state.tsx';

export interface PreviewSubject {
  source: Pick<
    NonNullable<RouteRequest<'POST /previews/file'>['query']>,
    'upload' | 'connection' | 'path' | 'table' | 'query'
  >;
  dataset?: string;
  /** Freezes the preview, as during a load, which changes the dataset and deletes the upload. */
  isPaused?: boolean;
}

/** Previews how an upload or source would be loaded into `dataset`, with the enclosing form's `parse` and mode. */
export function useFilePreview({ source, dataset, isPaused }: PreviewSubject) {
  const target = useFullList('GET /datasets').data?.find(({ name }) => name === dataset);
  const { value: load = {} } = useField<LoadRules & { parse?: ParseOptions }>();
  const query = { ...source, dataset: target?.name, mode: target && effectiveMode(load), limit: 50 };
  const { isEnabled, ...request } = useDebounced({ query, options: load.parse, isEnabled: !isPaused });
  const { data, error } = useQuery({
    queryKey: ['preview', 'file', request, target?.latest],
    queryFn: ({ signal }) => api.call('POST /previews/file', { ...request, signal }),
    enabled: isEnabled && !isPaused,
    placeholderData: keepPreviousData,
    // An upload is immutable and is deleted after the load, so its preview is never refetched.
    ...(source.upload ? neverStale : {}),
  });
  const sheets = (error instanceof ApiError ? error.sheets : data?.sheets) ?? [];
  return { data, error, target, sheets };
}
