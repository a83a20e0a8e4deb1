import { doubleMetaphone } from 'double-metaphone';
import { withoutAccents } from '../expression/functions/characters.ts';

// Texts that give the same key are probably spellings of one thing. An empty key says nothing.

const beyondAscii = /[^ -~]/;

/** Going through upper case turns ß into ss. */
const folded = (text: string) =>
  beyondAscii.test(text) ? withoutAccents(text.normalize('NFKC').toUpperCase().toLowerCase()) : text.toLowerCase();

/** Apostrophes and full stops sit inside words, as in O'Neil and U.S.A., unless they part digits. */
const wordsOf = (text: string): string[] =>
  folded(text)
    .replace(/['’]|(?<!\d)\.|\.(?!\d)/g, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Only letters and digits, without case and accents. */
export const bareText = (text: string) => folded(text).replace(/[^\p{L}\p{M}\p{N}]+/gu, '');

const asSet = (parts: string[]) => [...new Set(parts)].sort().join(' ');

/** The same words in any order. */
export const fingerprint = (text: string) => asSet(wordsOf(text));

/** The same runs of `size` letters, wherever the spaces are. */
export function ngramFingerprint(text: string, size: number): string {
  const letters = [...bareText(text)];
  const count = Math.max(1, letters.length - size + 1);
  return asSet(Array.from({ length: count }, (_, at) => letters.slice(at, at + size).join('')));
}

/** Words that sound alike. Numbers and other scripts have no sound here, and must agree as they are written. */
export const phoneticKey = (text: string) =>
  asSet(wordsOf(text).map((word) => (/^[a-z]+$/.test(word) && doubleMetaphone(word)[0]) || word));
