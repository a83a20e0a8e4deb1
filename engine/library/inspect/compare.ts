import type { Comparison } from '../../../core/api/responses/datasets.ts';
import { castColumn, commonCellType } from '../../../core/columns/cast.ts';
import { cellToJson, type JsonCell } from '../../../core/columns/cell.ts';
import type { Schema } from '../../../core/columns/column.ts';
import { rowsWhere } from '../../../core/columns/select.ts';
import { schemaDifference } from '../../../core/recipe/schema-difference.ts';
import type { BlobStore } from '../../blob-store.ts';
import { integerColumn } from '../../spill/ordinals.ts';
import type { Batches } from '../../spill/resources.ts';
import { matchByKey, type Sides } from '../merge/match-by-key.ts';
import { RowBitset } from '../merge/row-bitset.ts';
import { rowDigests } from '../parts/digest.ts';
import { decodeAll } from '../parts/fetched-rows.ts';
import { type Part, textBytesOf, totalRows } from '../parts/part.ts';
import { fetchPart } from '../parts/read-part.ts';
import type { WriteContext } from '../parts/write-context.ts';
import { type Manifest, readParts } from '../versions/manifest.ts';
import { columnIndex } from '../versions/row-days.ts';
import { readBatches } from '../versions/scan.ts';

interface Side {
  schema: Schema;
  /** The parts that the other version does not also contain. */
  parts: Part[];
  /** The rows that have been paired with a row of the other version. */
  paired: RowBitset;
}

function withoutShared(parts: Part[], others: Part[]): Part[] {
  const remaining = new Map<string, number>();
  for (const { hash } of others) remaining.set(hash, (remaining.get(hash) ?? 0) + 1);
  return parts.filter(({ hash }) => remaining.set(hash, (remaining.get(hash) ?? 0) - 1).get(hash)! < 0);
}

const matchingFields = ({ schema }: Side, fields: Schema) =>
  fields.map(({ name }) => schema.find((field) => field.name === name)!);

async function* castRows(store: BlobStore, side: Side, fields: Schema): Batches {
  for await (const { rowCount, columns } of readBatches(store, side.parts, matchingFields(side, fields))) {
    yield { rowCount, columns: columns.map((column, index) => castColumn(column, fields[index]!)) };
  }
}

async function* digests(batches: Batches, fields: Schema): Batches {
  for await (const batch of batches) {
    const words = rowDigests(fields, batch);
    const lane = (at: number) => integerColumn(new Float64Array(batch.rowCount).map((_, row) => words[2 * row + at]!));
    yield { rowCount: batch.rowCount, columns: [lane(0), lane(1)] };
  }
}

/** Pairs rows that have equal keys, one to one, among the rows that are not paired yet. */
function pairRows(
  context: WriteContext,
  sides: Sides,
  before: Side,
  after: Side,
  onPair?: (positions: [number, number]) => void,
) {
  return matchByKey(context, sides, () => {
    // A linked list, for each key, of the rows that are waiting for a partner.
    const heads: number[] = [];
    const links: number[] = [];
    const waiting: number[] = [];
    return {
      first(ids, positions) {
        for (const [row, id] of ids.entries()) {
          heads[id] ??= -1;
          if (before.paired.has(positions[row]!)) continue;
          links.push(heads[id]);
          heads[id] = waiting.push(positions[row]!) - 1;
        }
      },
      second(ids, positions) {
        for (const [row, id] of ids.entries()) {
          const head = id < 0 || after.paired.has(positions[row]!) ? -1 : heads[id]!;
          if (head < 0) continue;
          heads[id] = links[head]!;
          before.paired.add(waiting[head]!);
          after.paired.add(positions[row]!);
          onPair?.([waiting[head]!, positions[row]!]);
        }
      },
    };
  });
}

function unpairedPositions({ parts, paired }: Side, max: number): number[] {
  const positions: number[] = [];
  for (let row = 0, end = totalRows(parts); row < end && positions.length < max; row++)
    if (!paired.has(row)) positions.push(row);
  return positions;
}

async function rowsAt(store: BlobStore, side: Side, fields: Schema, positions: number[]): Promise<JsonCell[][]> {
  const rows: JsonCell[][] = [];
  let start = 0;
  for (const part of side.parts) {
    const end = start + part.rowCount;
    const inPart = rowsWhere(positions.length, (at) => positions[at]! >= start && positions[at]! < end);
    if (inPart.length > 0) {
      const selection = { rows: inPart.map((at) => positions[at]! - start) };
      const picked = decodeAll(await fetchPart(store, part, matchingFields(side, fields)), selection);
      // Both sides are shown in the same types, so that a cell whose type alone changed does not look different.
      const cast = picked.columns.map((column, at) => castColumn(column, fields[at]!));
      for (const [row, at] of inPart.entries()) rows[at] = cast.map((column) => cellToJson(column, row));
    }
    start = end;
  }
  return rows;
}

/** Lists what changed between two versions, ignoring row order. Parts that both versions contain are not read. */
export async function compareVersions(
  context: WriteContext,
  from: Manifest,
  to: Manifest,
  { identifiers = [], examples = 20 }: { identifiers?: string[]; examples?: number } = {},
): Promise<Comparison> {
  const { store } = context;
  const old = new Map(from.schema.map((field) => [field.name, field]));
  const shared = to.schema.filter(({ name }) => old.has(name));
  const columns = shared.map((field) => ({
    name: field.name,
    ...(commonCellType(field, old.get(field.name)!) ?? { type: 'text' as const }),
  }));
  const keys = identifiers.map((name) => columns[columnIndex(columns, name, 'identifier')]!);
  const [fromParts, toParts] = await Promise.all([readParts(store, from), readParts(store, to)]);
  const newSide = ({ schema }: Manifest, parts: Part[]): Side => ({
    schema,
    parts,
    paired: new RowBitset(totalRows(parts)),
  });
  const before = newSide(from, withoutShared(fromParts, toParts));
  const after = newSide(to, withoutShared(toParts, fromParts));
  const firstRowCount = totalRows(before.parts);

  const changes: [number, number][] = [];
  let changed = 0;
  if (columns.length > 0 && before.parts.length > 0 && after.parts.length > 0) {
    const [first, second] = [before, after].map((side) => digests(castRows(store, side, columns), columns));
    const sides = { first: first!, second: second!, keyCount: 2, firstRowCount, firstTextBytes: 0 };
    await pairRows(context, sides, before, after);
  }
  if (keys.length > 0) {
    const sides = { first: castRows(store, before, keys), second: castRows(store, after, keys), keyCount: keys.length };
    const firstTextBytes = textBytesOf(before.parts, keys);
    await pairRows(context, { ...sides, firstRowCount, firstTextBytes }, before, after, (pair) => {
      if (changed++ < examples) changes.push(pair);
    });
  }

  const oldPositions = [...changes.map((pair) => pair[0]), ...unpairedPositions(before, examples)];
  const newPositions = [...changes.map((pair) => pair[1]), ...unpairedPositions(after, examples)];
  const oldRows = await rowsAt(store, before, columns, oldPositions);
  const newRows = await rowsAt(store, after, columns, newPositions);
  const added = totalRows(after.parts) - after.paired.count;
  return {
    schema: schemaDifference(from.schema, to.schema),
    columns,
    added,
    removed: firstRowCount - before.paired.count,
    changed,
    unchanged: totalRows(toParts) - added - changed,
    examples: {
      added: newRows.slice(changes.length),
      removed: oldRows.slice(changes.length),
      changed: changes.map((_, at) => ({ before: oldRows[at]!, after: newRows[at]! })),
    },
  };
}
