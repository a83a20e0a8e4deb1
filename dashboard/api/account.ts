import type { ApiResponse } from '../../core/api/responses.ts';
import { api } from './client.ts';
import { queryClient, useGet } from './queries.ts';
import { session, setSession } from './session.ts';

export type Account = ApiResponse<'Session'>;

export const useAccount = (enabled = true) => useGet('GET /auth/session', { enabled });

/** Also ends the sign-in of a person, which may lie under a key. A key is forgotten even if the server is unreachable. */
export async function signOut() {
  const hasKey = 'key' in (session.get() ?? {});
  await api.call('POST /auth/sign-out').catch((error) => hasKey || Promise.reject(error));
  setSession(null);
  await queryClient.resetQueries();
}

export const jobKeyExplanation = (jobs: string[]) =>
  `This key can only launch ${jobs.join(', ')} through the API. The portal needs a key that is not limited to jobs.`;
