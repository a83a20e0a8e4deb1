import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readTable } from '../../support/read-table.ts';

const folder = new URL('../../../../shared/data/files/', import.meta.url);
const manifest = existsSync(folder) ? JSON.parse(readFileSync(new URL('manifest.json', folder), 'utf8')) : undefined;
const samples = (manifest?.files ?? manifest ?? []).filter(({ file }) => /\.(json|ndjson|xlsx|parquet)$/.test(file));

describe.skipIf(!manifest)('public JSON, XLSX and Parquet files', () => {
  test('are found', () => expect(samples.length).toBeGreaterThan(0));

  test.each(samples)('$file matches its manifest', async ({ file, rows, columns, cells }) => {
    const table = await readTable(readFileSync(new URL(file, folder)), {}, { name: file });
    expect([table.names, table.rows.length, table.rejects]).toEqual([columns, rows, []]);
    for (const { row, column, value } of cells) {
      const index = columns.indexOf(column);
      const cell = table.rows[row][index];
      if (table.types[index] === 'timestamp') expect(cell).toBe(new Date(`${value}Z`).toISOString().slice(0, -1));
      // The manifest has every digit that is stored, and a workbook's numbers are read with the 15 that are shown.
      else if (file.endsWith('.xlsx') && typeof value === 'number') expect(cell).toBe(Number(value.toPrecision(15)));
      else expect(Array.isArray(value) ? JSON.parse(cell) : cell).toEqual(value);
    }
  });
});
