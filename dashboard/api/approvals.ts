import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { createApi } from './client.ts';

/** Lists the steps that wait for approval. The key starts as that of a list of runs does, to get the same live updates. */
export const useWaitingApprovals = (query: { run?: string; limit: number }, enabled = true) =>
  useQuery({
    enabled,
    queryKey: ['runs', query, 'approvals'],
    queryFn: ({ signal }) => createApi({ signal }).call('GET /approvals', { query }),
    placeholderData: keepPreviousData,
  });
