import { sameType } from '../../core/columns/cast.ts';
import type { Field } from '../../core/columns/column.ts';
import type { LoadRules } from '../../core/model/load-rules.ts';
import { hull, overlaps, type Span } from './days.ts';
import type { LoadCounts } from './load.ts';
import { type Page, unshelve } from './manifest.ts';
import { meetByKey, RowMarks } from './meet-by-key.ts';
import { type Part, rowCountOf, storedColumn, textBytesOf } from './part.ts';
import { readAhead } from './read-ahead.ts';
import { type Doomed, pageWith, type Rewrite, sparingOutside, withoutRows } from './remove-rows.ts';
import { columnIndex } from './row-days.ts';
import { batchesOf } from './scan.ts';

const anyValue: Span = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];

function boundsOf(part: Part, field: Field): Span {
  const stored = storedColumn(part, field.name);
  return stored?.min !== undefined && stored.nulls === 0 && sameType(stored, field)
    ? [stored.min, stored.max!]
    : anyValue;
}

/** Gives each of `parts` the marks of its own rows. */
function marksByPart(parts: Part[], marks: RowMarks): (part: Part) => Doomed {
  const starts = new Map<Part, number>();
  let end = 0;
  for (const part of parts) {
    starts.set(part, end);
    end += part.rowCount;
  }
  return (part) => {
    const start = starts.get(part);
    if (start === undefined || marks.count === 0) return undefined;
    const doomed = new Uint8Array(part.rowCount);
    for (let row = 0; row < doomed.length; row++) doomed[row] = +marks.has(start + row);
    return doomed;
  };
}

/**
 * Applies `upsert` or `insert-when-not-matched`. It reads only the identifiers, only of parts whose bounds allow a
 * match, and rewrites only the parts that lose rows.
 */
export async function mergeByIdentifiers(
  rewrite: Rewrite,
  { write, identifiers }: LoadRules,
  pages: Page[],
  incoming: Part[],
  counts: LoadCounts,
): Promise<{ kept: Page[]; added: Part[] }> {
  const { context, schema } = rewrite;
  const { store } = context;
  const fields = identifiers!.map((name) => schema[columnIndex(schema, name, 'identifier')]!);
  const bounds = fields.map((field) => incoming.map((part) => boundsOf(part, field)).reduce(hull, undefined)!);
  const opened: [Page, Part[]][] = [];
  for await (const entry of readAhead(pages, 4, (page) => unshelve(store, page))) opened.push(entry);
  const candidates = opened
    .flatMap(([, parts]) => parts)
    .filter((part) => fields.every((field, index) => overlaps([bounds[index]!], boundsOf(part, field))));

  const lastWins = write === 'upsert';
  const dropped = new RowMarks(rowCountOf(incoming));
  const replaced = new RowMarks(rowCountOf(candidates));
  const sides = {
    first: batchesOf(store, incoming, fields),
    second: batchesOf(store, candidates, fields),
    keyCount: fields.length,
    firstRowCount: rowCountOf(incoming),
    firstTextBytes: textBytesOf(incoming, fields),
  };
  await meetByKey(context, sides, () => {
    const winners: number[] = [];
    return {
      first(ids, places) {
        for (let row = 0; row < ids.length; row++) {
          const id = ids[row]!;
          if (id < winners.length) {
            dropped.add(lastWins ? winners[id]! : places[row]!);
            counts.duplicates++;
          }
          if (lastWins || id === winners.length) winners[id] = places[row]!;
        }
      },
      second(ids, places) {
        for (let row = 0; row < ids.length; row++) {
          if (ids[row]! < 0) continue;
          if (lastWins) replaced.add(places[row]!);
          else dropped.add(winners[ids[row]!]!);
        }
      },
    };
  });

  const replacedIn = marksByPart(candidates, replaced);
  const kept: Page[] = [];
  for (const [page, parts] of opened) {
    const rest = await withoutRows(rewrite, parts, (part) => sparingOutside(rewrite, part, replacedIn(part)));
    kept.push(...pageWith(page, parts, rest, rewrite.dating));
  }
  counts.replaced = rowCountOf(pages) - rowCountOf(kept);
  counts.matched = dropped.count - counts.duplicates;
  return { kept, added: await withoutRows(rewrite, incoming, marksByPart(incoming, dropped)) };
}
