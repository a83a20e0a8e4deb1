import { addDays } from '../../../core/calendar/day.ts';
import { Fault } from '../../../core/fault.ts';
import type { RowFilter, TableSource } from '../connector.ts';
import type { Dialect } from './dialect.ts';

const namePart = '(?:"((?:[^"]|"")+)"|([^".]+))';
const tablePattern = new RegExp(`^(?:${namePart}\\.)?${namePart}$`);

/** `orders`, `sales.orders` or `"a.b".orders` as its one or two names. */
export function tableParts(table: string): string[] {
  const parts = tablePattern.exec(table);
  if (!parts || table.includes('\0')) {
    throw new Fault('invalid-table', `"${table}" is not a table's name. Write table or schema.table.`);
  }
  return [parts[1]?.replaceAll('""', '"') ?? parts[2], parts[3]?.replaceAll('""', '"') ?? parts[4]].filter(
    (part) => part !== undefined,
  );
}

export const spellNamePart = (name: string) => (/[".]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);

export const quoteTable = (dialect: Dialect, table: string) => tableParts(table).map(dialect.quote).join('.');

/** The session is read-only whatever the text says; this only gives the common mistake a plain message. */
function selectOf(query: string): string {
  const start = query.replace(/--.*|#.*|\/\*[\s\S]*?(?:\*\/|$)/g, ' ');
  if (!/^[\s(]*(?:select|with|values|table)\b/i.test(start) || query.includes('\0')) {
    throw new Fault('invalid-query', 'A source query only reads: it is one statement that starts with SELECT or WITH.');
  }
  return query.trimEnd().replace(/;\s*(?:--[^\n']{0,500})?$/, '');
}

/** The line break ends a comment on the query's last line. */
export const fromClause = (dialect: Dialect, { table, query }: TableSource) =>
  table === undefined ? `(${selectOf(query!)}\n) AS source` : quoteTable(dialect, table);

export const isUpTo = (dialect: Dialect, column: string, day: string) =>
  `${dialect.quote(column)} < ${dialect.literal(addDays(day, 1))}`;

function condition(dialect: Dialect, filter: RowFilter): string {
  if ('not' in filter) return `(${condition(dialect, filter.not)}) IS NOT TRUE`;
  const column = dialect.quote(filter.column);
  if ('upTo' in filter) return `${column} <= ${dialect.literal(filter.upTo)}`;
  if ('above' in filter) return `${column} > ${dialect.literal(filter.above)}`;
  if ('from' in filter) {
    return `${column} >= ${dialect.literal(filter.from)} AND ${isUpTo(dialect, filter.column, filter.to)}`;
  }
  const values = filter.values.filter((value) => value !== null).map(dialect.literal);
  const listed = values.length > 0 ? `${column} IN (${values.join(', ')})` : 'FALSE';
  return filter.values.includes(null) ? `(${listed} OR ${column} IS NULL)` : listed;
}

export function selectFrom(dialect: Dialect, source: TableSource, filters: RowFilter[]): string {
  // Left as it is where it can be: MariaDB drops the order of a query inside another.
  if (source.query !== undefined && filters.length === 0) return selectOf(source.query);
  const conditions = filters.map((filter) => condition(dialect, filter));
  return `SELECT * FROM ${fromClause(dialect, source)} WHERE ${conditions.join(' AND ') || 'TRUE'}`;
}
