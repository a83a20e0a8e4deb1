import type { RejectedRow } from '../../core/fault.ts';
import type { Remedy } from '../../core/remedy.ts';
import { credentials, session, setSession } from './session.ts';

export type Path = (string | number)[];
export type Query = Record<string, string | number | boolean | undefined>;

export interface FieldFault {
  path: string;
  keys: Path;
  message: string;
}

interface Problem {
  code?: string;
  detail?: string;
  errors?: FieldFault[];
  remedies?: Remedy[];
  rejects?: RejectedRow[];
}

/** A refusal by the API. The status is zero when no answer came. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  readonly faults: FieldFault[];
  readonly remedies: Remedy[];
  readonly rejects: RejectedRow[];

  constructor(status: number, problem: Problem) {
    super(problem.detail ?? `The service answered with status ${status}. Try again in a moment.`);
    this.status = status;
    this.code = problem.code ?? 'unknown';
    this.faults = problem.errors ?? [];
    this.remedies = problem.remedies ?? [];
    this.rejects = problem.rejects ?? [];
  }
}

export const unreachable = () =>
  new ApiError(0, { code: 'unreachable', detail: 'Millrace cannot be reached. Check your connection and try again.' });

export const isMissing = (error: unknown) => error instanceof ApiError && error.status === 404;

export function queryText(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export const urlOf = (path: Path, query: Query = {}) =>
  `/api/v1/${path.map(encodeURIComponent).join('/')}${queryText(query)}`;

export const requestHeaders = () => ({ ...credentials(), 'millrace-client': 'portal' });

interface Options {
  query?: Query;
  body?: unknown;
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

export async function send(method: string, path: Path, { query, body, signal, headers }: Options = {}) {
  const asker = session.get();
  const response = await fetch(urlOf(path, query), {
    method,
    signal,
    headers: { ...requestHeaders(), ...headers },
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  }).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401 && path[0] !== 'auth' && asker && asker === session.get()) setSession(null);
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

export async function ask<Answer>(method: string, path: Path, options?: Options): Promise<Answer> {
  const response = await send(method, path, options);
  return response.status === 204 ? (undefined as Answer) : response.json();
}

export const post = <Answer = unknown>(path: Path, body?: unknown) => ask<Answer>('POST', path, { body });
export const put = (path: Path, body: unknown) => ask('PUT', path, { body });
export const remove = (path: Path) => ask('DELETE', path);

/** A `PUT` replaces, so a form for something new first makes sure that the name is free. */
export async function create(path: Path, body: unknown) {
  const name = String(path.at(-1) ?? '');
  const refuse = (detail: string) => new ApiError(409, { code: 'invalid-name', detail });
  if (name === '') throw refuse('Give it a name.');
  const names = await listAll<{ name: string }>(path.slice(0, -1));
  if (names.some((each) => each.name === name)) throw refuse(`The name "${name}" is taken. Choose another.`);
  return put(path, body);
}

export async function listAll<Item>(path: Path, query?: Query, signal?: AbortSignal): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await ask<{ items: Item[]; nextCursor: string | null }>('GET', path, {
      query: { ...query, limit: 1000, cursor },
      signal,
    });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}

export function saveFile(content: Blob, filename: string) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A plain link cannot carry the key, so the file comes through a request. */
export async function download(path: Path, query: Query, filename: string) {
  const response = await send('GET', path, { query });
  const content = await response.blob().catch(() => {
    throw new ApiError(0, { code: 'unreachable', detail: 'The download broke off, and nothing was saved. Try again.' });
  });
  saveFile(content, filename);
}

/** People open these files in Excel, which reads CSV as UTF-8 only after a byte-order mark. */
export const forSpreadsheets = (format: string): Query => ({
  format,
  byteOrderMark: format === 'csv' || format === 'tsv' || undefined,
});
