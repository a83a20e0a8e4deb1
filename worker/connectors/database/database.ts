import { isDay } from '../../../core/calendar/day.ts';
import { cellToText } from '../../../core/columns/cell.ts';
import { sliceBatch } from '../../../core/columns/select.ts';
import { castInZone, clockType } from '../../../core/columns/zoned-cast.ts';
import { Fault } from '../../../core/fault.ts';
import { type ConnectionOf, connectionRights } from '../../../core/model/connection.ts';
import { browseOffset, maxBrowseItems, pageAtOffset } from '../browse-items.ts';
import type { BrowseItem, ConnectorContext, DatabaseConnector, RowFilter, TableSource } from '../connector.ts';
import type { Dialect, Session } from './dialect.ts';
import { formatNamePart, selectFrom } from './sql.ts';
import { writeTable } from './write-table.ts';

/** Each call opens its own connection, so that no call sees another's transaction or settings. */
export function databaseConnector<Settings extends ConnectionOf<'postgres' | 'mysql'>>(
  dialect: Dialect,
  openSession: (connection: Settings, allowedHosts?: string) => Promise<Session>,
  connection: Settings,
  context: ConnectorContext,
): DatabaseConnector {
  const open = () => openSession(connection, context.allowedHosts);
  async function queryReadOnly(sql: string) {
    const session = await open();
    try {
      await session.beginReading();
      return await session.query(sql);
    } finally {
      session.close();
    }
  }

  /** Reads the rows that pass the filters. `wrap` can put an outer query around the query for those rows. */
  async function* read(source: TableSource, filters: RowFilter[], limit?: number, wrap = (rows: string) => rows) {
    const session = await open();
    try {
      await session.beginReading();
      const { text, values } = await selectFrom(dialect, session, source, filters);
      let left = limit ?? Number.POSITIVE_INFINITY;
      for await (const { schema, batch } of session.read({ text: wrap(text), values }, limit)) {
        yield { schema, batch: sliceBatch(batch, 0, left) };
        left -= batch.rowCount;
        if (left <= 0) return;
      }
    } finally {
      session.close();
    }
  }

  /** Runs a one-column query over the filtered rows. Returns text, with instants in the source's time zone. */
  async function queryColumn(source: TableSource, filters: RowFilter[], select: (filtered: string) => string) {
    const cells: (string | null)[] = [];
    for await (const { batch } of read(source, filters, undefined, (rows) => select(`(${rows}\n) AS kept`))) {
      const [raw] = batch.columns;
      const column = raw!.type === 'timestamp' ? castInZone(raw!, clockType, source.timeZone) : raw!;
      for (let row = 0; row < batch.rowCount; row++) cells.push(cellToText(column, row));
    }
    return cells;
  }

  return {
    holds: 'tables',
    close: async () => {},
    async test() {
      const version = (await queryReadOnly('SELECT version()'))[0]![0]!;
      return `Signed in to ${dialect.name} ${/\d\S*/.exec(version)}.`;
    },
    read: (source, { filters = [], limit } = {}) => read(source, filters, limit),
    hasRows: async (source) =>
      (await queryColumn(source, [], (filtered) => `SELECT 1 FROM ${filtered} LIMIT 1`)).length > 0,
    write: (request) =>
      writeTable({ ...request, dialect, createTables: connectionRights(connection).createTables }, open, context),

    async browse(path, cursor) {
      const page = `ORDER BY 1 LIMIT ${maxBrowseItems + 1} OFFSET ${browseOffset(cursor)}`;
      const tables = `(${dialect.tablesQuery}) AS known`;
      const rows = await queryReadOnly(
        path === ''
          ? `SELECT DISTINCT folder, 'schema' FROM ${tables} ${page}`
          : `SELECT name, kind FROM ${tables} WHERE folder = ${dialect.literal(path)} ${page}`,
      );
      const items = rows.map(([name, type]) => ({
        type: type as BrowseItem['type'],
        name: name!,
        path: path === '' ? name! : `${formatNamePart(path)}.${formatNamePart(name!)}`,
      }));
      return pageAtOffset(items, cursor);
    },

    async cutPoints(source, filters, column, every, max) {
      const key = dialect.quote(column);
      const points = await queryColumn(source, filters, (filtered) => {
        const numbered = `SELECT ${key} AS point, row_number() OVER (ORDER BY ${key}) AS place, count(*) OVER () AS total
          FROM ${filtered} WHERE ${key} IS NOT NULL`;
        return `SELECT concat(point) FROM (${numbered}) AS numbered
          WHERE place % ${every} = 0 AND place < total ORDER BY place LIMIT ${max}`;
      });
      return [...new Set(points as string[])];
    },

    async lastDay(source, column, upTo) {
      const newest = (filtered: string) => `SELECT max(${dialect.quote(column)}) FROM ${filtered}`;
      const day = (await queryColumn(source, [{ column, to: upTo }], newest))[0]?.slice(0, 10);
      if (day === undefined || isDay(day)) return day;
      throw new Fault('not-a-date-column', `The column "${column}" does not hold dates.`);
    },
  };
}
