import { kindOf } from './spelling.ts';

// Measures of a row given as strings, with '' for a blank cell.

export const isFilled = (cell: string) => cell.trim() !== '';
export const filledCount = (row: string[]) => row.filter(isFilled).length;
export const extent = (row: string[]) => row.findLastIndex(isFilled) + 1;
export const widest = (rows: string[][]) => rows.reduce((most, row) => Math.max(most, extent(row)), 0);
export const isYear = (cell: string) => /^\s*(19|20)\d\d\s*$/.test(cell);

/** Whether a row could name columns. */
export const holdsLabels = (row: string[]) => row.every((cell) => kindOf(cell) === 0 || isYear(cell));

export function quoted(row: string[]): string {
  const text = row.filter(isFilled).join(', ').trim();
  return `"${text.length > 60 ? `${text.slice(0, 60).replace(/[\ud800-\udbff]$/, '')}…` : text}"`;
}
