import { cellToText } from '../../columns/cell.ts';
import type { Column, NumericColumn } from '../../columns/column.ts';
import { withinRows } from '../../columns/compact.ts';
import { Dictionary, type Utf8Entries } from '../../columns/dictionary.ts';
import { take } from '../../columns/select.ts';
import type { Kernel } from '../entry.ts';
import { maskOf } from '../frame.ts';

/** A result for each entry of a dictionary: new entries, numbers, or nothing to leave the work to `run`. */
type PerEntry = (entries: Utf8Entries, size: number) => Utf8Entries | Float64Array | undefined;

const encoder = new TextEncoder();
export const bytesOf = (text: string) => encoder.encode(text);

/**
 * A kernel that works on the UTF-8 of its first argument, and makes no string. `prepare` gets the other arguments,
 * and is not asked unless they are constants other than null.
 */
export function onEntries(prepare: (...constants: never[]) => PerEntry | undefined): Kernel {
  return ([first, ...others], _, site) => {
    if (first?.type !== 'text' || maskOf(first) === 0 || others.some((other) => maskOf(other) !== 0)) return undefined;
    const constants = others.map(constantOf);
    const perEntry = !constants.includes(null) && prepare(...(constants as never[]));
    if (!perEntry) return undefined;
    const { codes, dictionary } = withinRows(first);
    const results = perEntry(dictionary.utf8, dictionary.size);
    if (!(results instanceof Float64Array))
      return results && { type: 'text', codes, dictionary: new Dictionary(results) };
    return take({ type: site.type as NumericColumn['type'], scale: 0, values: results }, codes);
  };
}

function constantOf(column: Column): string | number | null {
  if (column.type === 'text') return cellToText(column, 0);
  return Number.isNaN(column.values[0]) ? null : column.values[0]!;
}

export const byteCount = ({ offsets }: Utf8Entries) => offsets[offsets.length - 1]! - offsets[0]!;

/** Whether `part` is at `at`; the caller knows that there is room for it. */
export function isAt(bytes: Uint8Array, at: number, part: Uint8Array): boolean {
  for (let index = 0; index < part.length; index++) if (bytes[at + index] !== part[index]) return false;
  return true;
}

/** Where `part` first lies wholly within `start` to `end`, or -1. In UTF-8 that is never inside a character. */
export function indexOfBytes(bytes: Uint8Array, start: number, end: number, part: Uint8Array): number {
  if (part.length === 0) return start;
  const first = part[0]!;
  const last = end - part.length;
  for (let at = start; at <= last; at++) if (bytes[at] === first && isAt(bytes, at, part)) return at;
  return -1;
}

/** Copies a few bytes, for which a loop beats `set`, and gives the position after them. */
export function copyBytes(from: Uint8Array, start: number, end: number, to: Uint8Array, position: number): number {
  let next = position;
  for (let at = start; at < end; at++) to[next++] = from[at]!;
  return next;
}
