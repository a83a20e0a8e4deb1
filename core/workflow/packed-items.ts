import type { Value } from '../expression/value.ts';

/**
 * The items that a for-each has yet to begin. A run's state is read, copied and stored with each event, so they lie
 * in a few texts, which cost little to copy, and each text goes once it is used up.
 */
export interface PackedItems {
  count: number;
  pages: string[];
}

const itemsPerPage = 32;

export const packItems = (items: Value[]): PackedItems => ({
  count: items.length,
  pages: Array.from({ length: Math.ceil(items.length / itemsPerPage) }, (_, page) =>
    JSON.stringify(items.slice(page * itemsPerPage, (page + 1) * itemsPerPage)),
  ),
});

/** Items are taken in order. */
export function takeItem({ pages }: PackedItems, index: number): Value {
  const page = Math.floor(index / itemsPerPage);
  if (page > 0) pages[page - 1] = '';
  return JSON.parse(pages[page]!)[index % itemsPerPage];
}
