// `millrace/client`. The build adds the type of each route, from the OpenAPI document, and names this class `Millrace`.

/** The build fills these in, from the same document. */
declare const facts: { fileRoutes: string[]; jsonParameters: string[] };

/** A stream is sent as it is read. */
export type Bytes = string | Blob | ArrayBuffer | Uint8Array | ReadableStream<Uint8Array>;

export interface ClientOptions {
  /** Where the service is, such as `http://127.0.0.1:8787`. */
  url: string;
  /** An API key, a token, or the operator's key. */
  key?: string;
  fetch?: typeof fetch;
}

interface Fault {
  path: string;
  message: string;
  start?: number;
  end?: number;
}

/** An answer with a status of 400 or more. */
export class MillraceError extends Error {
  override readonly name = 'MillraceError';
  readonly status: number;
  /** A stable word, such as `not-found`. It is `unexpected-answer` where something other than Millrace answered. */
  readonly code: string;
  /** Each fault of a definition. */
  readonly errors: Fault[];
  /** Set where the request is worth repeating. */
  readonly retryAfterSeconds: number | undefined;

  constructor(response: Response, problem: { code?: string; detail?: string; errors?: Fault[] }) {
    super(problem.detail ?? `${response.url} answered ${response.status}.`);
    this.status = response.status;
    this.code = problem.code ?? 'unexpected-answer';
    this.errors = problem.errors ?? [];
    this.retryAfterSeconds = Number(response.headers.get('retry-after')) || undefined;
  }
}

interface Sent {
  [part: string]: unknown;
  query?: Record<string, unknown>;
  headers?: Record<string, string | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

type Table<Routes> = { [Key in keyof Routes]: { request: unknown; answer: unknown } };
type Given<Request> = object extends Request ? [request?: Request] : [request: Request];
type ItemOf<Answer> = Answer extends { items: (infer Item)[] } ? Item : never;
type Lists<Routes extends Table<Routes>> = {
  [Key in keyof Routes]: Routes[Key]['answer'] extends { items: unknown[] } ? Key : never;
}[keyof Routes];

const definedIn = <Value>(fields: Record<string, Value | undefined> = {}) =>
  Object.entries(fields).filter((entry): entry is [string, Value] => entry[1] !== undefined);

function pathPart(name: string, value: unknown): string {
  const segments = name === 'path' ? String(value).split('/') : [String(value)];
  // A URL would take these for steps up or across, and so lead to another route.
  if (value === undefined || segments.some((segment) => /^\.{0,2}$/.test(segment)))
    throw new TypeError(`${JSON.stringify(value)} cannot be the ${name} in a URL.`);
  return segments.map(encodeURIComponent).join('/');
}

function queryText(query: Sent['query']): string {
  const pairs = definedIn(query).map(([name, value]) => [
    name,
    facts.jsonParameters.includes(name) ? JSON.stringify(value) : String(value),
  ]);
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

const isBytes = (body: unknown) =>
  typeof body === 'string' ||
  ArrayBuffer.isView(body) ||
  [Blob, ArrayBuffer, ReadableStream].some((kind) => body instanceof kind);

export class Client<Routes extends Table<Routes>> {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /** Gives a JSON answer parsed, and a file as the response. Throws a `MillraceError` if it is refused. */
  call<Key extends keyof Routes & string>(
    route: Key,
    ...request: Given<Routes[Key]['request']>
  ): Promise<Routes[Key]['answer']>;
  call(route: string, request?: unknown) {
    return this.#send(route, request as Sent);
  }

  /** Every item of a list, a page at a time. */
  each<Key extends Lists<Routes> & string>(
    route: Key,
    ...request: Given<Routes[Key]['request']>
  ): AsyncGenerator<ItemOf<Routes[Key]['answer']>>;
  async *each(route: string, request?: unknown) {
    const sent = (request ?? {}) as Sent;
    for (let cursor = sent.query?.cursor; cursor !== null; ) {
      const page = await this.#send(route, { ...sent, query: { ...sent.query, cursor } });
      yield* page.items;
      cursor = page.nextCursor;
    }
  }

  /** The run, once it has ended in any state. */
  async finished(
    id: string,
    signal?: AbortSignal,
  ): Promise<Routes extends { 'GET /runs/{id}': { answer: infer Run } } ? Run : never> {
    for (;;) {
      const run = await this.#send('GET /runs/{id}', { id, query: { wait: 50 }, signal });
      if (run.finishedAt) return run;
    }
  }

  async #send(route: string, { query, headers, body, signal, ...parts }: Sent = {}) {
    const { url, key, fetch: send = fetch } = this.#options;
    const [method, pattern] = route.split(' ') as [string, string];
    const path = pattern.replace(/\{(\w+)\}/g, (_, name: string) => pathPart(name, parts[name]));
    const isJson = body !== undefined && !isBytes(body);
    const contentType = isJson ? 'application/json' : undefined;
    const response = await send(`${url.replace(/\/+$/, '')}/api/v1${path}${queryText(query)}`, {
      method,
      headers: definedIn({ authorization: key && `Bearer ${key}`, 'content-type': contentType, ...headers }),
      body: isJson ? JSON.stringify(body) : body,
      signal,
      duplex: 'half',
    } as RequestInit);
    if (!response.ok) throw new MillraceError(response, await response.json().catch(() => ({})));
    if (facts.fileRoutes.includes(route)) return response;
    return response.status === 204 ? undefined : response.json();
  }
}
