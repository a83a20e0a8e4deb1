import { type ApiRequest, definedEntries, requestTarget } from '../../client/typed-client.ts';
import type { OpenApi } from '../../core/api/openapi.ts';
import { ApiError } from './errors.ts';
import { withIdempotencyKey } from './repeats.ts';
import { credentialHeaders, endSession, session } from './session.ts';

export interface RequestSettings {
  headers?: ApiRequest['headers'];
  signal?: AbortSignal;
  /** Called with the number of bytes of the body that have been sent. */
  onProgress?(sent: number): void;
}

type Init = Omit<RequestSettings, 'headers'> & { method: string; headers: [string, string][]; body?: Blob | string };

/** A substitute for `fetch` that reports the progress of an upload, which `fetch` cannot do. */
const fetchWithProgress = (url: string, { method, headers, body, signal, onProgress }: Init) =>
  new Promise<Response>((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of headers) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded }) => onProgress?.(loaded);
    request.onload = () => resolve(new Response(request.responseText || null, { status: request.status }));
    request.onerror = request.onabort = () => reject(signal?.reason);
    signal?.addEventListener('abort', () => request.abort());
    request.send(body);
  });

/** A name that cannot be part of a URL, such as an empty one or "..", is the user's mistake. */
function checkedTarget(route: string, request: ApiRequest) {
  try {
    return requestTarget(route, request);
  } catch {
    throw new ApiError(400, { code: 'invalid-name', detail: 'Give it a name, with at least one letter or digit.' });
  }
}

/** Sends a request and reads its response. Either can fail when the connection is lost. */
async function exchange<Result>(url: string, init: Init, read: (response: Response) => Promise<Result>) {
  function throwUnreachable(error: unknown): never {
    const detail = 'Millrace cannot be reached. Check your connection and try again.';
    throw init.signal?.aborted ? error : new ApiError(0, { code: 'unreachable', detail });
  }
  const response = await (init.onProgress ? fetchWithProgress : fetch)(url, init).catch(throwUnreachable);
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => ({})));
  return read(response).catch(throwUnreachable);
}

/** Sends a request with the session's credentials. Throws an `ApiError` on failure, and signs out on a 401. */
export async function send<Result>(
  route: string,
  request: ApiRequest & RequestSettings,
  read: (response: Response) => Promise<Result>,
): Promise<Result> {
  const { body, signal, onProgress } = request;
  const { method, url } = checkedTarget(route, request);
  const sender = session.get();
  const init: Init = {
    ...{ method, signal, onProgress },
    headers: definedEntries({ ...credentialHeaders(), 'millrace-client': 'portal', ...request.headers }),
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  };
  try {
    if (method === 'GET' || new Headers(init.headers).has('idempotency-key')) return await exchange(url, init, read);
    return await withIdempotencyKey({ ...init, url }, (key) =>
      exchange(url, { ...init, headers: [...init.headers, ['idempotency-key', key]] }, read),
    );
  } catch (error) {
    const isSignedOut = error instanceof ApiError && error.status === 401 && !route.includes(' /auth/');
    if (isSignedOut && sender === session.get()) endSession(error.message);
    throw error;
  }
}

/** Fetches the OpenAPI document, which is served as a static file rather than by an API route. */
export async function loadOpenApi(): Promise<OpenApi> {
  const response = await fetch('/openapi.json');
  if (!response.ok) throw new Error(`The description of the API could not be loaded (${response.status}).`);
  return response.json();
}
