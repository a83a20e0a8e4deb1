import { type FileMetaData, parquetMetadata, parquetSchema, type RowGroup, type SchemaTree } from 'hyparquet';
import { getTreePath, isFlatColumn } from 'hyparquet/src/schema.js';
import { viewOf } from '../../../core/columns/bytes.ts';
import { type Batch, cellTypeFrom } from '../../../core/columns/column.ts';
import { Fault } from '../../../core/fault.ts';
import type { ByteSource } from '../../byte-source.ts';
import { truncatedFile, unsupportedFile } from '../containers/faults.ts';
import { hasSignature, readExactly } from '../containers/sources.ts';
import { type NativeRows, nativeReader } from '../native-reader.ts';
import { ColumnPages, chunkStart } from './column-pages.ts';
import { type ColumnReader, FlatColumn } from './flat-column.ts';
import { leafType } from './leaf-types.ts';
import { NestedColumn } from './nested-column.ts';
import { thriftLength } from './thrift-length.ts';

const greatestFooterBytes = 8 << 20;
/** Shared out among the columns: once for the read-ahead, once for dictionaries, and twice for decoded pages. */
const heldBytes = 10 << 20;
const nestedValueBytes = 60;

async function readFooter(source: ByteSource): Promise<FileMetaData> {
  const tail = await readExactly(source, Math.max(0, source.size - 8), 8);
  if (hasSignature(tail, 'PARE', 4)) throw unsupportedFile(source.name, 'encrypted', 'Write it without encryption.');
  if (!hasSignature(tail, 'PAR1', 4)) {
    if (hasSignature(await source.read(0, 4), 'PAR1')) throw truncatedFile(source.name);
    throw new Fault('wrong-format', `"${source.name}" is not a Parquet file.`);
  }
  const length = viewOf(tail).getUint32(0, true) + 8;
  if (length > source.size) throw new Error('its footer is longer than the file');
  if (length > greatestFooterBytes) {
    throw new Fault(
      'footer-too-large',
      `The footer of "${source.name}" is over 8 MB. Write it with larger row groups.`,
    );
  }
  const footer = new Uint8Array(await readExactly(source, source.size - length, length));
  if (thriftLength(footer) === undefined) throw new Error('its footer cannot be read');
  return parquetMetadata(footer.buffer, { geoparquet: false });
}

/** A small row group is fetched in one request, not in one or more for each column. */
async function withGroupFetched(source: ByteSource, group: RowGroup): Promise<ByteSource> {
  const chunks = group.columns.map(({ meta_data }) => meta_data!);
  const start = chunks.reduce((least, chunk) => Math.min(least, chunkStart(chunk)), source.size);
  const end = chunks.reduce(
    (most, chunk) => Math.max(most, chunkStart(chunk) + Number(chunk.total_compressed_size)),
    0,
  );
  if (start < 0 || end > source.size) throw new Error('a column lies outside the file');
  if (end - start > heldBytes) return source;
  const bytes = await readExactly(source, start, end - start);
  const read = async (offset: number, length: number) =>
    offset + length <= end ? bytes.subarray(offset - start, offset - start + length) : source.read(offset, length);
  return { name: source.name, size: source.size, stream: (offset) => source.stream(offset), read };
}

function openColumns(source: ByteSource, root: SchemaTree, group: RowGroup): ColumnReader[] {
  const shareBytes = Math.ceil(heldBytes / group.columns.length);
  const remaining = group.columns.map(({ meta_data }) => meta_data!);
  const leafCount = (node: SchemaTree): number => node.children.reduce((sum, child) => sum + leafCount(child), 0) || 1;
  // Chunks come in the order of the schema's leaves. Names cannot match them up, since names may repeat.
  return root.children.map((node) => {
    const chunks = remaining.splice(0, leafCount(node));
    const pages = chunks.map((chunk) => {
      const schemaPath = [root, ...getTreePath(node, chunk.path_in_schema.slice(1))];
      return [chunk.path_in_schema.join('.'), new ColumnPages(source, chunk, schemaPath, shareBytes)] as const;
    });
    if (isFlatColumn([root, node])) return new FlatColumn(pages[0]![1], 2 * shareBytes);
    const bytes = chunks.reduce(
      (sum, chunk) => sum + 2 * Number(chunk.total_uncompressed_size) + nestedValueBytes * Number(chunk.num_values),
      0,
    );
    return new NestedColumn(source.name, node, new Map(pages), bytes / Number(group.num_rows));
  });
}

async function openParquet(source: ByteSource): Promise<NativeRows> {
  const footer = await readFooter(source);
  const root = parquetSchema(footer);
  const fields = root.children.map((node) => {
    const type = isFlatColumn([root, node]) ? leafType(node.element) : { type: 'text' as const };
    return { name: node.element.name, ...cellTypeFrom(type) };
  });

  async function* batches(firstRow: number, chunkBytes: number): AsyncGenerator<Batch> {
    let groupEnd = 0;
    for (const group of footer.row_groups) {
      const rowCount = Number(group.num_rows);
      let start = Math.max(0, firstRow - groupEnd);
      groupEnd += rowCount;
      if (start >= rowCount) continue;
      const readers = openColumns(await withGroupFetched(source, group), root, group);
      while (start < rowCount) {
        let rowBytes = 8;
        for (const reader of readers) rowBytes += Math.max(8, await reader.rowBytes(start));
        const end = Math.min(rowCount, start + Math.ceil(chunkBytes / rowBytes));
        const columns = [];
        for (const reader of readers) columns.push(await reader.read(start, end));
        yield { rowCount: end - start, columns };
        start = end;
      }
    }
  }
  return { fields, batches };
}

export const readParquet = nativeReader(openParquet);
