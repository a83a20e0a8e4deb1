import { dayMs } from '../../../core/calendar/day.ts';
import { cellToText, isNullAt } from '../../../core/columns/cell.ts';
import type { Column, Schema } from '../../../core/columns/column.ts';
import { bigPowerOfTen, powerOfTen } from '../../../core/columns/exact.ts';
import { Fault } from '../../../core/fault.ts';
import type { TableWrite } from '../connector.ts';
import type { Dialect, Session, TargetColumn } from './dialect.ts';
import { quoteTable, tableParts } from './sql.ts';

/** PostgreSQL would cut a long name short, and two tables or columns could then share it. */
export function checkNames(dialect: Dialect, { table, schema }: TableWrite) {
  const [unit, most] = Object.entries(dialect.longestName)[0]!;
  for (const name of [...tableParts(table), ...schema.map((field) => field.name)]) {
    if ((unit === 'bytes' ? Buffer.byteLength(name) : name.length) > most) {
      throw new Fault(
        'name-too-long',
        `"${name}" is longer than the ${most} ${unit} that ${dialect.name} allows a name.`,
      );
    }
  }
}

export const needsCreateTables = (what: string) =>
  new Fault('create-tables-off', `${what}. Create it, or turn on the connection's createTables setting.`);

/** The table's column for each of ours: of the same name, or else the same but for letter case. Adds the missing. */
export async function matchColumns(
  dialect: Dialect,
  session: Session,
  { table, schema }: TableWrite,
  existing: TargetColumn[],
  createTables: boolean,
): Promise<TargetColumn[]> {
  const ours = new Set(schema.map(({ name }) => name));
  const exact = new Map(existing.map((column) => [column.name, column]));
  const loose = new Map(existing.filter(({ name }) => !ours.has(name)).map((one) => [one.name.toLowerCase(), one]));
  const find = (name: string) => exact.get(name) ?? loose.get(name.toLowerCase());
  const missing: Schema = schema.filter(({ name }) => !find(name));
  if (missing.length > 0) {
    if (!createTables) throw needsCreateTables(`The table "${table}" has no column "${missing[0]!.name}"`);
    const additions = missing.map((field) => `ADD COLUMN ${dialect.quote(field.name)} ${dialect.columnType(field)}`);
    await session.query(`ALTER TABLE ${quoteTable(dialect, table)} ${additions.join(', ')}`);
  }
  return schema.map(({ name, type }) => find(name) ?? { name, isLong: type === 'text' });
}

/** Refuses a value that the database would store rounded or without its time of day. */
export function checkFit(column: Column, { name, keeps }: TargetColumn) {
  if (!keeps || column.type === 'text') return;
  const lostDigits = column.type === 'decimal' && keeps !== 'days' ? column.scale - keeps.scale : 0;
  const losesTime = column.type === 'timestamp' && keeps === 'days';
  if (lostDigits <= 0 && !losesTime) return;
  const step = losesTime ? dayMs : powerOfTen(lostDigits);
  const row = column.exact
    ? column.exact.findIndex((units, at) => !isNullAt(column, at) && units % bigPowerOfTen(lostDigits) !== 0n)
    : column.values.findIndex((value) => Math.abs(value % step) > 0);
  if (row < 0) return;
  const advice = 'Round it in the project, or widen the column.';
  throw new Fault(
    'column-too-narrow',
    `The table's column "${name}" cannot hold ${cellToText(column, row)}. ${advice}`,
  );
}
