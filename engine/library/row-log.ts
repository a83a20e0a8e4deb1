import { matchesRows } from '../../core/model/load-rules.ts';
import { sha256 } from './digest.ts';
import { keepsRows, type Load } from './load.ts';
import type { Manifest, Page } from './manifest.ts';

/**
 * A dataset's rows as they were loaded, before `upsert` or `insert-when-not-matched` dropped any. The version's rows
 * are the strategy applied to the log, so a late or corrected source is put right by applying it again.
 */
export type RowLog = {
  /** Segments and ledger entries that were loaded since the log began carry this. Older rows count as merged. */
  id: string;
  /** A digest of the strategy, the identifiers and the perimeter. A load with other ones begins another log. */
  rule: string;
  /** Absent while no row has been dropped or changed, so that the version's own pages are the log. */
  pages?: Page[];
};

/** The log that a load adds to: that of its base, or else a new one. Undefined for `insert-all`. */
export function logFor(load: Load, base: Manifest | undefined): RowLog | undefined {
  const { write, identifiers } = load.rules;
  if (!matchesRows(write)) return undefined;
  const rule = sha256(JSON.stringify([write, identifiers!.toSorted(), load.perimeter?.signature])).slice(0, 16);
  const kept = keepsRows(load) ? base : undefined;
  if (kept?.log?.rule === rule && !load.keepsNoLog) return kept.log;
  return { id: sha256(rule + (kept ? load.base!.manifestKey : '')).slice(0, 12), rule };
}
