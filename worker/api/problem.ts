import { STATUS_CODES } from 'node:http';
import { Fault, issuePath, type ValidationIssue } from '../../core/fault.ts';
import { logEvent } from '../../durable-objects/service-log.ts';
import { r2RetryDelayMs } from '../r2-retries.ts';
import type { ApiContext } from './context.ts';
import { requestLogFields } from './request-log.ts';

/** D1's transient errors can be recognised only by their messages. */
const busyDatabase =
  /D1 DB (?:is overloaded|reset because)|Cannot resolve D1 DB|D1 DB storage caused|D1_ERROR: Network connection lost/;

/** Drizzle wraps D1's error in its own. */
const isDatabaseBusy = (error: unknown): boolean =>
  error instanceof Error && (busyDatabase.test(error.message) || isDatabaseBusy(error.cause));

function asFault(error: unknown): Fault | undefined {
  if (error instanceof Fault) return error;
  const { overloaded, retryable } = error as { overloaded?: boolean; retryable?: boolean };
  if (overloaded)
    return new Fault('overloaded', 'The workspace is handling too many requests.', { status: 429, retryAfterMs: 1000 });
  const retryAfterMs = isDatabaseBusy(error) ? 1000 : r2RetryDelayMs(error);
  if (retryAfterMs) return new Fault('unavailable', 'Storage is busy. Try again.', { status: 503, retryAfterMs });
  return retryable
    ? new Fault('unavailable', 'The workspace is restarting. Try again.', { status: 503, retryAfterMs: 1000 })
    : undefined;
}

export const issueView = ({ path, ...issue }: ValidationIssue) => ({ path: issuePath(path), keys: path, ...issue });

/** The one place where an error becomes a response. */
export function problemResponse(error: unknown, c: ApiContext): Response {
  const fault = asFault(error);
  if (!fault) logEvent('error', 'request-failed', { ...requestLogFields(c), error });
  const { issues, retryAfterMs, transient, remedies, rejects, sheets } = fault?.details ?? {};
  const status = fault ? (fault.details.status ?? (transient ? 502 : 422)) : 500;
  const errors = issues?.map(issueView);
  const headers = new Headers({ 'content-type': 'application/problem+json' });
  if (retryAfterMs) headers.set('retry-after', String(Math.ceil(retryAfterMs / 1000)));
  if (status === 401) headers.set('www-authenticate', 'Bearer');
  const body = {
    title: STATUS_CODES[status],
    status,
    code: fault?.code ?? 'internal-error',
    detail: fault?.message ?? 'Millrace had an internal error. The details are in the service log.',
    path: errors?.[0]?.path,
    errors,
    remedies,
    rejects,
    sheets,
  };
  return new Response(JSON.stringify(body), { status, headers });
}
