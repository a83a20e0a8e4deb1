import * as arrow from '@uwdata/flechette';
import { dayMs } from '../../../core/calendar/day.ts';
import { textColumn } from '../../../core/columns/build.ts';
import type { CellType } from '../../../core/columns/cast.ts';
import { type Batch, type Column, numericColumn } from '../../../core/columns/column.ts';
import { exactColumn, formatUnits, maxDecimalDigits } from '../../../core/columns/exact.ts';
import { clockType, instantType } from '../../../core/columns/zoned-cast.ts';
import { Fault } from '../../../core/fault.ts';
import type { ByteSource } from '../../byte-source.ts';
import { unsupportedFile } from '../containers/faults.ts';
import { hasSignature, readExactly } from '../containers/sources.ts';
import { type NativeRows, nativeReader } from '../native-reader.ts';
import { cellToJsonText, clockText, millisecondsOf, textOrHex } from '../native-values.ts';
import { type FlatBuffers, flatColumn } from './flat-column.ts';
import { describeMessage, fileSignature, headLength, messageTypes } from './messages.ts';
import { verifyBuffers, verifyHead } from './verify.ts';

const greatestMessageBytes = 32 << 20;
const exactly = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };
const { Type } = arrow;

interface Conversion extends CellType {
  convert(cells: unknown[]): Column;
}

const numeric = <Cell>(type: CellType, convert: (cell: Cell) => number): Conversion => ({
  ...type,
  convert: (cells) =>
    numericColumn(
      type,
      Float64Array.from(cells, (cell) => (cell === null ? Number.NaN : convert(cell as Cell))),
    ),
});

const exact = (type: 'integer' | 'decimal', scale: number): Conversion => ({
  type,
  ...(type === 'decimal' && { scale }),
  convert: (cells) =>
    exactColumn(
      type,
      scale,
      cells.map((cell) => (cell === null ? null : BigInt(cell as bigint))),
    ),
});

const spelled = <Cell>(spell: (cell: Cell) => string): Conversion => ({
  type: 'text',
  convert: (cells) => textColumn(cells.map((cell) => (cell === null ? null : spell(cell as Cell)))),
});

function jsonText(type: arrow.DataType, cell: unknown): string {
  if (cell === null) return 'null';
  const children = 'children' in type ? (type.children as arrow.Field[]) : undefined;
  if (!children) return cellToJsonText(conversionOf(type).convert([cell]), 0);
  const members = (pairs: [string, string][]) => `{${pairs.map(([name, json]) => `${JSON.stringify(name)}:${json}`)}}`;
  if (type.typeId === Type.Struct) {
    return members(children.map(({ name, type }) => [name, jsonText(type, (cell as Record<string, unknown>)[name])]));
  }
  const item = children[0]!.type;
  if (type.typeId !== Type.Map) return `[${Array.from(cell as unknown[], (inner) => jsonText(item, inner))}]`;
  const valueType = (item as arrow.StructType).children[1]!.type;
  return members((cell as [unknown, unknown][]).map(([key, value]) => [String(key), jsonText(valueType, value)]));
}

function conversionOf(type: arrow.DataType): Conversion {
  switch (type.typeId) {
    case Type.Dictionary:
      return conversionOf(type.dictionary);
    case Type.RunEndEncoded:
      return conversionOf(type.children[1]!.type);
    case Type.Bool:
      return numeric({ type: 'boolean' }, Number);
    case Type.Float:
      return numeric({ type: 'number' }, Number);
    case Type.Int:
      return type.bitWidth < 64 ? numeric({ type: 'integer' }, Number) : exact(type.signed ? 'integer' : 'decimal', 0);
    case Type.Decimal:
      if (type.scale < 0 || type.scale > 76) throw new Error(`a decimal has the scale ${type.scale}`);
      if (type.precision <= maxDecimalDigits) return exact('decimal', type.scale);
      return spelled((units: bigint) => formatUnits(units, type.scale));
    case Type.Date:
      return numeric({ type: 'date' }, (ms: number) => Math.floor(ms / dayMs));
    case Type.Timestamp:
      return numeric(type.timezone ? instantType : clockType, (ticks: bigint) =>
        millisecondsOf(ticks, 1000 ** type.unit),
      );
    case Type.Time:
    case Type.Duration:
      return spelled((ticks: bigint) => clockText(Number(ticks), 1000 ** type.unit));
    case Type.Union:
      return spelled(String);
  }
  if ('children' in type) return spelled((cell) => jsonText(type, cell));
  return spelled((cell) => (cell instanceof Uint8Array ? textOrHex(cell) : String(cell)));
}

/** Both the file and the stream form, which differ only in what surrounds the messages. */
async function* messagesOf(source: ByteSource) {
  const isFile = hasSignature(await source.read(0, Math.min(8, source.size)), fileSignature);
  for (let offset = isFile ? 8 : 0; ; ) {
    const prefix = await readExactly(source, offset, 8);
    if (!hasSignature(prefix, '\xff\xff\xff\xff')) {
      throw new Fault('wrong-format', `"${source.name}" is not an Arrow IPC file or stream.`);
    }
    const length = headLength(prefix);
    if (length === 8) return;
    const start = offset;
    const read = async (count: number) => {
      if (count <= greatestMessageBytes) return new Uint8Array(await readExactly(source, start, count));
      throw new Fault('batch-too-large', `A batch in "${source.name}" is over 32 MB. Write it in smaller batches.`);
    };
    const head = await read(length);
    const { bodyLength, ...facts } = describeMessage(head);
    verifyHead(head, facts.type);
    yield { ...facts, read: () => read(length + bodyLength) };
    offset += length + bodyLength;
  }
}

async function openArrow(source: ByteSource): Promise<NativeRows> {
  const messages = messagesOf(source);
  const { value: first } = await messages.next();
  if (first?.type !== messageTypes.schema) throw new Error('it has no schema');
  const preamble = [await first.read()];
  const { fields } = arrow.tableFromIPC(preamble).schema;
  const conversions = fields.map(({ type }) => conversionOf(type));

  function decode(records: Uint8Array) {
    try {
      return arrow.tableFromIPC([...preamble, records], exactly).children;
    } catch (error) {
      if (!/compression codec/.test(String(error))) throw error;
      throw unsupportedFile(source.name, 'a compressed Arrow file', 'Write it uncompressed, or as Parquet.');
    }
  }

  async function* batches(firstRow: number, chunkBytes: number): AsyncGenerator<Batch> {
    let skipped = 0;
    for await (const { type, rowCount, read } of messages) {
      if (type === messageTypes.dictionary) preamble.push(await read());
      const from = Math.min(rowCount, firstRow - skipped);
      skipped += from;
      if (from === rowCount) continue;
      const records = await read();
      const columns = decode(records);
      // A column of nulls or of runs takes no bytes at all.
      const mostValues = (1 << 20) + 8 * [...preamble, records].reduce((sum, { length }) => sum + length, 0);
      for (const { length, data } of columns) {
        if (length !== rowCount) throw new Error('the columns of a batch differ in length');
        verifyBuffers(data[0] as Parameters<typeof verifyBuffers>[0], mostValues);
      }
      const step = Math.ceil(chunkBytes / (records.length / rowCount + 32 * fields.length));
      for (let start = from; start < rowCount; start += step) {
        const length = Math.min(step, rowCount - start);
        const cellsOf = (index: number) => Array.from({ length }, (_, row) => columns[index]!.at(start + row) ?? null);
        const columnAt = ({ type, convert }: Conversion, index: number) => {
          const flat = flatColumn(columns[index]!.data[0] as unknown as FlatBuffers, start, start + length);
          return flat?.type === type ? flat : convert(cellsOf(index));
        };
        yield { rowCount: length, columns: conversions.map(columnAt) };
      }
    }
  }
  return {
    fields: conversions.map(({ convert: _, ...type }, index) => ({ name: fields[index]!.name, ...type })),
    batches,
  };
}

export const readArrow = nativeReader(openArrow);
