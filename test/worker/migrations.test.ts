import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { generateSQLiteDrizzleJson, generateSQLiteMigration } from 'drizzle-kit/api';
import picomatch from 'picomatch';
import initSqlJs from 'sql.js';
import { describe, expect, test } from 'vitest';
import d1 from '../../migrations/d1.config.ts';
import tenant from '../../migrations/tenant.config.ts';

const { Database } = await initSqlJs();
const read = (...path) => readFileSync(join(...path), 'utf8');

/** Runs the statements on an empty database, and returns its columns and indexes in a form that ignores their order. */
function schemaAfter(statements) {
  const db = new Database();
  for (const statement of statements) db.exec(statement);
  const rows = (query) =>
    db
      .exec(query)[0]
      .values.map((row) => row.join(' '))
      .sort();
  return {
    columns: rows(
      `select t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk from sqlite_master t, pragma_table_info(t.name) c where t.type = 'table'`,
    ),
    indexes: rows(`select sql from sqlite_master where type = 'index' and sql is not null`),
  };
}

describe.each([d1, tenant])('$out', async ({ schema, out }) => {
  const { base, glob } = picomatch.scan(schema);
  const files = readdirSync(base, { recursive: true }).filter((file) => picomatch.isMatch(file, glob));
  const modules = await Promise.all(files.map((file) => import(resolve(base, file))));
  const tables = await generateSQLiteDrizzleJson(Object.fromEntries(modules.flatMap(Object.values).entries()));
  const { entries } = JSON.parse(read(out, 'meta/_journal.json'));

  test('the migrations build the tables that the code declares; if not, run `npm run migrations`', async () => {
    const declared = await generateSQLiteMigration(await generateSQLiteDrizzleJson({}), tables);
    expect(schemaAfter(entries.map(({ tag }) => read(out, `${tag}.sql`)))).toEqual(schemaAfter(declared));
  });

  test('the last snapshot, from which the next migration is made, has the same tables', () => {
    const snapshot = JSON.parse(read(out, `meta/${entries.at(-1).tag.slice(0, 4)}_snapshot.json`));
    expect(snapshot.tables).toEqual(JSON.parse(JSON.stringify(tables.tables)));
  });
});

test('stored runs that never started get the time at which they were queued, and all get their trigger', () => {
  const db = new Database();
  const listed = JSON.stringify({ trigger: 'schedule', queuedAt: '2027-01-04T12:00:00.007Z' });
  for (const { tag } of JSON.parse(read(d1.out, 'meta/_journal.json')).entries) {
    if (tag.endsWith('_run_filters'))
      for (const [id, startedAt] of Object.entries({ refused: null, started: 5 }))
        db.run(`insert into runs values ('t', ?, 1, 'j', 'import', 'production', '', ?, 9, ?)`, [
          id,
          startedAt,
          listed,
        ]);
    db.exec(read(d1.out, `${tag}.sql`));
  }
  expect(db.exec('select started_at, started_by from runs order by id')[0].values).toEqual([
    [Date.parse('2027-01-04T12:00:00.007Z'), 'schedule'],
    [5, 'schedule'],
  ]);
});
