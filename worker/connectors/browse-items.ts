import type { Page } from '../../core/page.ts';
import type { BrowseItem, FileEntry } from './connector.ts';
import { fileName } from './file-path.ts';

export const maxBrowseItems = 1000;

/** One page of a folder. `next` is the store's cursor for the following page. */
type Listing = { folders: string[]; files: FileEntry[]; next?: string };

export const browseItems = ({ folders, files }: Listing): BrowseItem[] => [
  ...folders.map((path): BrowseItem => ({ type: 'folder', name: fileName(path), path })),
  ...files.map(
    ({ path, size, modifiedAt }): BrowseItem => ({ type: 'file', name: fileName(path), path, size, modifiedAt }),
  ),
];

/** A store may return short or empty pages before the end, so they are joined until there are enough items. */
export async function browsePages(pages: AsyncIterable<Listing>): Promise<Page<BrowseItem>> {
  const found: Listing = { folders: [], files: [] };
  for await (const { folders, files, next } of pages) {
    found.folders.push(...folders);
    found.files.push(...files);
    found.next = next;
    if (found.folders.length + found.files.length >= maxBrowseItems) break;
  }
  return { items: browseItems(found), nextCursor: found.next ?? null };
}

/** For a store without cursors of its own, the cursor is the number of items on the earlier pages. */
export const browseOffset = (cursor = '') => (/^\d{1,9}$/.test(cursor) ? Number(cursor) : 0);

/** Builds a page from the items that start at the cursor's offset. */
export const pageAtOffset = (rest: BrowseItem[], cursor?: string): Page<BrowseItem> => ({
  items: rest.slice(0, maxBrowseItems),
  nextCursor: rest.length > maxBrowseItems ? String(browseOffset(cursor) + maxBrowseItems) : null,
});
