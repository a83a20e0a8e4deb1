import { isObject } from '../../../core/json.ts';
import type { Path } from '../../api/errors.ts';
import { formatValue } from '../text/labels.ts';
import { isInHolidays } from './known-lists.ts';

const maxWholeLength = 300;
/** How many unchanged characters stay on each side of the part of a long text that differs. */
const context = 40;

/** Writes any JSON value for people to read. With `isNested`, several parts are put in brackets. */
export function writeValue(value: unknown, isNested = false): string {
  if (value === undefined) return 'Not set';
  if (typeof value !== 'object' || value === null) return value === '' ? 'Empty' : formatValue(value);
  const parts = Object.entries(value).map(
    ([key, inner]) => (isObject(value) ? `${key}: ` : '') + writeValue(inner, true),
  );
  return parts.length === 0 ? 'Empty' : isNested && parts.length > 1 ? `(${parts.join(', ')})` : parts.join(', ');
}

/** Turns each holiday into the line that the form shows for it. */
function asLines(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asLines);
  return isObject(value) ? [value.date, value.name].filter(Boolean).join(' ') : value;
}

/** Writes one side of a difference. A long value leaves out the start and end that it shares with `other`. */
export function describeValue(value: unknown, other?: unknown, path: Path = []): string {
  const write = (side: unknown) => writeValue(isInHolidays(path) ? asLines(side) : side);
  const [text, compared] = [write(value), write(other)];
  if (text.length <= maxWholeLength) return text;
  const shortest = Math.min(text.length, compared.length);
  let [start, end] = [0, 0];
  while (start < shortest && text[start] === compared[start]) start++;
  while (start + end < shortest && text.at(-1 - end) === compared.at(-1 - end)) end++;
  const [from, to] = [Math.max(0, start - context), text.length - Math.max(0, end - context)];
  return `${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`;
}
