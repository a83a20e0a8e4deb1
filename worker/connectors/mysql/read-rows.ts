import { dayMs, dayNumberOf } from '../../../core/calendar/day.ts';
import { textColumn } from '../../../core/columns/build.ts';
import { exactColumn } from '../../../core/columns/exact.ts';
import { Fault } from '../../../core/fault.ts';
import { type CellBlock, checkRowSize } from '../database/cell-block.ts';
import {
  type CellReader,
  mapCells,
  numeralReader,
  numericReader,
  readText,
  withMicros,
} from '../database/cell-readers.ts';

const twoDigits = (bytes: Uint8Array, at: number) => bytes[at]! * 10 + bytes[at + 1]! - 528;

/** A zero date, which MySQL uses for "none", is null. */
function dayAt({ bytes }: CellBlock, at: number) {
  const month = twoDigits(bytes, at + 5);
  const day = twoDigits(bytes, at + 8);
  return month && day ? dayNumberOf(twoDigits(bytes, at) * 100 + twoDigits(bytes, at + 2), month, day) : Number.NaN;
}

const readDate = numericReader('date', dayAt);
const readTimestamp = numericReader('timestamp', (block, at, end) => {
  const { bytes } = block;
  const seconds = twoDigits(bytes, at + 11) * 3600 + twoDigits(bytes, at + 14) * 60 + twoDigits(bytes, at + 17);
  let micros = 0;
  for (let digit = at + 20; digit < at + 26; digit++) micros = micros * 10 + (digit < end ? bytes[digit]! - 48 : 0);
  return withMicros(dayAt(block, at) * dayMs + seconds * 1000 + Math.floor(micros / 1000), micros % 1000);
});

const readFloat: CellReader = (block, column) => {
  const { codes, dictionary } = readText(block, column);
  const { strings } = dictionary;
  const values = new Float64Array(codes.length).map((_, row) => Number(strings[codes[row]!]));
  return { type: 'number', scale: 0, values };
};

const hexCells = (block: CellBlock, column: number) =>
  mapCells(block, column, (start, end) => block.bytes.toString('hex', start, end));
const readBinary: CellReader = (block, column) => textColumn(hexCells(block, column));
const readFlag = numericReader('boolean', ({ bytes }, at) => bytes[at]! & 1);
const readBits =
  (count: number): CellReader =>
  (block, column) => {
    const units = hexCells(block, column).map((hex) => (hex === null ? null : BigInt(`0x0${hex}`)));
    return exactColumn(count < 64 ? 'integer' : 'decimal', 0, units);
  };

const binaryCharset = 63;

/** By the protocol's type codes. */
function readerOf(type: number, charset: number, length: number, scale: number): CellReader {
  if ([1, 2, 3, 8, 9, 13].includes(type)) return numeralReader('integer');
  if (type === 0 || type === 246) return numeralReader('decimal', scale > 30 ? 0 : scale);
  if (type === 4 || type === 5) return readFloat;
  if (type === 10 || type === 14) return readDate;
  if (type === 7 || type === 12) return readTimestamp;
  if (type === 16) return length === 1 ? readFlag : readBits(length);
  return charset === binaryCharset && (type >= 249 || type === 15 || type === 242) ? readBinary : readText;
}

const [okPacket, nullCell, endPacket, errorPacket] = [0, 0xfb, 0xfe, 0xff];

/** Scans the answer to a query: a count, a description of each column, which fills `names` and `readers`, then rows. */
export function resultScanner(block: CellBlock, names: string[], readers: CellReader[]): () => boolean {
  let at = 0;
  let hasSeparator = true;

  function readLength({ bytes, view }: CellBlock) {
    const first = bytes[at++]!;
    if (first < nullCell) return first;
    if (first === nullCell) return -1;
    const size = first === 0xfc ? 2 : first === 0xfd ? 3 : 8;
    at += size;
    return view.getUint16(at - size, true) + (size > 2 ? bytes[at - size + 2]! << 16 : 0);
  }

  function describeColumn(end: number) {
    const { bytes, view } = block;
    for (let skipped = 0; skipped < 4; skipped++) {
      const length = readLength(block);
      at += length;
    }
    const length = readLength(block);
    names.push(bytes.toString('utf8', at, at + length));
    readers.push(
      readerOf(bytes[end - 6]!, view.getUint16(end - 12, true), view.getUint32(end - 10, true), bytes[end - 3]!),
    );
  }

  return () => {
    const { bytes, view, filled } = block;
    for (let start = block.scanned; start + 4 <= filled && !block.isFull; start = block.scanned) {
      const end = start + 4 + (view.getUint32(start, true) & 0xffffff);
      checkRowSize(end - start);
      if (end > filled) break;
      block.scanned = end;
      at = start + 4;
      const { width, starts, ends, mostRows } = block;
      if (bytes[at] === errorPacket) {
        const sqlMessage = bytes.toString('utf8', at + 9, end);
        throw Object.assign(new Error(sqlMessage), { errno: view.getUint16(at + 1, true), sqlMessage });
      }
      if (width === 0) {
        if (bytes[at] === okPacket) throw new Fault('invalid-query', 'The query gives no columns.');
        block.setWidth(readLength(block));
      } else if (names.length < width) describeColumn(end);
      else if (bytes[at] === endPacket) {
        if (!hasSeparator) return true;
        hasSeparator = false;
      } else {
        for (let cell = block.rowCount++; cell < starts.length; cell += mostRows) {
          const length = readLength(block);
          starts[cell] = length < 0 ? -1 : at;
          if (length > 0) at += length;
          ends[cell] = at;
        }
      }
    }
    return false;
  };
}
