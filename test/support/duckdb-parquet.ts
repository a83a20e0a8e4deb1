import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openDuckDb } from './duckdb.ts';

/** The Parquet file that DuckDB writes for a query. */
export async function parquetOf(query, settings = '') {
  const folder = mkdtempSync(join(tmpdir(), 'parquet-'));
  const database = await openDuckDb();
  try {
    await database.run(`copy (${query}) to '${join(folder, 'a.parquet')}' (format parquet ${settings})`);
    return readFileSync(join(folder, 'a.parquet'));
  } finally {
    database.close();
    rmSync(folder, { recursive: true });
  }
}
