// biome-ignore-all lint/style/noRestrictedImports: this is the one file of the CLI that makes HTTP requests
import { randomUUID } from 'node:crypto';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiRequest, requestTarget } from '../client/typed-client.ts';
import type { ApiResponse } from '../core/api/responses.ts';
import { Fault, type FaultDetails, type ValidationIssue } from '../core/fault.ts';
import type { FaultCode } from '../core/fault-codes.ts';
import { jsonOrText } from '../core/json.ts';
import { backoffMs } from '../core/runs/backoff.ts';

export interface RequestSettings {
  headers?: ApiRequest['headers'];
  /** Called with the number of bytes of the body that have been sent. A retry starts again from zero. */
  onProgress?(sent: number): void;
  /** Also retries a POST that failed with a 5xx status. Any request is retried if no response arrives. */
  retryable?: boolean;
}

export type FileResponse = IncomingMessage;
type Request = ApiRequest & RequestSettings;

const maxAttempts = 6;
const chunkBytes = 256 << 10;
const connectTimeoutMs = 15_000;

export const toValidationIssues = (errors: ApiResponse<'DefinitionsCheck'>['errors']): ValidationIssue[] =>
  errors.map(({ keys, ...issue }) => ({ ...issue, path: keys }));

function* chunksWithProgress(bytes: Uint8Array, onProgress: Request['onProgress']) {
  for (let offset = 0; offset < bytes.length; offset += chunkBytes) {
    yield bytes.subarray(offset, offset + chunkBytes);
    onProgress?.(Math.min(bytes.length, offset + chunkBytes));
  }
}

/** A name that cannot be part of a URL, such as "..", is the user's mistake and not an internal error. */
function checkedTarget(route: string, request: Request) {
  try {
    return requestTarget(route, request);
  } catch (error) {
    throw new Fault('invalid-option', (error as Error).message);
  }
}

/** Sends the command's requests to one server, with one key. An error response is thrown as a `Fault`. */
export class HttpTransport {
  readonly #origin: string;
  readonly #key: string;
  #hasResponded = false;

  constructor(origin: string, key: string) {
    this.#origin = origin;
    this.#key = key;
  }

  /** Transient errors are retried only if the server has responded before, so that a wrong address fails at once. */
  async send(route: string, given: Request = {}): Promise<IncomingMessage> {
    // Every attempt has the same key, so that the server acts once and repeats its reply.
    const headers = { ...(!route.startsWith('GET') && { 'idempotency-key': randomUUID() }), ...given.headers };
    const request = { ...given, headers };
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#sendOnce(route, request);
      } catch (error) {
        const { transient, status, retryAfterMs } = error instanceof Fault ? error.details : ({} as FaultDetails);
        const isRetryable = status === undefined || (request.retryable ?? !route.startsWith('POST'));
        const canRetry = status === 429 || (transient && isRetryable);
        if (!canRetry || !this.#hasResponded || attempt === maxAttempts) throw error;
        await sleep(backoffMs(attempt, Math.random(), retryAfterMs));
      }
    }
  }

  async text(route: string, request?: Request): Promise<string> {
    return text(await this.send(route, request)).catch((error) => this.#throwUnreachable(error));
  }

  async json(route: string, request?: Request): Promise<unknown> {
    const body = jsonOrText(await this.text(route, request));
    if (typeof body === 'string')
      throw new Fault('not-millrace', `${this.#origin} does not look like a Millrace server.`);
    return body;
  }

  #throwUnreachable({ code, message }: NodeJS.ErrnoException): never {
    throw new Fault('unreachable', `${this.#origin} could not be reached (${code ?? message}).`, { transient: true });
  }

  /** Uses `node:http` because `fetch` times out after five minutes, and importing a large file takes longer. */
  async #sendOnce(route: string, request: Request) {
    const { body, onProgress } = request;
    const { method, url } = checkedTarget(route, request);
    const isBytes = body instanceof Uint8Array;
    const bytes = isBytes ? body : Buffer.from(body ? JSON.stringify(body) : '');
    const headers = {
      authorization: `Bearer ${this.#key}`,
      ...(method !== 'GET' && { 'content-length': bytes.length }),
      ...(body !== undefined && { 'content-type': isBytes ? 'application/octet-stream' : 'application/json' }),
      ...request.headers,
    };
    const protocol = this.#origin.startsWith('https:') ? https : http;
    const outgoing = protocol.request(this.#origin + url, { method, headers, timeout: connectTimeoutMs });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on('response', resolve).on('error', reject);
      outgoing.on('timeout', () => outgoing.socket?.connecting && outgoing.destroy(new Error('timed out')));
      Readable.from(chunksWithProgress(bytes, onProgress), { highWaterMark: 1 }).pipe(outgoing);
    }).catch((error) => this.#throwUnreachable(error));
    this.#hasResponded = true;
    if (response.statusCode! < 300) return response;
    throw this.#responseFault(response, await text(response).catch(() => ''));
  }

  #responseFault({ statusCode, headers }: IncomingMessage, body: string): Fault {
    const problem: Partial<ApiResponse<'Problem'>> = Object(jsonOrText(body));
    const { code = 'not-millrace', detail, errors, remedies, rejects } = problem;
    const redirect = headers.location ? `, and redirects to ${headers.location}` : '';
    return new Fault(code as FaultCode, detail ?? `${this.#origin} responded with status ${statusCode}${redirect}.`, {
      status: statusCode as FaultDetails['status'],
      transient: (statusCode! >= 500 && code !== 'weak-secret') || statusCode === 429,
      retryAfterMs: Number(headers['retry-after']) * 1000 || undefined,
      issues: errors && toValidationIssues(errors),
      remedies,
      rejects,
    });
  }
}
