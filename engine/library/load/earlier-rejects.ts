import { effectiveMode } from '../../../core/model/load-rules.ts';
import { rowDigests, sha256 } from '../parts/digest.ts';
import type { Part } from '../parts/part.ts';
import { PartWriter } from '../parts/part-writer.ts';
import { readPart } from '../parts/read-part.ts';
import type { WriteContext } from '../parts/write-context.ts';
import { compactSmallParts } from '../versions/assemble-version.ts';
import { type Days, daysIn, intersection, subtractDays } from '../versions/days.ts';
import type { Ledger, SourceRead } from '../versions/ledger.ts';
import { allRejects, type Manifest, rejectsSchema } from '../versions/manifest.ts';
import { withoutRows } from '../versions/remove-rows.ts';
import type { Load, LoadState } from './load.ts';

// A rejected row is missing from every later version too, until a load reads its source again or removes the rows that
// it belonged with. Each load therefore carries over the earlier rejected rows that it has not settled.

/** The read that rejected some rows. `content` identifies a file's bytes, and is empty for other sources. */
type RejectingRead = [id: string, content: string, days: Days];

const contentOf = ({ importer }: Load, { fingerprint }: SourceRead) =>
  importer ? sha256(fingerprint).slice(0, 12) : '';

/** What the segments of rejected rows have as their `source`. */
export const rejectsSource = (load: Load, read: SourceRead) =>
  JSON.stringify([read.id, contentOf(load, read), read.days] satisfies RejectingRead);

/** A source that is read only to rebuild the row log reports no rejected rows, since it has reported them before. */
export const reportsRejects = ({ days, retaken }: SourceRead) => !retaken || subtractDays(days, retaken).length > 0;

/** Returns a test of whether this load has replaced or removed what an earlier read loaded. */
function settledTest(load: Load, ledger: Ledger, { readings }: LoadState) {
  const mode = effectiveMode(load.rules);
  const reads = new Map(readings.filter(reportsRejects).map((read) => [read.id, read]));
  const presentIds = new Map<string, string>();
  for (const { id, movedFrom = [] } of ledger.values()) for (const each of [id, ...movedFrom]) presentIds.set(each, id);
  const removedDays = mode === 'replace-date-range' && !load.perimeter ? daysIn(load.dateRange) : [];
  return (source: string): boolean => {
    // Earlier releases recorded no source, and kept rejected rows only with the version that rejected them.
    if (source === '') return true;
    const [formerId, content, days] = JSON.parse(source) as RejectingRead;
    const id = presentIds.get(formerId);
    if (id === undefined || subtractDays(days, removedDays).length === 0) return true;
    const read = reads.get(id);
    if (!read) return false;
    if (read.isCorrection || mode === 'add-new-and-replace-modified') return true;
    if (content !== '' && content === contentOf(load, read)) return true;
    // In the mode `keep`, a file with new content is another delivery, whereas a table is still the same table.
    return (mode !== 'keep' || read.reader !== undefined) && intersection(days, read.days).length > 0;
  };
}

const maxComparedRows = 200_000;
const identityFields = rejectsSchema.filter(({ name }) => name === 'source' || name === 'text');

/** A hash of each rejected row's file and text. Its line may differ from one delivery to the next. */
async function rowIdentities({ store }: WriteContext, part: Part): Promise<BigInt64Array> {
  const digests = rowDigests(identityFields, await readPart(store, part, identityFields));
  return new BigInt64Array(digests.slice(0, 2 * part.rowCount).buffer);
}

/** The rows that `base` lacked because they were rejected, and that the new version still lacks. */
export async function earlierRejects(
  context: WriteContext,
  load: Load,
  base: Manifest | undefined,
  ledger: Ledger,
  state: LoadState,
): Promise<Part[] | undefined> {
  const parts = base ? allRejects(base) : [];
  if (parts.length === 0) return undefined;
  const isSettled = settledTest(load, ledger, state);
  // A bad row that a file still has is among this load's rejects, and must not be listed twice.
  const rejectedAgain = new Set<bigint>();
  for (const part of load.importer ? state.rejects : []) {
    if (rejectedAgain.size >= maxComparedRows) break;
    for (const identity of await rowIdentities(context, part)) rejectedAgain.add(identity);
  }
  const rewrite = { context, writer: new PartWriter(context, state.generation), schema: rejectsSchema };
  const remaining = await withoutRows(rewrite, parts, async (part) => {
    const mask = new Uint8Array(part.rowCount);
    let end = 0;
    for (const { source, rowCount } of part.segments) {
      if (isSettled(source)) mask.fill(1, end, end + rowCount);
      end += rowCount;
    }
    if (rejectedAgain.size > 0 && mask.includes(0))
      for (const [row, identity] of (await rowIdentities(context, part)).entries())
        if (rejectedAgain.has(identity)) mask[row] = 1;
    return mask;
  });
  return remaining.length > 0 ? compactSmallParts(rewrite, remaining) : undefined;
}
