import { limitLength } from '../failure.ts';

// Positions and lengths count code points, so that no function cuts a character in two.

const surrogate = /[\ud800-\udfff]/;

export function characterCount(text: string): number {
  if (!surrogate.test(text)) return text.length;
  let count = 0;
  for (const _ of text) count++;
  return count;
}

/** As `String.slice`. */
export const sliceCharacters = (text: string, start: number, end?: number) =>
  surrogate.test(text) ? [...text].slice(start, end).join('') : text.slice(start, end);

/** From 1, or 0 if the part is not there. */
export function positionOf(text: string, part: string, from = 1): number {
  if (from - 1 > text.length) return 0;
  const at = text.indexOf(part, from > 1 ? sliceCharacters(text, 0, from - 1).length : 0);
  return at < 0 ? 0 : characterCount(text.slice(0, at)) + 1;
}

export const splitText = (text: string, separator: string) => (separator === '' ? [...text] : text.split(separator));

export function joinText(parts: string[], separator: string): string {
  limitLength(parts.reduce((sum, part) => sum + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

export const withoutAccents = (text: string) =>
  text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
