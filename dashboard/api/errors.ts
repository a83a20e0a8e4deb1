import type { ApiResponse } from '../../core/api/responses.ts';

type Problem = Partial<ApiResponse<'Problem'>>;

/** A location in a JSON document, as a list of object keys and array indexes. */
export type Path = (string | number)[];

/** A validation issue of one field. `path` is the field's location as text, and `keys` is that location as a list. */
export type FieldIssue = NonNullable<Problem['errors']>[number];

/** An error response from the API. The status is zero if no response arrived. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  /** The validation issues of individual fields. */
  readonly faults: FieldIssue[];
  /** Suggested changes to the request that would fix the error. `rejects` lists rows that could not be read. */
  readonly remedies: NonNullable<Problem['remedies']>;
  readonly rejects: NonNullable<Problem['rejects']>;
  /** The sheets of a workbook whose preview failed. */
  readonly sheets: Problem['sheets'];

  constructor(status: number, problem: Problem) {
    super(problem.detail ?? `The service responded with status ${status}. Try again in a moment.`);
    this.status = status;
    this.code = problem.code ?? 'unknown';
    this.faults = problem.errors ?? [];
    this.remedies = problem.remedies ?? [];
    this.rejects = problem.rejects ?? [];
    this.sheets = problem.sheets;
  }
}

/** Whether a failed request may have been carried out all the same. */
export const isUnanswered = (error: unknown): boolean =>
  error instanceof ApiError
    ? error.status === 0 || error.status >= 500
    : error instanceof Error && isUnanswered(error.cause);

export const isNotFound = (error: unknown) => error instanceof ApiError && error.status === 404;
