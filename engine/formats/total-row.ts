import { isNumberType } from '../../core/columns/cast.ts';
import { cellToText } from '../../core/columns/cell.ts';
import type { NumericColumn } from '../../core/columns/column.ts';
import { powerOfTen } from '../../core/columns/exact.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { mayBeTotal, speaksOfTotal } from '../typing/footer.ts';
import type { Chunk } from './reader.ts';

const wasTotal = /The last row, on line \d+, is the total .*/;

const numberColumns = ({ schema, batch }: Chunk) =>
  schema.flatMap(({ name, type }, at) => (isNumberType(type) ? { name, ...(batch.columns[at] as NumericColumn) } : []));

/**
 * A last row labelled Total that has the shape of data is a total if one of its numbers is the sum of those above it.
 * One with no label is a total if all of them are.
 * `readAgain` gives the whole file, so that no other file pays for the sums. `said` holds the messages of the
 * chunk before.
 */
export async function withoutTotalRow(
  chunk: Chunk,
  said: string[],
  readAgain: () => AsyncIterable<Chunk>,
): Promise<Chunk> {
  const { batch, messages } = chunk;
  const last = batch.rowCount - 1;
  const doubt = messages.findIndex((message) => message.endsWith(mayBeTotal));
  if (doubt < 0) return chunk;
  if (last < 0) {
    const told = wasTotal.exec(said.join('\n'))?.[0];
    return told ? { ...chunk, messages: messages.with(doubt, told) } : chunk;
  }
  const cells = batch.columns.map((column) => cellToText(column, last)?.trim() ?? '');
  const isBare = chunk.schema.every(({ type }, at) => !cells[at] || (at > 0 && isNumberType(type)));
  if (!isBare && !speaksOfTotal(cells.find(Boolean)!)) return chunk;

  const sums = new Map<string, number>();
  for await (const each of readAgain())
    for (const { name, values, scale } of numberColumns(each))
      sums.set(name, (sums.get(name) ?? 0) + values.reduce((sum, value) => sum + (value || 0), 0) / powerOfTen(scale));
  const filled = numberColumns(chunk).filter(({ values }) => values[last]);
  const areSums = filled.map(({ name, values, scale }) => {
    const total = values[last]! / powerOfTen(scale);
    // The rows may have been rounded after they were added up.
    const tolerance = Math.abs(total) * (scale > 0 ? 1e-4 : 1e-12);
    return Math.abs(sums.get(name)! - 2 * total) <= tolerance;
  });
  if (!areSums.includes(true) || (isBare && areSums.includes(false))) return chunk;
  const told = `The last row, on line ${chunk.lineOf(last)}, is the total of the rows above it and was skipped.`;
  return { ...chunk, batch: sliceBatch(batch, 0, last), messages: messages.with(doubt, told) };
}
