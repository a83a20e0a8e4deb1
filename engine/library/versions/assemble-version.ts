import { formatDay } from '../../../core/calendar/day.ts';
import type { Schema } from '../../../core/columns/column.ts';
import type { VersionContent } from '../../../core/model/version.ts';
import type { BlobStore } from '../../blob-store.ts';
import { joinDigests, sha256 } from '../parts/digest.ts';
import { type Part, totalRows } from '../parts/part.ts';
import { writeJson } from '../parts/storage.ts';
import { enclosingSpan } from './days.ts';
import { allRejects, type Manifest, type Page, writePages } from './manifest.ts';
import type { Rewriter } from './remove-rows.ts';
import { fetchParts } from './scan.ts';

const smallPartBytes = 32 << 10;
const maxSmallParts = 16;

/** Merges many small trailing parts into one. Otherwise frequent small loads would each cost readers a request. */
export async function compactSmallParts({ context, writer, schema }: Rewriter, parts: Part[]): Promise<Part[]> {
  const start = parts.findLastIndex(({ byteSize }) => byteSize >= smallPartBytes) + 1;
  const small = parts.slice(start);
  if (small.length <= maxSmallParts) return parts;
  for await (const [part, rows] of fetchParts(context.store, small, schema))
    await writer.addFetched(schema, rows, part.segments);
  return [...parts.slice(0, start), ...(await writer.take())];
}

/** Stores the pages that are not stored yet. A short last page stays inline in the manifest. */
export async function assemblePages(rewrite: Rewriter, generation: number, inputPages: Page[]): Promise<Page[]> {
  const { context, dayRule } = rewrite;
  const pages: Page[] = [];
  let unpaged: Part[] = [];
  for (const page of inputPages) {
    if ('items' in page) unpaged = unpaged.concat(page.items);
    else pages.push(...(await writePages(context.store, generation, unpaged.splice(0), dayRule, false)), page);
  }
  const tail = await compactSmallParts(rewrite, unpaged);
  return [...pages, ...(await writePages(context.store, generation, tail, dayRule, true))];
}

function contentHash(
  { schema, pages }: Pick<Manifest, 'schema' | 'pages'>,
  order: 'in order' | 'in any order',
): string {
  const { rowCount, lanes } = joinDigests(pages);
  const columns = schema.map(({ name, type, scale = 0, timeKind }) => [name, timeKind ?? type, scale]);
  return sha256(JSON.stringify([columns, rowCount, order === 'in order' ? lanes.slice(0, 2) : lanes.slice(2)]));
}

export const haveSameRows = (a: Manifest, b: Manifest) =>
  contentHash(a, 'in any order') === contentHash(b, 'in any order');

export function versionContent(manifest: { schema: Schema; pages: Page[] }, manifestKey: string): VersionContent {
  const { schema, pages } = manifest;
  const days = pages.map((page) => page.days).reduce(enclosingSpan, undefined);
  const rejectCount = totalRows(allRejects(manifest));
  return {
    manifestKey,
    contentHash: contentHash(manifest, 'in order'),
    columns: schema,
    rowCount: totalRows(pages),
    byteSize: pages.reduce((sum, { byteSize }) => sum + byteSize, 0),
    ...(rejectCount > 0 && { rejectCount }),
    ...(days && { firstDay: formatDay(days[0]), lastDay: formatDay(days[1]) }),
  };
}

export const storeVersion = async (store: BlobStore, generation: number, manifest: Manifest) =>
  versionContent(manifest, await writeJson(store, generation, manifest));
