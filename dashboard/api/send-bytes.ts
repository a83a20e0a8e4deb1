import { ApiError, type Path, requestHeaders, unreachable, urlOf } from './request.ts';

/** A `PUT` that tells how far it is, which `fetch` cannot. */
export function sendBytes(
  path: Path,
  bytes: Blob,
  onProgress: (sent: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open('PUT', urlOf(path));
    for (const [name, value] of Object.entries(requestHeaders())) request.setRequestHeader(name, value);
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onload = () =>
      request.status < 300 ? resolve() : reject(new ApiError(request.status, request.response ?? {}));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal?.reason);
    signal?.addEventListener('abort', () => request.abort());
    request.send(bytes);
  });
}
