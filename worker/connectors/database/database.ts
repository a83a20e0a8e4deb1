import { isDay } from '../../../core/calendar/day.ts';
import { sliceBatch } from '../../../core/columns/select.ts';
import { Fault } from '../../../core/fault.ts';
import { mostBrowseItems } from '../browse-items.ts';
import type { BrowseItem, ConnectorContext, DatabaseConnector } from '../connector.ts';
import type { Dialect } from './dialect.ts';
import { fromClause, isUpTo, selectFrom, spellNamePart } from './sql.ts';
import { writeTable } from './write-table.ts';

/** Each call has a connection of its own, so none sees another's transaction or settings. */
export function databaseConnector(
  dialect: Dialect,
  createTables: boolean,
  context: ConnectorContext,
): DatabaseConnector {
  async function ask(sql: string) {
    const session = await dialect.open();
    try {
      await session.beginReading();
      return await session.query(sql);
    } finally {
      session.close();
    }
  }

  return {
    holds: 'tables',
    close: async () => {},
    async test() {
      const version = (await ask('SELECT version()'))[0]![0]!;
      return `Signed in to ${dialect.name} ${/\d\S*/.exec(version)}.`;
    },
    hasRows: async (source) => (await ask(`SELECT 1 FROM ${fromClause(dialect, source)} LIMIT 1`)).length > 0,
    write: (request) => writeTable(dialect, request, createTables, context),

    async browse(path) {
      const tables = `(${dialect.tablesQuery}) AS known`;
      const rows = await ask(
        path === ''
          ? `SELECT DISTINCT folder, 'schema' FROM ${tables} ORDER BY 1 LIMIT ${mostBrowseItems}`
          : `SELECT name, kind FROM ${tables} WHERE folder = ${dialect.literal(path)} ORDER BY 1 LIMIT ${mostBrowseItems}`,
      );
      return rows.map(([name, type]) => ({
        type: type as BrowseItem['type'],
        name: name!,
        path: path === '' ? name! : `${spellNamePart(path)}.${spellNamePart(name!)}`,
      }));
    },

    async cutPoints(source, filters, column, every, most) {
      const key = dialect.quote(column);
      const numbered = `SELECT ${key} AS point, row_number() OVER (ORDER BY ${key}) AS place, count(*) OVER () AS total
        FROM (${selectFrom(dialect, source, filters)}\n) AS kept WHERE ${key} IS NOT NULL`;
      const rows = await ask(
        `SELECT point FROM (${numbered}) AS numbered WHERE place % ${every} = 0 AND place < total ORDER BY place LIMIT ${most}`,
      );
      return [...new Set(rows.map(([point]) => point!))];
    },

    async lastDay(source, column, upTo) {
      const newest = `SELECT max(${dialect.quote(column)}) FROM ${fromClause(dialect, source)}`;
      const day = (await ask(`${newest} WHERE ${isUpTo(dialect, column, upTo)}`))[0]![0]?.slice(0, 10);
      if (day === undefined || isDay(day)) return day;
      throw new Fault('not-a-date-column', `The column "${column}" does not hold dates.`);
    },

    async *read(source, { filters = [], limit } = {}) {
      const select = selectFrom(dialect, source, filters);
      const session = await dialect.open();
      try {
        await session.beginReading();
        let left = limit ?? Number.POSITIVE_INFINITY;
        for await (const { schema, batch } of session.read(select, limit)) {
          yield { schema, batch: sliceBatch(batch, 0, left) };
          left -= batch.rowCount;
          if (left <= 0) return;
        }
      } finally {
        session.close();
      }
    },
  };
}
