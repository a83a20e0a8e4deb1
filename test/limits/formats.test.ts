import { parquetWriteBuffer } from 'hyparquet-writer';
import { readFile } from '../../engine/formats/read-file.ts';
import { firstLessons } from '../../engine/typing/lessons.ts';
import { zipOf } from '../support/archives.ts';
import { workbookParts, writeTable } from '../support/formats.ts';
import { memorySource } from '../support/memory-storage.ts';
import { readTable } from '../support/read-table.ts';
import { testLimits, whole } from './support/boundary.ts';
import { textOf } from './support/sizes.ts';

const mega = 1 << 20;

/** A small file whose footer, with its length and signature, is padded to this size. */
async function readFooterOf(size) {
  const { bytes } = await writeTable('a.parquet', [{ name: 'a', type: 'integer' }], [[[1]]]);
  const padding = Buffer.alloc(size - bytes.readUInt32LE(bytes.length - 8) - 8);
  const file = Buffer.concat([bytes.subarray(0, -8), padding, bytes.subarray(-8)]);
  file.writeUInt32LE(size - 8, file.length - 8);
  whole((await readTable(file, {}, { name: 'a.parquet' })).rows.length === 1);
}

async function readPageOf(valueCount) {
  const columnData = [
    { name: 'a', type: 'INT32', encoding: 'PLAIN', nullable: false, data: new Int32Array(valueCount) },
  ];
  const file = parquetWriteBuffer({
    columnData,
    rowGroupSize: 1e9,
    pageSize: 1e9,
    statistics: false,
    codec: 'UNCOMPRESSED',
  });
  const request = { options: {}, lessons: firstLessons(), breathe: async () => {} };
  let rowCount = 0;
  for await (const { batch } of readFile(memorySource('a.parquet', file), request)) rowCount += batch.rowCount;
  whole(rowCount === valueCount);
}

function readSharedTexts(count) {
  const parts = workbookParts({ S: [['a'], [1]] }, { strings: [] });
  const file = zipOf({ ...parts, 'xl/sharedStrings.xml': `<sst>${'<si/>'.repeat(count)}</sst>` }, { stored: true });
  return readTable(file, {}, { name: 'a.xlsx' });
}

async function guessRecordsAfter(bytes) {
  const file = `<all><note>${textOf(bytes)}</note>${'<p><a>1</a></p>'.repeat(3)}</all>`;
  const { rows, messages } = await readTable(file, {}, { name: 'a.xml' });
  if (rows.length !== 3) throw new Error(messages.join());
}

testLimits([
  ["a Parquet file's footer", 8 * mega, readFooterOf, /^footer-too-large/],
  ['values in a Parquet page', 4 * mega, readPageOf, /^page-too-large/],
  ["a workbook's shared texts", 4 * mega - 1, readSharedTexts, /^workbook-too-large/],
  ['bytes before the records in XML', mega / 2 - 100, guessRecordsAfter, /The option recordPath/, mega / 2],
]);
