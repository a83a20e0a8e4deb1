import { Fault } from '../../core/fault.ts';
import type { MaxRejected } from '../../core/model/load-rules.ts';
import { type Remedy, withOption } from '../../core/remedy.ts';
import type { BlobStore } from '../blob-store.ts';
import type { Reject } from '../formats/reader.ts';
import type { Load, LoadState } from './load.ts';
import { writeJson } from './storage.ts';
import { zoneRemedies } from './time-kinds.ts';

/** A cell that did not fit its column's type. */
export type Misfit = NonNullable<Reject['cell']>;

const maxMisfits = 5;
/** Nothing longer is a word for a missing value. */
const maxWordLength = 40;

/** Keeps the first few different ones, from which the remedies are made. */
export function withMisfits(known: Misfit[] = [], cells: (Misfit | undefined)[]): Misfit[] {
  const misfits = [...known];
  for (const cell of cells) {
    if (misfits.length === maxMisfits) break;
    if (!cell) continue;
    const [column, value] = [cell.column, cell.value.trim().slice(0, maxWordLength + 1)];
    if (!misfits.some((each) => each.column === column && each.value === value)) misfits.push({ ...cell, value });
  }
  return misfits;
}

const rows = (count: number) => `${count.toLocaleString('en')} ${count === 1 ? 'row' : 'rows'}`;
const quoted = (texts: string[]) => new Intl.ListFormat('en').format(texts.map((text) => `"${text}"`));

export const describeRejects = ({ counts, firstReject }: LoadState) =>
  firstReject && `${rows(counts.rejected)} rejected, first ${firstReject}`;

function remediesFor({ counts: { rejected, read }, misfits = [] }: LoadState, nullWords: string[]): Remedy[] {
  const remedies: Remedy[] = [];
  if (rejected < read) {
    const label = `Load without ${rejected === 1 ? 'this row' : `these ${rows(rejected)}`}`;
    remedies.push({ label, change: { maxRejected: rejected }, once: true });
  }
  const values = [...new Set(misfits.map(({ value }) => value))];
  // A cell with a digit in it is a mistyped value, and calling it missing would hide that.
  if (values.length > 0 && values.every((value) => value.length <= maxWordLength && !/\d/.test(value))) {
    remedies.push(withOption(`Read ${quoted(values)} as missing`, { nullWords: [...nullWords, ...values] }));
  }
  const timeZone = misfits.find((misfit) => misfit.timeZone)?.timeZone;
  if (timeZone) remedies.push(...zoneRemedies(timeZone));
  const columns = [...new Set(misfits.map(({ column }) => column))];
  if (columns.length > 0) {
    const columnTypes = Object.fromEntries(columns.map((column) => [column, 'text']));
    remedies.push(withOption(`Read ${quoted(columns)} as text`, { columnTypes }));
  }
  return remedies;
}

const allowedRows = (limit: MaxRejected, read: number) =>
  typeof limit === 'number' ? limit : Math.floor((Number.parseFloat(limit) * read) / 100 + 1e-9);

/** Stops a load that has rejected more rows than it may. The fault says where those rows can be read. */
export async function checkRejectLimit(store: BlobStore, { dataset, rejectLimit }: Load, state: LoadState) {
  const { counts, generation, rejects } = state;
  if (!rejectLimit || counts.rejected <= allowedRows(rejectLimit.max, counts.read)) return;
  const limit = rejectLimit.max === 0 ? '' : ` That is more than maxRejected allows (${rejectLimit.max}).`;
  const what = describeRejects(state)!.replace(/\.?$/, '.');
  throw new Fault('rows-rejected', `${what}${limit} Nothing was loaded into "${dataset}".`, {
    remedies: remediesFor(state, rejectLimit.nullWords ?? []),
    rejectsKey: await writeJson(store, generation, rejects),
  });
}
