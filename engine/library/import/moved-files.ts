import type { Load } from '../load/load.ts';
import { SourceSelector } from '../load/source-selector.ts';
import { readList } from '../parts/storage.ts';
import type { Ledger, LedgerEntry, Source } from '../versions/ledger.ts';
import { buildPage, type Page } from '../versions/manifest.ts';
import type { Rewriter } from '../versions/remove-rows.ts';

/** The files that an import's path matches. */
export interface Listing {
  files: Source[];
  /** Whether the path matches an id, whether or not that file exists. */
  matches(id: string): boolean;
  /** Absent if the source has no folders that files could move between. */
  isGone?(id: string): Promise<boolean>;
}

/** Folders such as region=north add a value to a file's rows, so they are part of the file's identity. */
function fileIdentity({ id, day, fingerprint }: Source): string {
  const names = id.split('/').filter((name, at, all) => at === all.length - 1 || name.includes('='));
  return JSON.stringify([names, day, fingerprint]);
}

/**
 * Maps old ids to new ids for loaded files that the path no longer matches, where a new file has the same name, day and
 * content. A file that another step loaded does not count as moved while it still exists.
 */
export async function findMoves(load: Load, known: Ledger, { files, matches, isGone }: Listing) {
  const moves = new Map<string, string>();
  const selector = new SourceSelector(load, undefined, known);
  const unknown = files.filter((file) => !known.has(file.id) && selector.shouldRead(file));
  if (!isGone || unknown.length === 0) return moves;
  const candidates = new Map<string, LedgerEntry[]>();
  for (const entry of [...known.values()].filter(({ id }) => !matches(id))) {
    const identity = fileIdentity(entry);
    candidates.set(identity, [...(candidates.get(identity) ?? []), entry]);
  }
  const ownStep = load.importer?.step;
  const hasLeft = async ({ id, step = ownStep }: LedgerEntry) =>
    (ownStep !== undefined && step === ownStep) || isGone(id);
  for (const file of candidates.size > 0 ? unknown : []) {
    for (const entry of candidates.get(fileIdentity(selector.planRead(file))) ?? []) {
      if (moves.has(entry.id) || !(await hasLeft(entry))) continue;
      moves.set(entry.id, file.id);
      break;
    }
  }
  return moves;
}

export const movedLedger = (ledger: Ledger, moves: Map<string, string>): Ledger =>
  new Map(
    [...ledger].map(([before, entry]) => {
      const id = moves.get(before);
      if (!id) return [before, entry];
      // A file can return to an earlier id.
      const movedFrom = [...(entry.movedFrom ?? []), before].filter((each) => each !== id);
      return [id, { ...entry, id, movedFrom }];
    }),
  );

/** Returns the pages with moved files' sources renamed, and dated as in the new `ledger`. No rows are rewritten. */
export async function movedPages(
  { context, dayRule }: Rewriter,
  pages: Page[],
  moves: Map<string, string>,
  ledger: Ledger,
) {
  const moved: Page[] = [];
  for (const page of pages) {
    const parts = moves.size > 0 ? await readList(context.store, page) : [];
    const isMoved = parts.some(({ segments }) => segments.some(({ source }) => moves.has(source)));
    const renamed = parts.map((part) => ({
      ...part,
      segments: part.segments.map((segment) => {
        const source = moves.get(segment.source);
        return source ? { ...segment, source, day: ledger.get(source)?.day } : segment;
      }),
    }));
    moved.push(isMoved ? buildPage(renamed, dayRule) : page);
  }
  return moved;
}
