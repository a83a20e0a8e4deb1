import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { readTable } from '../../support/read-table.ts';

const data = '../shared/data';
const isPresent = existsSync(data);
const listed = isPresent ? JSON.parse(readFileSync(`${data}/files/manifest.json`, 'utf8')) : [];

describe.skipIf(!isPresent)('public delimited files', () => {
  test.each(listed.filter(({ file }) => /\.csv$/i.test(file)))('$file matches its manifest', async (entry) => {
    const encoding = /UTF-16/.test(entry.note)
      ? 'utf-16le'
      : /Windows-1252/.test(entry.note)
        ? 'windows-1252'
        : undefined;
    const bytes = readFileSync(`${data}/files/${entry.file}`);
    const table = await readTable(bytes, { encoding }, { name: entry.file });
    expect(table.names).toEqual(entry.columns);
    expect(table.rows).toHaveLength(entry.rows);
    expect(table.rejects).toEqual([]);
    for (const { row, column, value } of entry.cells) expect(table.rows[row][table.names.indexOf(column)]).toBe(value);
    const cut = await readTable(bytes, { encoding }, { name: entry.file, pieceBytes: 7, chunkBytes: 1 });
    expect(cut.rows).toEqual(table.rows);
    if (encoding) await expect(readTable(bytes)).rejects.toThrow(/encoding option/);
  });

  const tables = (isPresent ? ['chinook', 'flights'] : []).flatMap((folder) =>
    readdirSync(`${data}/${folder}`).flatMap((file) => (file.includes('.csv') ? `${data}/${folder}/${file}` : [])),
  );
  const ourTypes = { VARCHAR: ['text'], BIGINT: ['integer'], DOUBLE: ['decimal', 'number'] };

  test.each(tables)('%s has the cells that DuckDB reads', async (path) => {
    const { batches, schema, rejects } = await readTable(readFileSync(path), {}, { name: path });
    const duck = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
    await duck.run(`create table t as from read_csv('${path}', sample_size = -1)`);
    const described = (await duck.runAndReadAll('describe t')).getRows();
    expect(schema.map(({ name }) => name)).toEqual(described.map(([name]) => name));
    expect(rejects).toEqual([]);
    for (const [index, [name, type]] of described.entries()) {
      expect(ourTypes[type] ?? ['timestamp']).toContain(schema[index].type);
      const value =
        type === 'VARCHAR' ? `"${name}"` : ourTypes[type] ? `"${name}"::double` : `epoch_ms("${name}")::double`;
      const [theirs] = (await duck.runAndReadAll(`select ${value} from t`)).getColumns();
      const ours = batches.flatMap(({ columns: { [index]: column } }) =>
        column.type === 'text'
          ? Array.from(column.codes, (code) => column.dictionary.strings[code] ?? null)
          : Array.from(column.values, (units) => (Number.isNaN(units) ? null : units / Number(`1e${column.scale}`))),
      );
      expect(ours.length).toBe(theirs.length);
      expect(ours.findIndex((cell, row) => cell !== theirs[row])).toBe(-1);
    }
    duck.closeSync();
  });
});
