import { isNumberType } from '../../core/columns/cast.ts';
import { cellToText } from '../../core/columns/cell.ts';
import type { NumericColumn } from '../../core/columns/column.ts';
import { powerOfTen } from '../../core/columns/exact.ts';
import { sliceBatch } from '../../core/columns/select.ts';
import { isTotalLabel, mayBeTotal } from '../typing/footer.ts';
import type { Chunk } from './reader.ts';

const numberColumns = ({ schema, batch }: Chunk) =>
  schema.flatMap(({ name, type }, at) => (isNumberType(type) ? { name, ...(batch.columns[at] as NumericColumn) } : []));

/**
 * A last row labelled Total that has the shape of data is a total if one of its numbers is the sum of those above it.
 * `readAgain` gives the whole file, so that no other file pays for the sums.
 */
export async function withoutTotalRow(chunk: Chunk, readAgain: () => AsyncIterable<Chunk>): Promise<Chunk> {
  const { batch, messages } = chunk;
  const last = batch.rowCount - 1;
  const doubt = messages.findIndex((message) => message.endsWith(mayBeTotal));
  if (doubt < 0 || last < 0) return chunk;
  const label = batch.columns.map((column) => cellToText(column, last)).find((text) => text?.trim());
  if (!label || !isTotalLabel(label)) return chunk;

  const sums = new Map<string, number>();
  for await (const each of readAgain())
    for (const { name, values, scale } of numberColumns(each))
      sums.set(name, (sums.get(name) ?? 0) + values.reduce((sum, value) => sum + (value || 0), 0) / powerOfTen(scale));
  const isSum = numberColumns(chunk).some(({ name, values, scale }) => {
    const total = values[last]! / powerOfTen(scale);
    // The rows may have been rounded after they were added up.
    const tolerance = Math.abs(total) * (scale > 0 ? 1e-4 : 1e-12);
    return total !== 0 && Math.abs(sums.get(name)! - 2 * total) <= tolerance;
  });
  if (!isSum) return chunk;
  const told = `The last row, on line ${chunk.lineOf(last)}, is the total of the rows above it and was skipped.`;
  return { ...chunk, batch: sliceBatch(batch, 0, last), messages: messages.with(doubt, told) };
}
