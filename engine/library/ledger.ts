import type { Days, Span } from './days.ts';

/** A file, or a partition of an input dataset. */
export type Source = {
  id: string;
  /** Changes when the content does: an etag, or a partition's digest. */
  fingerprint: string;
  /** Days since 1970-01-01, when the source as a whole belongs to one day. */
  day?: number;
};

export type LedgerEntry = Source & {
  /** The days for which the source was loaded, whatever its content was then. Absent when that is all. */
  loaded?: Days;
  /** The days for which it was loaded with this fingerprint. Absent when that is all. */
  fresh?: Days;
  /** The days of its rows, with this fingerprint. */
  extent?: Span;
};
