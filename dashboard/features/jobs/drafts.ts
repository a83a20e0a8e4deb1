import { useQuery } from '@tanstack/react-query';
import type { ApiResponse } from '../../../core/api/responses.ts';
import { sameJson } from '../../../core/json.ts';
import type { Job } from '../../../core/model/job.ts';
import { ownerFor } from '../../../core/model/job-owner.ts';
import { api } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';
import { useFullList } from '../../api/queries.ts';
import { useDraft } from '../../ui/editor/use-draft.ts';

export type JobDraft = ApiResponse<'JobDraft'>;

export const useDrafts = () => useFullList('GET /drafts').data ?? [];

/** A job as the server has it: the draft if there is one, or else the live definition, or else an empty job. */
export interface StoredJob {
  definition: Job;
  draft?: JobDraft;
  authors?: string[];
  /** Zero if the job has never been deployed. */
  liveVersion: number;
}

const toStoredJob = (draft: JobDraft) => ({
  definition: draft.definition,
  draft,
  authors: draft.authors,
  liveVersion: draft.liveVersion ?? 0,
});

/** A job belongs to the member who creates it. */
async function emptyJob(): Promise<Job> {
  const owner = ownerFor((await api.call('GET /me')).name);
  return { ...(owner && { owner }), steps: {} };
}

export async function readJob(name: string): Promise<StoredJob> {
  const { draft, live } = await api.call('GET /jobs/{name}/draft-or-live', { name });
  if (draft) return toStoredJob(draft);
  return { definition: live?.definition ?? (await emptyJob()), liveVersion: live?.version ?? 0 };
}

export async function writeJobDraft(name: string, definition: Job, { draft, liveVersion }: StoredJob, query = {}) {
  const body = { definition, revision: draft?.revision, basedOn: draft ? undefined : liveVersion };
  return toStoredJob(await api.call('PUT /jobs/{name}/draft', { name, body, query }));
}

/** Rewords the refusal of a test or deploy whose draft or live version is no longer the one that its dialog shows. */
export const explainIfChanged = (done: 'tested' | 'deployed') => (error: unknown) => {
  if (!(error instanceof ApiError && ['draft-changed', 'job-changed'].includes(error.code))) throw error;
  const message = `The job has been changed since this dialog opened, so nothing was ${done}. Close it to see the change.`;
  throw new Error(message, { cause: error });
};

const queryKey = (name: string) => ['jobs', name, 'stored'];
export const useStoredJob = (name: string) =>
  useQuery({ queryKey: queryKey(name), queryFn: () => readJob(name), gcTime: 0 });

export const useJobEditor = (name: string, opened: StoredJob, backupKey: string) =>
  useDraft<Job, StoredJob>(opened, {
    ...{ kind: 'job', name, backupKey, areSame: sameJson, queryKey: queryKey(name) },
    read: () => readJob(name),
    write: (...request) => writeJobDraft(name, ...request),
  });

export type JobEditor = ReturnType<typeof useJobEditor>;

/** The browser storage key for a job's unsaved canvas edits. */
export const jobBackupKey = (tenant: string, job: string) => `${tenant}.workflow.${job}`;

/** The key for the unsaved edits of a job's Settings tab, which are apart from those of its canvas. */
export const settingsBackupKey = (tenant: string, job: string) => `${tenant}.job-settings.${job}`;
