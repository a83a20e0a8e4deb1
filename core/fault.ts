import type { FaultCode } from './fault-codes.ts';
import type { Remedy } from './remedy.ts';

export type RejectedRow = { source: string; line: number; cause: string; raw: string };

export type IssuePath = (string | number)[];

/** One thing wrong with a definition. `start` and `end` are character offsets inside an expression at `path`. */
export interface ValidationIssue {
  path: IssuePath;
  message: string;
  start?: number;
  end?: number;
}

export interface FaultDetails {
  /** The HTTP status with which the API reports this error. The default is 422. */
  status?: 400 | 401 | 403 | 404 | 409 | 412 | 413 | 422 | 429 | 502 | 503;
  /** A retry may succeed, as after a network error, a 429 or a 5xx. Bad data and bad definitions are never retried. */
  transient?: boolean;
  retryAfterMs?: number;
  issues?: ValidationIssue[];
  remedies?: Remedy[];
  /** The storage key of the list of parts that hold the rejected rows, when those rows stopped a load. */
  rejectsKey?: string;
  /** The first few rejected rows. */
  rejects?: RejectedRow[];
  /** The visible sheets of a workbook that could not be read, since another sheet may be the right one. */
  sheets?: string[];
  /** The text that a step could not convert, and the column that held it. */
  unconverted?: { column: string; text: string };
}

/** An error that a user can act on. Its message says in plain words what went wrong. */
export class Fault extends Error {
  readonly code: FaultCode;
  readonly details: FaultDetails;

  /** `cause` is the error behind this one. It stays out of `details`, which are stored and shown to users. */
  constructor(code: FaultCode, message: string, { cause, ...details }: FaultDetails & ErrorOptions = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.details = details;
  }

  /** Returns this error with another message or more details, and with this one as its cause. */
  with({ message = this.message, ...details }: FaultDetails & { message?: string }): Fault {
    return new Fault(this.code, message, { ...this.details, ...details, cause: this });
  }
}

export const notFound = (noun: string, name: string) =>
  new Fault('not-found', `There is no ${noun} named "${name}".`, { status: 404 });

export const issuePath = (path: IssuePath) =>
  path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at === 0 ? key : `.${key}`)).join('');

export function describeIssue({ path, message, start }: ValidationIssue): string {
  const place = issuePath(path) + (start === undefined ? '' : ` at character ${start + 1}`);
  return place ? `${place}: ${message}` : message;
}

export function invalidDefinition(issues: ValidationIssue[]): Fault {
  const shown = issues.slice(0, 5).map(describeIssue).join('; ');
  const rest = issues.length > 5 ? `; and ${issues.length - 5} more` : '';
  return new Fault('invalid-definition', shown + rest, { issues: issues.slice(0, 100) });
}
