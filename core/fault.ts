import type { Remedy } from './remedy.ts';

export type RejectedRow = { source: string; line: number; cause: string; raw: string };

/** One thing wrong with a definition. `start` and `end` are character offsets inside an expression at `path`. */
export interface Flaw {
  path: (string | number)[];
  message: string;
  start?: number;
  end?: number;
}

export interface FaultDetails {
  /** The HTTP status when a request meets this fault; 422 if left out. */
  status?: 400 | 401 | 403 | 404 | 409 | 413 | 422 | 429 | 502 | 503;
  /** Trying again later may work: the network, a 429, a 5xx. Bad data and bad definitions never pass. */
  passing?: boolean;
  retryAfterMs?: number;
  flaws?: Flaw[];
  remedies?: Remedy[];
  /** The stored list of the parts that hold the rows for which a load was stopped. */
  rejectsKey?: string;
  /** The first of those rows. */
  rejects?: RejectedRow[];
  /** The text that a step could not convert, and the column in which the step met it. */
  unconverted?: { column: string; text: string };
}

/** A failure that a user can act on. `code` is a stable kebab-case word; the message names the cause in plain words. */
export class Fault extends Error {
  readonly code: string;
  readonly details: FaultDetails;

  constructor(code: string, message: string, details: FaultDetails = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

export const notFound = (noun: string, name: string) =>
  new Fault('not-found', `There is no ${noun} named "${name}".`, { status: 404 });

export const flawPath = (path: Flaw['path']) =>
  path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at === 0 ? key : `.${key}`)).join('');

export function describeFlaw({ path, message, start }: Flaw): string {
  const place = flawPath(path) + (start === undefined ? '' : ` at character ${start + 1}`);
  return place ? `${place}: ${message}` : message;
}

export function invalidDefinition(flaws: Flaw[]): Fault {
  const shown = flaws.slice(0, 5).map(describeFlaw).join('; ');
  const rest = flaws.length > 5 ? `; and ${flaws.length - 5} more` : '';
  return new Fault('invalid-definition', shown + rest, { flaws: flaws.slice(0, 100) });
}
