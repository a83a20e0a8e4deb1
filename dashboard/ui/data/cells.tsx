import { Calendar, Clock, Hash, type LucideIcon, ToggleLeft, Type } from 'lucide-react';
import type { JsonCell } from '../../../core/columns/cell.ts';
import type { ColumnType, Field } from '../../../core/columns/column.ts';

const icons: Record<ColumnType, LucideIcon> = {
  text: Type,
  integer: Hash,
  decimal: Hash,
  number: Hash,
  boolean: ToggleLeft,
  date: Calendar,
  timestamp: Clock,
};

export const alignmentClass = ({ type }: Field) => (icons[type] === Hash ? 'number' : undefined);

/** Formats a cell exactly, without grouping or rounding. Numbers that a double cannot hold arrive as strings. */
export function cellText(cell: JsonCell | undefined, { type, scale = 0 }: Field): string {
  const text = String(cell ?? '');
  if (type !== 'decimal' || scale === 0 || !/^-?\d+(\.\d+)?$/.test(text)) return text;
  const [whole, fraction = ''] = text.split('.');
  return `${whole}.${fraction.padEnd(scale, '0')}`;
}

/** A cell is one line high, so it shows a mark in the place of each line break. */
export const Cell = ({ cell, field }: { cell: JsonCell | undefined; field: Field }) =>
  cell === null ? <span className="null">null</span> : cellText(cell, field).replace(/\r\n|[\n\r\u2028\u2029]/g, ' ↵ ');

const timeKindLabels = { instant: 'instants shown in UTC', clock: 'clock times with no zone' };

export function ColumnName({ field: { name, type, timeKind } }: { field: Field }) {
  const Icon = icons[type];
  const kind = timeKind ? `, ${timeKindLabels[timeKind]}` : '';
  return (
    <span className="line" title={`${name} (${type}${kind})`}>
      <Icon className="type-icon" role="img" aria-label={type} />
      <span className="clip">{name}</span>
    </span>
  );
}
