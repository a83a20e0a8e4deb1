import * as arrow from '@uwdata/flechette';
import { dayMs } from '../../../core/calendar/day.ts';
import { textColumn } from '../../../core/columns/build.ts';
import { cellToText } from '../../../core/columns/cell.ts';
import { type CellType, type Column, numericColumn } from '../../../core/columns/column.ts';
import { exactColumn, formatUnits, maxDecimalDigits } from '../../../core/columns/exact.ts';
import { clockType, instantType } from '../../../core/columns/zoned-cast.ts';
import { cellToJsonText, clockText, intervalText, millisecondsOf, textOrHex, uuidText } from '../native-values.ts';
import { periodOf } from '../pandas.ts';
import { fromFloat16, fromFloat32 } from '../short-floats.ts';

const { Type, IntervalUnit } = arrow;

/** What the cells of an Arrow type become. */
export interface Conversion extends CellType {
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

function jsonText(field: arrow.Field, cell: unknown): string {
  if (cell === null) return 'null';
  const { type } = field;
  const children = 'children' in type ? (type.children as arrow.Field[]) : undefined;
  if (!children || type.typeId === Type.Union || type.typeId === Type.RunEndEncoded) {
    return cellToJsonText(conversionOfField(field).convert([cell]), 0);
  }
  const members = (pairs: [string, string][]) => `{${pairs.map(([name, json]) => `${JSON.stringify(name)}:${json}`)}}`;
  if (type.typeId === Type.Struct) {
    return members(
      children.map((child) => [child.name, jsonText(child, (cell as Record<string, unknown>)[child.name])]),
    );
  }
  const item = children[0]!;
  if (type.typeId !== Type.Map) return `[${Array.from(cell as unknown[], (inner) => jsonText(item, inner))}]`;
  const [keys, values] = (item.type as arrow.StructType).children as [arrow.Field, arrow.Field];
  const keyText = (key: unknown) => cellToText(conversionOfField(keys).convert([key]), 0)!;
  return members((cell as [unknown, unknown][]).map(([key, value]) => [keyText(key), jsonText(values, value)]));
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
      return numeric<number>({ type: 'number' }, [fromFloat16, fromFloat32, Number][type.precision]!);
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
      return spelled((ticks: bigint) => clockText(ticks, 1000 ** type.unit));
    case Type.Interval:
      return intervalOf(type);
    case Type.Union:
      return spelled(String);
  }
  if ('children' in type) return spelled((cell) => jsonText(arrow.field('', type), cell));
  return spelled((cell) => (cell instanceof Uint8Array ? textOrHex(cell) : String(cell)));
}

function intervalOf({ unit }: arrow.IntervalType): Conversion {
  if (unit === IntervalUnit.YEAR_MONTH) return spelled((months: number) => intervalText(months, 0, 0));
  if (unit === IntervalUnit.DAY_TIME)
    return spelled(([days, ms]: [number, number]) => intervalText(0, days, ms / 1000));
  return spelled(([months, days, nanos]: [number, number, number]) => intervalText(months, days, nanos / 1e9));
}

/** For a field whose metadata says that its stored values stand for something else. */
export function extensionOf({ metadata }: arrow.Field): Conversion | undefined {
  const name = metadata?.get('ARROW:extension:name');
  if (name === 'arrow.uuid') return spelled(uuidText);
  if (name === 'arrow.bool8') return numeric({ type: 'boolean' }, (cell: number) => (cell ? 1 : 0));
  const period = name === 'pandas.period' ? periodOf(metadata.get('ARROW:extension:metadata')) : undefined;
  return period && ('spell' in period ? spelled(period.spell) : numeric(period.type, period.convert));
}

export const conversionOfField = (field: arrow.Field) => extensionOf(field) ?? conversionOf(field.type);
