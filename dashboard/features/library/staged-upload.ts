import { useEffect, useEffectEvent, useState } from 'react';
import { api } from '../../api/client.ts';
import { isUnanswered } from '../../api/errors.ts';

const partBytes = 16 << 20;
const attemptsPerPart = 4;

interface UploadState {
  sent: number;
  /** Set once the whole file has been uploaded. */
  id?: string;
  error?: Error;
}

async function sendParts(id: string, file: File, onProgress: (sent: number) => void, signal?: AbortSignal) {
  for (let start = 0; start === 0 || start < file.size; start += partBytes) {
    const request = { id, part: start / partBytes + 1, body: file.slice(start, start + partBytes), signal };
    for (let attempt = 1; ; attempt++) {
      try {
        await api.call('PUT /uploads/{id}/parts/{part}', {
          ...request,
          onProgress: (sent) => onProgress(start + sent),
        });
        break;
      } catch (error) {
        if (!isUnanswered(error) || attempt === attemptsPerPart) throw error;
        await new Promise((resolve) => setTimeout(resolve, 1000 * attempt));
      }
    }
  }
}

/** Uploads a file in parts, and returns the query that names it in place of a request's body. */
export async function stageFile(file: File, onProgress: (sent: number) => void) {
  const { id } = await api.call('POST /uploads', { body: { filename: file.name } });
  await sendParts(id, file, onProgress);
  return { upload: id, size: file.size };
}

/** Uploads a file once, for all previews and the load. Unless `isInUse` is set, unmounting deletes the upload. */
export function useStagedUpload(file: File, isInUse: boolean) {
  const [attempt, setAttempt] = useState(0);
  const isKept = useEffectEvent(() => isInUse);
  const [staged, setStaged] = useState<UploadState>({ sent: 0 });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt sends the file again
  useEffect(() => {
    const stop = new AbortController();
    const update = (next: UploadState) => stop.signal.aborted || setStaged(next);
    const started = api.call('POST /uploads', { body: { filename: file.name } });
    started
      .then(async ({ id }) => {
        await sendParts(id, file, (sent) => update({ sent }), stop.signal);
        update({ sent: file.size, id });
      })
      .catch((error) => update({ sent: 0, error }));
    return () => {
      stop.abort();
      setStaged({ sent: 0 });
      // If this request fails, no harm is done: the server deletes abandoned uploads after a while.
      if (!isKept()) started.then(({ id }) => api.call('DELETE /uploads/{id}', { id })).catch(() => {});
    };
  }, [file, attempt]);
  return { ...staged, retry: () => setAttempt(attempt + 1) };
}
