import type { ColumnTypeNames, Dialect, TargetColumn } from '../database/dialect.ts';

const columnTypes: Omit<ColumnTypeNames, 'decimal'> = {
  text: 'MEDIUMTEXT CHARACTER SET utf8mb4',
  integer: 'BIGINT',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
  date: 'DATE',
  timestamp: 'DATETIME(6)',
};

const quote = (name: string) => `\`${name.replaceAll('`', '``')}\``;

/** An index holds at most 16 columns and 3,072 bytes. */
export function indexOn(keys: TargetColumn[]): string {
  const indexed = keys.slice(0, 16);
  const characters = Math.min(100, Math.floor(700 / indexed.length));
  return `INDEX (${indexed.map(({ name, isLong }) => quote(name) + (isLong ? `(${characters})` : ''))})`;
}

export const mysqlSql: Omit<Dialect, 'open'> = {
  name: 'MySQL',
  undoesDefinitions: false,
  longestName: { characters: 64 },
  quote,
  literal(value) {
    if (typeof value !== 'string') return String(value);
    // What a backslash means depends on the server's mode; hexadecimal does not.
    return /['\\\0]/.test(value) ? `_utf8mb4 X'${Buffer.from(value).toString('hex')}'` : `'${value}'`;
  },
  columnType: ({ type, scale = 0 }) => (type === 'decimal' ? `DECIMAL(38, ${Math.min(scale, 30)})` : columnTypes[type]),
  tablesQuery: `
    SELECT table_schema AS folder, table_name AS name, IF(table_type = 'VIEW', 'view', 'table') AS kind
    FROM information_schema.tables
    WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')`,
  merging: {
    createStaging: (staging, position, table, columns) => [
      `CREATE TEMPORARY TABLE ${staging} (${position} BIGINT AUTO_INCREMENT PRIMARY KEY)
       SELECT ${columns} FROM ${table} LIMIT 0`,
    ],
    // Under sql_require_primary_key, even a temporary table must have one.
    createKeyed: (name, select, position, keys) => [
      `CREATE TEMPORARY TABLE ${name} (PRIMARY KEY (${position}), ${indexOn(keys)}) ${select}`,
    ],
    equal: (left, right) => `${left} <=> ${right}`,
    update: (table, incoming, on, columns) =>
      `UPDATE ${table} AS target JOIN ${incoming} ON ${on}
       SET ${columns.map((column) => `target.${column} = ${incoming}.${column}`)}`,
    deleteMatched: (table, incoming, on) => `DELETE ${incoming} FROM ${incoming} JOIN ${table} AS target ON ${on}`,
  },
};
